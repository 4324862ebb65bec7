from celery import shared_task

from config.celery import every, wake
from roads import jobs, regions
from roads.models import Region


@every(60)
@shared_task
def sweep() -> None:
    """Pick up after a lost wake-up or a killed worker."""
    regions.tidy_local_copies()
    if Region.objects.pending().exists():
        wake("roads.tasks.build_regions")


@shared_task
def build_regions() -> None:
    regions.tidy_local_copies()
    jobs.build_pending()


@every(24 * 3600)
@shared_task
def tidy_region_storage() -> None:
    regions.tidy_storage()
