"""Imports, queues, workers, and how far behind the analysis is."""

from datetime import datetime, timedelta
from typing import TypedDict

from django.db.models import Count, Min, Q
from django.utils import timezone
from redis import RedisError

from analysis.schedule import HISTORY
from ingest.models import ChangedSpan, Import
from jobs.models import Job, Queue
from jobs.status import Failure, failures
from jobs.worker import ready_times
from operations.heartbeats import Heartbeat, heartbeats

QUEUES = (Queue.LIVE.value, Queue.BULK.value)
FAILURES_SHOWN_FOR = timedelta(days=7)  # As long as the file is kept for a retry.


class ImportStatus(TypedDict):
    id: int
    username: str
    state: str
    cause: str
    size_bytes: int
    progress: float
    updated_at: datetime
    can_retry: bool


class Workload(TypedDict):
    redis_is_up: bool
    queue_depths: dict[str, int]
    heartbeats: list[Heartbeat]
    failed_jobs: list[Failure]
    analysis_lag_s: float
    accounts_awaiting_analysis: int


def imports() -> list[ImportStatus]:
    failed = Q(state=Import.State.FAILED, updated_at__gt=timezone.now() - FAILURES_SHOWN_FOR)
    rows = Import.objects.filter(Q(state__in=Import.ACTIVE) | failed).select_related("owner")
    return [
        ImportStatus(
            id=row.pk,
            username=row.owner.username,
            state=row.state,
            cause=row.cause,
            size_bytes=row.size_bytes,
            progress=row.progress,
            updated_at=row.updated_at,
            can_retry=row.can_retry,
        )
        for row in rows.order_by("-state", "-updated_at")
    ]


def work() -> Workload:
    try:
        beats, redis_is_up = heartbeats(), True
    except RedisError:
        beats, redis_is_up = [], False
    changes = ChangedSpan.objects.aggregate(oldest=Min("created_at"), owners=Count("owner", distinct=True))
    due_at = Job.objects.filter(kind=HISTORY.name).aggregate(oldest=Min("due_at"))["oldest"]
    now = timezone.now()
    return Workload(
        redis_is_up=redis_is_up,
        queue_depths={
            queue: sum(at <= now for at in ready_times(Job.objects.all(), queue).values()) for queue in QUEUES
        },
        heartbeats=beats,
        failed_jobs=failures(Job.objects.all()),
        analysis_lag_s=(now - min(filter(None, (changes["oldest"], due_at, now)))).total_seconds(),
        accounts_awaiting_analysis=changes["owners"],
    )
