"""Wake-ups, which are all that Redis carries."""

import logging
import math
from contextlib import suppress
from functools import partial
from time import time

from django.core.cache import cache
from django.db import transaction
from kombu.exceptions import OperationalError
from redis import RedisError

from config.celery import SWEEP_EVERY_S, WORK_TASK, app

logger = logging.getLogger(__name__)

MERGED_WITHIN_S = 0.1


def wake(queue: str, delay_s: float = 0) -> None:
    """Have a worker look for jobs once the current transaction commits.

    Wake-ups for the same moment are merged. One that Redis cannot take is dropped, and the next sweep makes up for it.
    """
    transaction.on_commit(partial(_send, queue, delay_s))


def note_awake(queue: str) -> None:
    """A worker is about to look, so the next wake-up is for work that it may miss."""
    with suppress(RedisError):
        cache.delete(f"woken:{queue}:now")


def _send(queue: str, delay_s: float) -> None:
    if app.conf.task_always_eager:
        from jobs.tasks import work  # The tests and the demo work in place, and a job may ask for another.

        work.apply([queue])
        return
    moment = math.ceil((time() + delay_s) / MERGED_WITHIN_S) if delay_s else "now"
    countdown_s = delay_s + MERGED_WITHIN_S if delay_s else None
    try:
        if cache.add(f"woken:{queue}:{moment}", True, timeout=SWEEP_EVERY_S):
            app.send_task(WORK_TASK, [queue], queue=queue, countdown=countdown_s, retry=False, ignore_result=True)
    except (OperationalError, RedisError) as error:
        logger.warning("Redis did not take a wake-up: %s", error)
