"""What is waiting and what has failed, for the owners and the admins. It holds counts and codes, never a position."""

from contextlib import suppress
from datetime import datetime, timedelta
from time import monotonic
from typing import TypedDict

from django.db import OperationalError, connection, transaction
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from jobs.kinds import KINDS, Run
from jobs.models import WATCHED, Job, Queue
from jobs.waking import wake
from jobs.worker import FAILED_AFTER, FINISHED_CHANNEL, Key

HASTENED_TO = timedelta(seconds=30)  # No sooner, as a job may fail by killing its worker.


class Failure(TypedDict):
    id: int
    kind: str
    title: str
    username: str | None  # None for the server's own work.
    cause: str
    attempts: int
    next_attempt_at: datetime


def failures(jobs: QuerySet[Job]) -> list[Failure]:
    merged = jobs.filter(failures__gte=FAILED_AFTER).values_list("kind", "owner__username", "subject")
    details = merged.annotate(first=Min("pk")).annotate(Max("cause"), Max("failures"), Max("not_before"))
    return [
        Failure(
            id=pk,
            kind=kind,
            title=str(KINDS[kind].title),
            username=username,
            cause=cause,
            attempts=attempts,
            next_attempt_at=next_attempt_at,
        )
        for kind, username, _, pk, cause, attempts, next_attempt_at in details.order_by("first")
    ]


def retry(job: Job) -> None:
    """Start counting afresh, and try at once."""
    KINDS[job.kind].jobs(job.owner_id).filter(subject=job.subject).update(failures=0, not_before=None)
    for queue in Queue.values:
        wake(queue)


@transaction.atomic(savepoint=False)
def hasten(jobs: QuerySet[Job]) -> None:
    """Cut long back-offs short, in a transaction that may have removed their cause."""
    soon = timezone.now() + HASTENED_TO
    _unlocked(jobs.filter(failures__gt=0, not_before__gt=soon)).update(not_before=soon)


def note_watched(jobs: QuerySet[Job]) -> None:
    with suppress(OperationalError), transaction.atomic():  # A read must work on a full disk too.
        _unlocked(jobs).update(reason=WATCHED)


def tidy_failed() -> None:
    """Forget the failed jobs that no one wants. Of the requests that pile up for the rest, a few say it all."""
    for key in map(Key._make, Job.objects.filter(failures__gte=FAILED_AFTER).values_list(*Key._fields).distinct()):
        spare = Job.objects.filter(**key._asdict())
        if KINDS[key.kind].is_wanted(Run(key.owner_id or 0, key.subject, set(), [])):
            latest = spare.values("reason", "queue").annotate(latest=Max("pk")).values("latest")
            spare = spare.exclude(pk__in=latest).exclude(pk__in=spare.order_by("-failures", "pk").values("pk")[:1])
        with transaction.atomic():
            _unlocked(spare).delete()


def _unlocked(jobs: QuerySet[Job]) -> QuerySet[Job]:
    return Job.objects.filter(pk__in=jobs.select_for_update(skip_locked=True).values("pk"))


def wait_for(jobs: QuerySet[Job], limit_s: float) -> None:
    """Sleep until these jobs, which are all one owner's, are done or the time is up."""
    if (job := jobs.first()) is None:
        return
    deadline_s = monotonic() + limit_s
    with connection.cursor() as cursor:
        cursor.execute(f"LISTEN {FINISHED_CHANNEL}")
        try:
            while jobs.exists() and monotonic() < deadline_s:
                for notice in connection.connection.notifies(timeout=deadline_s - monotonic()):
                    if notice.payload == str(job.owner_id):
                        break
        finally:
            cursor.execute(f"UNLISTEN {FINISHED_CHANNEL}")
