"""Celery. Redis only carries wake-ups: pending work is always a row, which the periodic sweeps find."""

from config.settings.services import REDIS_URL

CELERY_BROKER_URL = REDIS_URL
# A worker waits for Redis however long it takes; a sender never waits.
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 5}

CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "bulk"
CELERY_DB_REUSE_MAX = 10**9  # Tasks for each database connection. The default is one.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_AUTOSCALER = "config.autoscaling:KeepsAnalysisWhileInUse"

CELERY_BEAT_SCHEDULE: dict[str, dict[str, object]] = {}  # Filled by config.celery.every.
