from typing import TypedDict

from operations.monitoring.histories import Account, Quality, accounts, quality
from operations.monitoring.problems import Problem, problems
from operations.monitoring.storage import Storage, storage
from operations.monitoring.traffic import Received, TimeScale, TurnedAway, received, turned_away
from operations.monitoring.work import ImportStatus, Workload, imports, work


class Snapshot(TypedDict):
    """The state of the instance. Counts, times and codes only."""

    problems: list[Problem]
    received: list[Received]
    turned_away: list[TurnedAway]
    accounts: list[Account]
    quality: Quality
    imports: list[ImportStatus]
    work: Workload
    storage: Storage


def snapshot(window: TimeScale) -> Snapshot:
    """The one source of the page, the API and the metrics."""
    work_now, storage_now, imports_now, accounts_now = work(), storage(), imports(), accounts()
    return Snapshot(
        problems=problems(work_now, storage_now, imports_now, accounts_now),
        received=received(window),
        turned_away=turned_away(window),
        accounts=accounts_now,
        quality=quality(),
        imports=imports_now,
        work=work_now,
        storage=storage_now,
    )
