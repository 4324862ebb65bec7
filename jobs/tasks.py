"""What Celery runs. Its messages only say "look": the work itself is rows, so a lost message merely delays it."""

from contextvars import ContextVar
from datetime import timedelta
from time import monotonic

from celery import Task, shared_task
from django.utils import timezone

from config.celery import SWEEP_EVERY_S, every
from jobs.models import Job, Queue
from jobs.status import tidy_failed
from jobs.waking import note_awake, wake
from jobs.worker import Worker, ready_times

MAKE_WAY_AFTER_S = 2.0  # For the scheduled tasks, which share the process.
LOOK_AGAIN = timedelta(seconds=0.5)  # At a job that another worker has, or that this one had no room for.

_is_working_in_place = ContextVar("is_working_in_place", default=False)


@shared_task(bind=True)
def work(task: Task, queue: str) -> None:
    if task.request.is_eager:
        work_in_place()
        return
    note_awake(queue)
    worker, make_way_at_s, has_help = Worker(Job.objects.all(), queue), monotonic() + MAKE_WAY_AFTER_S, False
    for _ in worker.rounds():
        if worker.open and not has_help:
            has_help = True
            wake(queue)  # This process is taken for a while.
        elif not worker.open and monotonic() > make_way_at_s:
            wake(queue)
            return
    _wake_for_next(queue, LOOK_AGAIN)


def work_in_place() -> None:
    """Do every job here and now, as the demo and the tests do. What a job asks for waits until its turn has ended."""
    if not _is_working_in_place.get():
        token = _is_working_in_place.set(True)
        try:
            for _ in Worker(Job.objects.all(), in_place=True).rounds():
                pass
        finally:
            _is_working_in_place.reset(token)


@every(SWEEP_EVERY_S, queue=Queue.LIVE)
@shared_task
def sweep() -> None:
    """Wake the workers for what is due before the next sweep, and for whatever a lost message left waiting."""
    for queue in Queue.values:
        _wake_for_next(queue, timedelta(0))
    tidy_failed()


def _wake_for_next(queue: str, if_overdue: timedelta) -> None:
    now = timezone.now()
    waits = [
        ready_at - now if ready_at > now else if_overdue for ready_at in ready_times(Job.objects.all(), queue).values()
    ]
    if waits and min(waits).total_seconds() <= SWEEP_EVERY_S:
        wake(queue, min(waits).total_seconds())
