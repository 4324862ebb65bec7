"""Each task loads the engine itself, so that a process which only lists tasks stays small."""

from datetime import timedelta

from celery import shared_task
from django.db import transaction
from django.utils import timezone

from analysis.models import Progress
from analysis.models.progress import ALGORITHM_VERSION
from analysis.status import outdated
from base.times import EARLIEST_MS, LATEST_MS
from config.celery import every, wake
from ingest.changes import record_change
from ingest.models import ChangedSpan
from roads.installed import roads_version

# Each step of fitting wakes the next, so waking it on every sweep would fill the queue with chains of them.
LOST_AFTER = timedelta(minutes=1)


@shared_task
def refresh(owner_id: int) -> None:
    from analysis.store.steps import live_step

    live_step(owner_id)


@shared_task
def catch_up(owner_id: int) -> None:
    from analysis.store.steps import bulk_step

    bulk_step(owner_id)


@shared_task
def settle(owner_id: int) -> None:
    from analysis.store.steps import settle_step

    settle_step(owner_id)


@shared_task
def fit(owner_id: int) -> None:
    from analysis.store.steps import fit_step

    fit_step(owner_id)


@every(10)
@shared_task
def sweep() -> None:
    """Find work whose wake-up was lost, and histories that an older algorithm or older roads produced."""
    for progress in Progress.objects.filter(outdated()):
        with transaction.atomic():
            if progress.algorithm_version != ALGORITHM_VERSION:
                record_change(progress.owner_id, EARLIEST_MS, LATEST_MS)
            Progress.objects.filter(pk=progress.pk).update(
                algorithm_version=ALGORITHM_VERSION,
                roads_version=roads_version(),
                history_due_at=timezone.now(),
                catching_up=True,
                fits_woken_at=timezone.now() - LOST_AFTER,
            )
    changed = ChangedSpan.objects.values_list("owner_id", flat=True)
    for owner_id in changed.union(Progress.objects.filter(history_due_at__lte=timezone.now()).values_list("owner_id")):
        wake("analysis.tasks.refresh", owner_id)
    lost = Progress.objects.filter(fits_woken_at__lte=timezone.now() - LOST_AFTER)
    for owner_id in lost.values_list("owner_id", flat=True):
        lost.filter(owner_id=owner_id).update(fits_woken_at=timezone.now())
        wake("analysis.tasks.fit", owner_id)
