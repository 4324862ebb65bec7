"""What is waiting and what has failed, for the owners and the admins. It holds counts and codes, never a position."""

from datetime import datetime
from time import monotonic
from typing import TypedDict

from django.db import connection
from django.db.models import Max, Min, QuerySet

from config.celery import wake
from jobs.kinds import KINDS
from jobs.models import Job, Queue
from jobs.worker import FAILED_AFTER, FINISHED_CHANNEL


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
