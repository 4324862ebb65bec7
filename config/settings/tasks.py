"""Celery. Redis only carries wake-ups: pending work is always a row, which the periodic sweeps find."""

from config.settings.services import REDIS_URL

CELERY_BROKER_URL = REDIS_URL
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "bulk"  # Short work that a person is waiting for names the "live" queue.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
