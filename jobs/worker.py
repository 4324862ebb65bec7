"""Doing jobs in rounds. In each, every owner who has work gets one turn, the longest waiting first."""

import logging
from collections import defaultdict
from collections.abc import Generator
from contextlib import closing, nullcontext
from datetime import datetime, timedelta
from time import monotonic, sleep
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models import Max, Min, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from accounts.holdings import Busy
from base.locks import is_lock_timeout, lock_waits_limited
from jobs.kinds import KINDS, Kind, NotYet, Run, StillWorking, Turns
from jobs.models import AWAITED, WATCHED, Job, Queue

logger = logging.getLogger(__name__)

BACK_OFF_S = (0, 5, 30, 300, 3600, 86_400)  # After each failure in a row. The last one repeats.
FAILED_AFTER = 4  # Failures in a row. From then on the owner and the admins are told.
MOST_COUNTED_FAILURES = 1000
MOST_OPEN = 4  # Of each kind. A job that is between two turns holds memory, such as an import's reader.
LEFT_FOR_IDLE_WORKERS = timedelta(seconds=1)
IDLE_S = 0.05
CUT_IN_EVERY_S = 0.25  # Into a long live round, for those whose owner is waiting or looking.
FINISHED_CHANNEL = "job_finished"  # PostgreSQL tells its listeners the owner's id.
# A deletion holds its locks for as long as it takes. A turn that meets one gives way, and its job starts again later.
LIVE_LOCK_WAIT_MS = 200
BULK_LOCK_WAIT_MS = 2000
LOCKED_OUT_S = 2.0

# Each is one statement, as a live step is too short to carry much more. A row that is locked is being deleted, perhaps
# along with a whole account, and no worker waits for that. Nor for the disk: if a note is lost, a job runs twice.
FREE = "set_config('synchronous_commit', 'off', true) <> '' FOR UPDATE SKIP LOCKED"
CLAIM = f"""
    UPDATE jobs_job job SET is_in_turn = true FROM (
        SELECT id, is_in_turn FROM jobs_job WHERE kind = %(kind)s AND subject = %(subject)s
        AND (owner_id = %(owner_id)s OR owner_id IS NULL AND %(owner_id)s IS NULL) AND {FREE}
    ) was
    WHERE job.id = was.id RETURNING job.id, job.reason, was.is_in_turn
"""
OF_RUN = f"id IN (SELECT id FROM jobs_job WHERE id = ANY (%(ids)s) AND {FREE})"
MARK = f"""
    UPDATE jobs_job SET is_in_turn = %(is_in_turn)s, not_before = coalesce(%(not_before)s, not_before)
    WHERE {OF_RUN} RETURNING id
"""
FINISH = f"WITH done AS (DELETE FROM jobs_job WHERE {OF_RUN}) SELECT pg_notify('{FINISHED_CHANNEL}', %(owner)s)"


class Interrupted(Exception):
    """The worker died during a turn."""


class Key(NamedTuple):
    kind: str
    owner_id: int | None
    subject: int


def ready_times(jobs: QuerySet[Job], queue: str | None = None, *, hurry: bool = False) -> dict[Key, datetime]:
    """Each job once, in the order in which they become ready. In a hurry, only pauses and back-offs are waited for."""
    ready_at = Greatest(Min("created_at" if hurry else "due_at"), Max("not_before"))
    merged = jobs.values_list(*Key._fields).annotate(ready_at=ready_at)
    if queue:
        merged = merged.alias(wanted_on=Max("queue")).filter(wanted_on=queue)
    return {Key(*key): ready_at for *key, ready_at in merged.order_by("ready_at")}


def _overdue_by_owner(listed: dict[Key, datetime]) -> dict[int | None, dict[Key, timedelta]]:
    now, by_owner = timezone.now(), defaultdict[int | None, dict[Key, timedelta]](dict)
    for key, ready_at in listed.items():
        if ready_at <= now:
            by_owner[key.owner_id][key] = now - ready_at
    return by_owner


