from celery import shared_task

from config.celery import every
from roads import jobs, regions


@every(60)
@shared_task
def build_regions() -> None:
    """Woken for each new extract. On the schedule, it takes up what a dead worker or a lost wake-up left."""
    regions.tidy_local_copies()
    jobs.build_pending()


@every(24 * 3600)
@shared_task
def tidy_region_storage() -> None:
    regions.tidy_storage()
