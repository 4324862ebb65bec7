from celery import shared_task

from analysis.schedule import find_overlooked_work
from config.celery import SWEEP_EVERY_S, every


@every(SWEEP_EVERY_S, queue="live")
@shared_task
def sweep() -> None:
    find_overlooked_work()
