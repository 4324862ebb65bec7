from celery import shared_task

from analysis.map_areas.wanted import find_overlooked_squares
from analysis.schedule import find_overlooked_work
from base.locks import lock_waits_limited
from config.celery import SWEEP_EVERY_S, every
from jobs.worker import LIVE_LOCK_WAIT_MS


@every(SWEEP_EVERY_S, queue="live")
@shared_task
@lock_waits_limited(LIVE_LOCK_WAIT_MS)
def sweep() -> None:
    find_overlooked_work()


@every(60)
@shared_task
def sweep_squares() -> None:
    find_overlooked_squares()
