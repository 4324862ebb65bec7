"""Putting a history on the server as its owner would, and what that took."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from time import perf_counter

from base.times import from_ms
from benchmarks.accounts import Account
from benchmarks.timing import wait_until
from ingest.columns import Points


@dataclass(frozen=True)
class Loaded:
    account: Account
    import_id: int
    size: int
    first_day: date
    last_day: date
    # From the end of the upload:
    stored_s: float
    last_day_s: float
    finished_s: float


def load(account: Account, points: Points, file: Path) -> Loaded:
    first_day, last_day = (from_ms(int(points.time_ms[end])).date() for end in (0, -1))
    import_id = account.upload(file)
    started_s = perf_counter()
    wait_until(lambda: account.has_imported(import_id))
    stored_s = perf_counter() - started_s
    wait_until(lambda: account.api(f"days/{last_day}/")["visits"])
    last_day_s = perf_counter() - started_s
    account.wait_for_analysis()
    finished_s = perf_counter() - started_s
    if (stored := account.api("summary/")["points"]) != len(points):
        raise AssertionError(f"Of {len(points)} points in {file.name}, {stored} were stored.")
    return Loaded(account, import_id, len(points), first_day, last_day, stored_s, last_day_s, finished_s)
