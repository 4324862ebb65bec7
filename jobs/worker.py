"""Doing jobs in rounds. In each, every owner who has work gets one turn, the longest waiting first."""

import logging
from collections import defaultdict
from collections.abc import Generator
from contextlib import closing
from datetime import datetime, timedelta
from time import sleep
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import Max, Min, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from jobs.kinds import KINDS, Kind, NotYet, Run, Turns
from jobs.models import Job

logger = logging.getLogger(__name__)

BACK_OFF_S = (0, 5, 30, 300, 3600, 86_400)  # After each failure in a row. The last one repeats.
FAILED_AFTER = 4  # Failures in a row. From then on the owner and the admins are told.
MOST_OPEN = 4  # A job that is between two turns holds memory, such as an import's reader.
LEFT_FOR_IDLE_WORKERS = timedelta(seconds=1)
IDLE_S = 0.05
FINISHED_CHANNEL = "job_finished"  # PostgreSQL tells its listeners the owner's id.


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


class Worker:
    """`in_place` is for the demo and the tests, whose caller waits: nothing is put off, and a fault is raised."""

    def __init__(self, jobs: QuerySet[Job], queue: str | None = None, *, in_place: bool = False) -> None:
        self.jobs, self.queue, self.in_place = jobs, queue, in_place
        self.open: dict[Key, Generator[bool]] = {}

    def rounds(self) -> Generator[None]:
        """Yields after each round, until nothing is open here and nothing else can be had."""
        try:
            while (has_worked := self._round()) or self.open:
                if not has_worked:
                    sleep(IDLE_S)
                yield
        finally:
            for turns in self.open.values():
                turns.close()

    def _round(self) -> bool:
        listed, now = ready_times(self.jobs, self.queue, hurry=self.in_place), timezone.now()
        for gone in self.open.keys() - listed.keys():
            self.open.pop(gone).close()
        by_owner = defaultdict(list)
        for key, ready_at in listed.items():
            if ready_at <= now:
                by_owner[key.owner_id].append(key)
        has_worked = False
        for keys in by_owner.values():
            tried = {key.kind for key in self.open if key.owner_id == keys[0].owner_id}
            for key in keys:
                if key in self.open or (key.kind not in tried and self._claim(key, now - listed[key])):
                    if not next(self.open[key], False):
                        del self.open[key]
                    has_worked = True
                    break
                tried.add(key.kind)
        return has_worked

    def _claim(self, key: Key, waited: timedelta) -> bool:
        if len(self.open) >= MOST_OPEN or (self.open and not self.in_place and waited < LEFT_FOR_IDLE_WORKERS):
            return False
        turns = self._run(key)
        if is_claimed := next(turns, False):
            self.open[key] = turns
        return is_claimed

    def _run(self, key: Key) -> Generator[bool]:
        """Yields before each turn, and ends at once if another worker has the job."""
        kind = KINDS[key.kind]
        with kind.lock(key.owner_id) as is_ours:
            rows = list(Job.objects.filter(**key._asdict())) if is_ours else []
            run = Run(key.owner_id or 0, key.subject, {row.reason for row in rows}, [row.pk for row in rows])
            if not _mark(run, is_in_turn=True):
                return
            yield True
            try:
                if any(row.is_in_turn for row in rows):
                    raise Interrupted
                with closing(_turns_of(kind, run)) as turns:
                    for pause_s in turns:
                        _end_turn(run, pause_s or 0)
                        yield True
                        if not _mark(run, is_in_turn=True):
                            return
                _finish(run)
            except NotYet as pause:
                _end_turn(run, pause.wait_s)
            except Exception as fault:
                if not connection.is_usable():
                    raise  # Every open job's lock has gone with the connection.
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


def _free_rows(run: Run) -> QuerySet[Job]:
    """A row that is locked is being deleted, perhaps along with a whole account. No worker waits for that."""
    return Job.objects.filter(pk__in=run.rows.select_for_update(skip_locked=True).values("pk"))


def _mark(run: Run, **fields: object) -> bool:
    """Tells whether the job is still wanted."""
    with transaction.atomic():
        return bool(_free_rows(run).update(**fields))


def _end_turn(run: Run, pause_s: float, **fields: object) -> bool:
    return _mark(run, is_in_turn=False, not_before=timezone.now() + timedelta(seconds=pause_s), **fields)


@transaction.atomic
def _finish(run: Run) -> None:
    _free_rows(run).delete()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_notify(%s, %s)", [FINISHED_CHANNEL, str(run.owner_id)])


@transaction.atomic
def _note_failure(kind: Kind, run: Run, fault: Exception) -> None:
    failures = run.rows.aggregate(most=Max("failures", default=0))["most"] + 1
    back_off_s = BACK_OFF_S[min(failures, len(BACK_OFF_S)) - 1]
    is_wanted = _end_turn(run, back_off_s, failures=failures, cause=type(fault).__name__)
    if is_wanted and failures >= FAILED_AFTER and kind.on_failure:
        kind.on_failure(run)
