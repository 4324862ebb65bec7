"""Signs of life from the workers and the scheduler. They live in Redis, as they mean nothing after a restart."""

import json
import logging
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, TypedDict

from celery import signals
from django.core.cache import cache
from django.utils import timezone
from redis import RedisError

from accounts.caching import redis_client

logger = logging.getLogger(__name__)

BEAT_EVERY_S = 15
DEAD_AFTER = timedelta(minutes=1)
FORGOTTEN_AFTER = timedelta(hours=1)
SCHEDULER = "scheduler"

_stopping = threading.Event()


class Heartbeat(TypedDict):
    name: str
    queues: list[str]
    seen_at: datetime
    is_alive: bool


def beat(name: str, queues: list[str]) -> None:
    try:
        redis_client().set(_key(name), json.dumps([name, queues, time.time()]), ex=FORGOTTEN_AFTER)
    except RedisError:
        logger.warning("Redis did not take a heartbeat.")


def heartbeats() -> list[Heartbeat]:
    values = redis_client().mget(sorted(redis_client().scan_iter(_key("*"), count=1000)) or [_key("")])
    return [_heartbeat(*json.loads(value)) for value in values if value]


def _heartbeat(name: str, queues: list[str], seen_s: float) -> Heartbeat:
    seen_at = datetime.fromtimestamp(seen_s, UTC)
    return Heartbeat(name=name, queues=queues, seen_at=seen_at, is_alive=timezone.now() - seen_at < DEAD_AFTER)


def _key(name: str) -> str:
    return cache.make_key(f"heartbeat:{name}")


def _keep_beating(name: str, queues: list[str]) -> None:
    """From a thread rather than a task, so that a worker in the middle of a long import still shows as alive."""

    def run() -> None:
        beat(name, queues)
        while not _stopping.wait(BEAT_EVERY_S):
            beat(name, queues)

    threading.Thread(target=run, name="heartbeat", daemon=True).start()


@signals.worker_ready.connect
def _on_worker_ready(sender: Any, **_: object) -> None:
    _keep_beating(sender.hostname, sorted(sender.app.amqp.queues.consume_from))


@signals.beat_init.connect
def _on_scheduler_ready(**_: object) -> None:
    _keep_beating(SCHEDULER, [])


@signals.worker_shutdown.connect
def _on_worker_shutdown(sender: Any, **_: object) -> None:
    """A worker that was stopped on purpose is not missing."""
    _stopping.set()
    with suppress(RedisError):
        redis_client().delete(_key(sender.hostname))