class Worker:
    """`in_place` is for the demo and the tests, whose caller waits: nothing is put off, and a fault is raised."""

    def __init__(self, jobs: QuerySet[Job], queue: str | None = None, *, in_place: bool = False) -> None:
        self.jobs, self.queue, self.in_place = jobs, queue, in_place
        self.open: dict[Key, Generator[bool]] = {}

    def rounds(self) -> Generator[None]:
        """Yields after each round, until nothing is open here and nothing else can be had."""
        wait_ms = LIVE_LOCK_WAIT_MS if self.queue == Queue.LIVE else BULK_LOCK_WAIT_MS
        with nullcontext() if self.in_place else lock_waits_limited(wait_ms):
            try:
                while (has_worked := self._round()) or self.open:
                    if not has_worked:
                        sleep(IDLE_S)
                    yield
            finally:
                for turns in self.open.values():
                    turns.close()

    def _round(self) -> bool:
        listed = ready_times(self.jobs, self.queue, hurry=self.in_place)
        for gone in self.open.keys() - listed.keys():
            self.open.pop(gone).close()
        left, has_worked, cut_in_at_s = _overdue_by_owner(listed), False, monotonic() + CUT_IN_EVERY_S
        while left:
            has_worked |= self._give_turn(left.pop(next(iter(left))))
            if left and self.queue == Queue.LIVE and monotonic() > cut_in_at_s:
                waiting = self.jobs.filter(owner__in=Job.objects.filter(reason__in=[AWAITED, WATCHED]).values("owner"))
                for owner_id, overdue in _overdue_by_owner(ready_times(waiting, self.queue)).items():
                    left.pop(owner_id, None)
                    has_worked |= self._give_turn(overdue)
                cut_in_at_s = monotonic() + CUT_IN_EVERY_S
        return has_worked

    def _give_turn(self, overdue: dict[Key, timedelta]) -> bool:
        """To the first of one owner's jobs that can have it."""
        tried = {key.kind for key in self.open if key.owner_id == next(iter(overdue)).owner_id}
        for key, waited in overdue.items():
            if key in self.open or (key.kind not in tried and self._claim(key, waited)):
                if not next(self.open[key], False):
                    del self.open[key]
                return True
            tried.add(key.kind)
        return False

    def _claim(self, key: Key, waited: timedelta) -> bool:
        if sum(other.kind == key.kind for other in self.open) >= MOST_OPEN:
            return False
        if self.open and self.queue == Queue.BULK and waited < LEFT_FOR_IDLE_WORKERS:
            return False
        turns = self._run(key)
        if is_claimed := next(turns, False):
            self.open[key] = turns
        return is_claimed

    def _run(self, key: Key) -> Generator[bool]:
        """Yields before each turn, and ends at once if another worker has the job."""
        kind = KINDS[key.kind]
        with kind.lock(key.owner_id) as is_ours:
            if not (rows := _execute(CLAIM, **key._asdict()) if is_ours else []):
                return
            row_ids, reasons, were_in_turn = zip(*rows, strict=True)
            run = Run(key.owner_id or 0, key.subject, set(reasons), sorted(row_ids))
            yield True
            try:
                if any(were_in_turn):
                    raise Interrupted
                with closing(_turns_of(kind, run)) as turns:
                    for pause_s in turns:
                        _end_turn(run, pause_s or 0)
                        yield True
                        if not _execute(MARK, ids=run.row_ids, is_in_turn=True, not_before=None):
                            return
                _execute(FINISH, ids=run.row_ids, owner=str(run.owner_id))
            except NotYet as pause:
                _end_turn(run, pause.wait_s)
            except Exception as fault:
                if not connection.is_usable():
                    raise  # Every open job's lock has gone with the connection.
                if is_lock_timeout(fault) or isinstance(fault, Busy):
                    _end_turn(run, LOCKED_OUT_S)
                    return
                logger.exception("Job %d failed.", run.row_ids[0])
                _note_failure(kind, run, fault)
                if self.in_place and not isinstance(fault, Interrupted):
                    raise


def do_now(jobs: QuerySet[Job]) -> Generator[None]:
    """For a command: do these jobs, or wait for the worker that has them, until they are done or have failed."""
    while jobs.filter(failures__lt=FAILED_AFTER).exists():
        yield from Worker(jobs).rounds()
        sleep(IDLE_S)
        yield


def _turns_of(kind: Kind, run: Run) -> Turns:
    yield from kind.work(run) or ()


def _execute(statement: str, **values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def _end_turn(run: Run, pause_s: float) -> list[int]:
    """Returns the rows that still want the job."""
    not_before = timezone.now() + timedelta(seconds=pause_s)
    marked = _execute(MARK, ids=run.row_ids, is_in_turn=isinstance(pause_s, StillWorking), not_before=not_before)
    return [pk for (pk,) in marked]


@transaction.atomic
def _note_failure(kind: Kind, run: Run, fault: Exception) -> None:
    failures = min(run.rows.aggregate(most=Max("failures", default=0))["most"] + 1, MOST_COUNTED_FAILURES)
    wanted = Job.objects.filter(pk__in=_end_turn(run, BACK_OFF_S[min(failures, len(BACK_OFF_S)) - 1]))
    if wanted.update(failures=failures, cause=type(fault).__name__) and failures >= FAILED_AFTER and kind.on_failure:
        kind.on_failure(run)
