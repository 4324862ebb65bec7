"""The Celery app, and the schedule of housekeeping."""

import gc
import os
import sys
from collections.abc import Callable
from datetime import UTC, datetime

from celery import Celery, Task, signals
from celery.beat import EmbeddedService, Scheduler
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")


_import_path = sys.path.copy()
app = Celery("sojourn")
sys.path[:] = _import_path  # Celery puts the working directory first, where a folder may be named like one of ours.
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


SWEEP_EVERY_S = 10
WORK_TASK = "jobs.tasks.work"


def every(seconds: float, queue: str = "bulk") -> Callable[[Task], Task]:
    """For housekeeping: run the decorated task when the scheduler starts, and at this interval from then on."""

    def schedule(task: Task) -> Task:
        app.conf.beat_schedule[task.name] = {
            "task": task.name,
            "schedule": seconds,
            "last_run_at": datetime.fromtimestamp(0, UTC),
            "options": {"queue": queue, "expires": seconds},  # Runs that a busy worker missed must not pile up.
        }
        return task

    return schedule


@signals.worker_ready.connect
def keep_the_schedule(**_: object) -> None:
    """Every live worker does, in a thread: `--beat` would cost a process. With several, sweeps merely run oftener."""
    if "live" in app.amqp.queues.consume_from:
        EmbeddedService(app, thread=True, scheduler_cls=Scheduler).start()  # This scheduler keeps no file.


@signals.task_prerun.connect
def check_the_connection(task: Task, **_: object) -> None:
    """A process keeps its database connection from task to task, unless the database has gone away meanwhile."""
    if not task.request.is_eager:
        close_old_connections()


@signals.worker_before_create_process.connect
def share_memory_with_children(**_: object) -> None:
    """The garbage collector writes to each object it visits, which would make every child copy the parent's."""
    gc.freeze()


@signals.setup_logging.connect
def keep_djangos_logging(**_: object) -> None:
    """With a receiver here, Celery installs no handlers of its own, which would print arguments and exceptions."""
