from celery import shared_task

from config.celery import every
from roads import regions


@every(60, queue="live")
@shared_task
def tidy_local_copies() -> None:
    regions.tidy_local_copies()


@every(24 * 3600)
@shared_task
def tidy_region_storage() -> None:
    regions.tidy_storage()
