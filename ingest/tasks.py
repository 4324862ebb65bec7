from celery import shared_task

from config.celery import every
from ingest import upkeep


@every(10)
@shared_task
def run_imports() -> None:
    """Woken for each upload. The schedule picks up after a lost wake-up or a killed worker."""
    from ingest.imports.turns import run_waiting_imports  # Loads the readers, which an idle worker does without.

    run_waiting_imports()


@every(3600)
@shared_task
def tidy_up() -> None:
    upkeep.remove_stale_uploads()
    upkeep.remove_old_traffic()


@every(24 * 3600)
@shared_task
def compact_point_index() -> None:
    upkeep.compact_point_index()
