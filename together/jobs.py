"""Running a comparison or a study: one worker at a time, and no result for a row that has gone."""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from together.models import Job

logger = logging.getLogger(__name__)

PRESUMED_DEAD_AFTER = timedelta(minutes=15)
MOST_ATTEMPTS = 3  # So that a job which kills its worker does not do so for ever.

type Report = Callable[[float], None]


class Withdrawn(Exception):
    """The job was deleted, or another worker took it over."""


def waiting[J: Job](model: type[J]) -> QuerySet[J]:
    abandoned = Q(state=Job.State.RUNNING, touched_at__lt=timezone.now() - PRESUMED_DEAD_AFTER)
    return model._default_manager.filter(Q(state=Job.State.QUEUED) | abandoned)


def run[J: Job, R](model: type[J], pk: int, compute: Callable[[J, Report], R], store: Callable[[J, R], None]) -> None:
    """`compute` holds no lock, so that deleting the row never waits. `store` fills in the job, which is then saved."""
    with transaction.atomic():
        job = waiting(model).select_for_update().filter(pk=pk).first()
        if job is None:
            return
        waiting(model).filter(pk=pk).update(
            state=Job.State.RUNNING, attempts=F("attempts") + 1, touched_at=timezone.now()
        )
    job.attempts += 1
    mine = model._default_manager.filter(pk=pk, state=Job.State.RUNNING, attempts=job.attempts)

    def report(progress: float) -> None:
        if not mine.update(progress=progress, touched_at=timezone.now()):
            raise Withdrawn

    try:
        if job.attempts > MOST_ATTEMPTS:
            raise TimeoutError
        result = compute(job, report)
        with transaction.atomic():
            report(1)
            job.state, job.progress = Job.State.DONE, 1
            store(job, result)
            job.save()
    except Withdrawn:
        return
    except Exception:
        logger.exception("A comparison or study failed: number %d.", pk)
        mine.update(state=Job.State.FAILED, progress=0)
