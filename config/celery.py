"""The Celery app, and the two ways in which work starts: a wake-up and a schedule."""

import gc
import logging
import os
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from celery import Celery, Task, signals
from celery.beat import EmbeddedService, Scheduler
from django.db import transaction
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError
from redis import RedisError

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

logger = logging.getLogger(__name__)

app = Celery("sojourn")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def wake(task_name: str, *args: object, countdown: float | None = None) -> None:
    """Have a worker run a task once the current transaction commits.

    The task goes by its dotted name, so the sender need not load it, and CELERY_TASK_ROUTES picks its queue.
    A wake-up that Redis cannot take is dropped: the work is a row, which a scheduled sweep will find.
    """
    transaction.on_commit(partial(_send, task_name, args, countdown))


def _send(task_name: str, args: tuple[object, ...], countdown: float | None) -> None:
    if app.conf.task_always_eager:
        import_string(task_name).apply(args)
        return
    try:
        app.send_task(task_name, args, countdown=countdown, retry=False, ignore_result=True)
    except (OperationalError, RedisError) as error:
        logger.warning("Redis did not take a wake-up: %s", error)


def every(seconds: float) -> Callable[[Task], Task]:
    """Run the decorated task when the scheduler starts, and at this interval from then on."""

    def schedule(task: Task) -> Task:
        app.conf.beat_schedule[task.name] = {
            "task": task.name,
            "schedule": seconds,
            "last_run_at": datetime.fromtimestamp(0, UTC),
            "options": {"expires": seconds},  # Turns that a busy worker missed must not pile up.
        }
        return task

    return schedule


@signals.worker_ready.connect
def keep_the_schedule(**_: object) -> None:
    """Every live worker does, in a thread: `--beat` would cost a process. With several, sweeps merely run oftener."""
    if "live" in app.amqp.queues.consume_from:
        EmbeddedService(app, thread=True, scheduler_cls=Scheduler).start()  # This scheduler keeps no file.


@signals.worker_before_create_process.connect
def share_memory_with_children(**_: object) -> None:
    """The garbage collector writes to each object it visits, which would make every child copy the parent's."""
    gc.freeze()


@signals.setup_logging.connect
def keep_djangos_logging(**_: object) -> None:
    """With a receiver here, Celery installs no handlers of its own, which would print arguments and exceptions."""
