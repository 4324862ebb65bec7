"""Sharing a worker between people.

One person's imports run one after another, so that nobody takes more than one worker. A worker serves several people
in turn, a batch each, and keeps their readers open: going back to the queue would mean reading a file from its start.
"""

from collections.abc import Generator, Iterator, Set
from contextlib import ExitStack, closing
from datetime import timedelta

from django.db import InterfaceError, OperationalError
from django.db.models import Min
from django.utils import timezone

from base.locks import session_lock
from ingest.imports.storing import store
from ingest.imports.withdrawal import withdraw
from ingest.models import Import

MAX_PEOPLE_AT_ONCE = 4  # Each open reader holds memory.
LEFT_FOR_IDLE_WORKERS = timedelta(seconds=1)
ALONE_FROM_STARTS = 2  # That got no further. If a file kills its worker, those beside it must not fail with it.
IMPORT_LOCKS = 0x696D706F  # Sets these apart from other advisory locks on the same ids.


def run_waiting_imports() -> None:
    """Work until no import is left that another worker does not have.

    A fault in one person's import is raised only at the end, or it would send the others back to their start.
    """
    turns: dict[int, Iterator[None]] = {}
    faults: dict[int, Exception] = {}
    with ExitStack() as stack:
        while True:
            for owner_id in _waiting_owners(turns.keys()):
                if owner_id not in turns | faults and len(turns) < MAX_PEOPLE_AT_ONCE:
                    turn = stack.enter_context(closing(work_for(owner_id)))
                    if _advance(owner_id, turn, faults):
                        turns[owner_id] = turn
                        break
            if not turns:
                break
            turns = {owner_id: turn for owner_id, turn in turns.items() if _advance(owner_id, turn, faults)}
    if faults:
        raise next(iter(faults.values()))


def work_for(owner_id: int) -> Generator[None]:
    """Run someone's imports, oldest first, a batch a step. Ends at once if another process is doing so.

    The lock belongs to the database connection, so a killed worker lets go of it by dying.
    """
    with session_lock(IMPORT_LOCKS, owner_id, wait=False) as is_ours:
        if not is_ours:
            return
        while row := Import.objects.filter(owner_id=owner_id, state__in=Import.ACTIVE).order_by("pk").first():
            yield from withdraw(row) if row.ends_as else store(row)
            yield


def _advance(owner_id: int, turn: Iterator[None], faults: dict[int, Exception]) -> bool:
    """Take one step, and tell whether there are more."""
    try:
        return next(turn, "ended") is None
    except (OperationalError, InterfaceError):
        raise  # Everyone's lock may have gone with the connection.
    except Exception as fault:
        faults[owner_id] = fault
        return False


def _waiting_owners(served: Set[int]) -> list[int]:
    """Those who may join the ones being served, the longest waiting first."""
    active = Import.objects.filter(state__in=Import.ACTIVE)
    waiting = active.values("owner_id").annotate(since=Min("updated_at"))
    if served:
        suspects = set(active.filter(fruitless_starts__gte=ALONE_FROM_STARTS).values_list("owner_id", flat=True))
        if suspects & served:
            return []
        waiting = waiting.filter(since__lte=timezone.now() - LEFT_FOR_IDLE_WORKERS).exclude(owner_id__in=suspects)
    return list(waiting.order_by("since").values_list("owner_id", flat=True))
