"""The analysis as short steps, each one transaction under the person's lock. Any step can run twice."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import process_time

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from accounts.models import Person
from analysis.locking import FITTING_LOCKS, lock, try_lock
from analysis.models import Progress
from analysis.status import LIVE_SPAN
from analysis.store.fits import fit_some, store_fits, waiting_trips
from analysis.store.history import store_history
from analysis.store.timeline import apply_change, next_change
from config.celery import wake
from ingest.changes import PHONE_WAKE_DELAY_S
from ingest.models import ChangedSpan
from roads.installed import roads_version

LIVE_POINTS = 10_000  # A larger change, such as one batch of an import, goes to the bulk queue.
SLICE_POINTS = 500_000  # Bounds a worker's memory, and how long one person keeps it from the others.
REST_FACTOR = 30  # The steps over the whole history rest this many times as long as they last took...
LONGEST_REST = timedelta(minutes=2)  # ...but no longer than this.
LIVE_TRIPS = 3  # More newly fitted trips than this are no phone's latest, and their commutes should show at once.


@contextmanager
def _turn(owner_id: int) -> Iterator[Progress | None]:
    """Yields None if another worker has this person; that worker looks for further work when it is done."""
    with transaction.atomic():
        if not try_lock(owner_id) or not Person.objects.filter(pk=owner_id).exists():
            yield None
        else:
            yield Progress.objects.get_or_create(owner_id=owner_id, defaults={"roads_version": roads_version()})[0]


def live_step(owner_id: int) -> None:
    """Take in a small change, or else a correction that someone is waiting for."""
    with _turn(owner_id) as progress:
        if progress is None:
            return
        is_large = not _timeline_step(progress, LIVE_POINTS, may_slice=False)
    if Progress.objects.filter(owner_id=owner_id, awaited=True).exists():
        with _turn(owner_id) as progress:
            if progress is not None:
                _history_step(progress)
    _follow_up(owner_id, is_large, pause_s=None if is_large else PHONE_WAKE_DELAY_S)


def bulk_step(owner_id: int) -> None:
    with _turn(owner_id) as progress:
        if progress is None:
            return
        _timeline_step(progress, SLICE_POINTS, may_slice=True)
    _follow_up(owner_id, is_large=False)


def settle_step(owner_id: int) -> None:
    with _turn(owner_id) as progress:
        if progress is None:
            return
        if progress.history_due_at is not None:
            _history_step(progress)
    _follow_up(owner_id, is_large=False)


def fit_step(owner_id: int) -> None:
    """Fit trips to roads for a moment. The person's lock is held only while the fits are stored."""
    with transaction.atomic():
        if not try_lock(owner_id, FITTING_LOCKS):
            return
        refits = fit_some(owner_id)
        lock(owner_id)
        if (progress := Progress.objects.select_for_update().filter(owner_id=owner_id).first()) is None:
            return
        store_fits(owner_id, refits)
        is_done = not waiting_trips(owner_id).exists()
        row = Progress.objects.filter(pk=progress.pk)
        row.update(fits_woken_at=None if is_done else timezone.now())
        if refits:
            _note_change(progress, is_urgent=is_done and len(refits) > LIVE_TRIPS)
        if not is_done:
            wake("analysis.tasks.fit", owner_id)
    _follow_up(owner_id, is_large=False)


def _timeline_step(progress: Progress, most_points: int, *, may_slice: bool) -> bool:
    """Returns False if the change is too large and was left alone."""
    change = next_change(progress.owner_id, most_points)
    if change is None:
        return True
    if change.rest_start_ms is not None and not may_slice:
        return False
    apply_change(progress.owner_id, change)

    is_large = timedelta(milliseconds=change.end_ms - change.start_ms) > LIVE_SPAN
    row = Progress.objects.filter(pk=progress.pk)
    if is_large:
        row.update(catching_up=True)
    _note_change(progress, is_urgent=is_large and change.rest_start_ms is None)
    if waiting_trips(progress.owner_id).exists() and row.filter(fits_woken_at=None).update(
        fits_woken_at=timezone.now()
    ):
        wake("analysis.tasks.fit", progress.owner_id)
    return True


def _note_change(progress: Progress, *, is_urgent: bool) -> None:
    """Have the steps over the whole history follow: at once, or after their rest."""
    row = Progress.objects.filter(pk=progress.pk)
    row.update(revision=F("revision") + 1)
    if is_urgent:
        row.update(history_due_at=timezone.now())
    elif row.filter(history_due_at=None).update(history_due_at=timezone.now() + _rest(progress)):
        wake("analysis.tasks.settle", progress.owner_id, countdown=_rest(progress).total_seconds())


def _rest(progress: Progress) -> timedelta:
    return min(timedelta(seconds=REST_FACTOR * progress.history_took_s), LONGEST_REST)


def _history_step(progress: Progress) -> None:
    started_s = process_time()  # By the clock, a busy machine would earn a short history a long rest.
    store_history(progress.owner_id)
    row = Progress.objects.filter(pk=progress.pk)
    row.update(history_took_s=process_time() - started_s)
    # A correction made meanwhile has set a new time, and so gets a run of its own.
    row.filter(history_due_at=progress.history_due_at).update(history_due_at=None, awaited=False, catching_up=False)


def _follow_up(owner_id: int, is_large: bool, pause_s: float | None = None) -> None:
    """Runs after the commit, so it sees the work of any wake-up that found the lock taken."""
    due = Progress.objects.filter(owner_id=owner_id, history_due_at__lte=timezone.now()).first()
    if due:
        wake("analysis.tasks.refresh" if due.awaited else "analysis.tasks.settle", owner_id)
    if ChangedSpan.objects.filter(owner_id=owner_id).exists():
        wake("analysis.tasks.catch_up" if is_large else "analysis.tasks.refresh", owner_id, countdown=pause_s)
