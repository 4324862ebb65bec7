"""What runs: the apps, Celery and logging."""

import logging

from config.settings.environment import env
from config.settings.services import REDIS_URL

INSTALLED_APPS = [
    "config",
    "dashboard",
    "operations",
    "together",
    "analysis",
    "roads",
    "ingest",
    "jobs",
    "accounts",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "allauth.usersessions",
    "leaflet",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.gis",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"
TIME_ZONE = "UTC"

# Redis only carries wake-ups: pending work is always a row, which the periodic sweeps find.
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


logging.captureWarnings(True)

# Every logger writes to standard error through one formatter, which lets no position or token through.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"redacting": {"class": "config.log_redaction.RedactingFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "redacting"}},
    "root": {"handlers": ["stderr"], "level": env.str("SOJOURN_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        # These come with handlers of their own, which naming them here removes.
        **{name: {"level": "NOTSET", "propagate": True} for name in ("django", "django.server", "_granian")},
        # Refusals are counted on the monitoring page; a line for each would let anyone fill the disk.
        "django.request": {"level": "ERROR"},
    },
}
