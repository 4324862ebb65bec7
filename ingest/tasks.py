from celery import shared_task

from config.celery import every, wake
from ingest import upkeep
from ingest.models import Import


@every(10)
@shared_task
def sweep() -> None:
    """Pick up after a lost wake-up or a killed worker."""
    if Import.objects.filter(state__in=Import.ACTIVE).exists():
        wake("ingest.tasks.run_imports")


@shared_task
def run_imports() -> None:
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
