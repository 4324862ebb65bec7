from celery import shared_task

from config.celery import every
from operations.backups import database, shelf


@every(15 * 60)
@shared_task
def back_up() -> None:
    with database.alone():
        try:
            if shelf.is_due():
                shelf.take_backup("scheduled")
        finally:
            shelf.rotate()
