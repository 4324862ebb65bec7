from celery import shared_task

from config.celery import every
from ingest import upkeep


@every(3600)
@shared_task
def tidy_up() -> None:
    upkeep.remove_stale_uploads()
    upkeep.remove_old_traffic()


@every(24 * 3600)
@shared_task
def compact_point_index() -> None:
    upkeep.compact_point_index()
