"""What an app needs in order to have work done: declare a `Kind`, list it in `config/wiring.py`, and request it."""

import zlib
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import timedelta
from threading import Event

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.functional import Promise

from base.locks import session_lock
from jobs.models import Job, Queue
from jobs.waking import wake

SOON_S = 2.0  # Work that is due later needs no wake-up of its own: the sweep sends one in time.
LOOK_IN_EVERY_S = 0.2
STOP_WITHIN_S = 5.0

# Each yield ends a turn. A number is a pause before the next one, in seconds.
type Turns[R = None] = Generator[float | None, None, R]


class StillWorking(float):
    """A pause through which the job's thread goes on. If the worker dies meanwhile, that counts against the job."""


class NotYet(Exception):
    """The job cannot start just now. This is no failure."""

    def __init__(self, wait_s: float) -> None:
        self.wait_s = wait_s


@dataclass
class Run:
    """A job in a worker's hands, with the requests that it answers."""

    owner_id: int  # 0 for the server's own work.
    subject: int
    reasons: set[str]
    row_ids: list[int]

    @property
    def rows(self) -> QuerySet[Job]:
        return Job.objects.filter(pk__in=self.row_ids)

    def note_lasting_progress(self) -> None:
        """Only failures that get no further count against a job, so a long one outlasts any number of restarts."""
        self.rows.exclude(failures=0).update(failures=0)


@dataclass(frozen=True)
class Kind:
    """One owner has one job of a kind under way at a time. Any job may run twice."""

    name: str
    title: str | Promise
    work: Callable[[Run], Turns | None]  # A plain function is one turn. A turn should take a second at most.
    on_failure: Callable[[Run], object] | None = None  # Called when the job is declared failed.
    is_wanted: Callable[[Run], bool] = lambda run: True  # A failed job is forgotten once its subject has gone.

    def request(
        self, owner_id: int | None, subject: int = 0, *, queue: str = Queue.BULK, delay_s: float = 0, reason: str = ""
    ) -> None:
        """Part of the current transaction, so the work is asked for if and only if its cause is stored."""
        due_at = timezone.now() + timedelta(seconds=delay_s)
        Job.objects.create(
            kind=self.name, owner_id=owner_id, subject=subject, queue=queue, due_at=due_at, reason=reason
        )
        if delay_s <= SOON_S:
            wake(queue)

    def cancel(self, owner_id: int | None, subject: int = 0) -> None:
        """Forget the job and its failures. A run under way ends before its next turn."""
        self.jobs(owner_id).filter(subject=subject).delete()

    @transaction.atomic
    def restart(self, owner_id: int | None, subject: int = 0) -> None:
        self.cancel(owner_id, subject)
        self.request(owner_id, subject)

    def jobs(self, owner_id: int | None) -> QuerySet[Job]:
        return Job.objects.filter(kind=self.name, owner_id=owner_id)

    def lock(self, owner_id: int | None, *, wait: bool = False) -> AbstractContextManager[bool]:
        """It belongs to the database connection, so a killed worker lets go of it by dying."""
        return session_lock(zlib.crc32(self.name.encode()) >> 1, owner_id or 0, wait=wait)


KINDS: dict[str, Kind] = {}


class _Abandoned(Exception):
    pass


def in_thread[**P, R](work: Callable[[Callable[P, None]], R], show: Callable[P, object]) -> Turns[R]:
    """For work that cannot be cut into turns. It runs beside them, and must leave the database to `show`.

    `work` is given a function to report its progress to. Each turn shows the latest report, and once the job has
    ended, the next report stops the work.
    """
    latest: list[Callable[[], object]] = []
    is_abandoned = Event()

    def report(*args: P.args, **kwargs: P.kwargs) -> None:
        if is_abandoned.is_set():
            raise _Abandoned
        latest[:] = [lambda: show(*args, **kwargs)]

    pool = ThreadPoolExecutor(1)
    outcome = pool.submit(work, report)
    try:
        while True:
            is_done = outcome.done()
            if latest:
                latest.pop()()
            if is_done:
                return outcome.result()
            yield StillWorking(LOOK_IN_EVERY_S)
    finally:
        is_abandoned.set()
        wait([outcome], STOP_WITHIN_S)
        pool.shutdown(wait=False)
