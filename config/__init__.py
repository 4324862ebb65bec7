"""Settings, URLs and the Celery app. Knows a database URL and a Redis URL, and starts nothing."""

from config.celery import app as celery_app

__all__ = ["celery_app"]
