"""What a worker or the scheduler loads from this app."""

from celery import shared_task

from base.locks import BACKUP_LOCK, session_lock
from config.celery import every
from operations import heartbeats  # noqa: F401  Connects its receivers.
from operations.backups import shelf


@every(15 * 60)
@shared_task
def back_up() -> None:
    with session_lock(BACKUP_LOCK, wait=False) as is_ours:
        if not is_ours:
            return
        try:
            if shelf.is_due():
                shelf.take_backup("scheduled")
        finally:
            shelf.rotate()
