"""Each task loads the engine itself, so that a process which only lists tasks stays small."""

from celery import shared_task
from django.utils import timezone

from config.celery import every, wake
from together import jobs
from together.models import Comparison, Invitation, Share, Study
from together.sharing.positions import update_positions


@shared_task
def compare(comparison_id: int) -> None:
    from together.comparisons.computing import run_comparison

    run_comparison(comparison_id)


@shared_task
def study(study_id: int) -> None:
    from together.studies.computing import run_study

    run_study(study_id)


@every(10)
@shared_task
def follow_shares() -> None:
    update_positions()


@every(20)
@shared_task
def sweep() -> None:
    """Find work whose wake-up was lost or that had to wait, and drop what has expired."""
    Invitation.objects.filter(expires_at__lte=timezone.now()).delete()
    Share.objects.filter(until__lte=timezone.now()).delete()
    for model, task in ((Comparison, compare), (Study, study)):
        for pk in jobs.waiting(model).values_list("pk", flat=True):
            wake(task.name, pk)
