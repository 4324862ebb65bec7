"""The analysis's jobs. Each turn is one transaction under the person's lock, and ends by telling the schedule."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic, thread_time

from django.db import transaction

from analysis.schedule import BACKLOG, LIVE_SPAN, News, note_results, tell
from analysis.store.fits import fit_some, is_fitting_done, store_fits, waiting_trips
from analysis.store.history import label_places, store_history
from analysis.store.timeline import Change, apply_change, next_change
from base.locks import ANALYSIS_LOCK, try_lock
from ingest.models import ChangedSpan
from jobs.kinds import NotYet, Run, Turns
from jobs.models import AWAITED

LIVE_POINTS = 10_000  # A larger change, such as one batch of an import, goes to the bulk queue.
SLICE_POINTS = 250_000  # Bounds a worker's memory, and how long one person keeps it from the others.
LIVE_TRIPS = 3  # More newly fitted trips than this are no phone's latest, and their commutes should show at once.
HISTORY_TURN_S = 0.1  # Pieces run until this has passed, so a short history takes one turn.
LOCK_RETRY_S = 0.05


def take_in_latest(run: Run) -> None:
    with _turn(run):
        change = next_change(run.owner_id, LIVE_POINTS)
        if change and change.rest_start_ms is not None:
            tell(run.owner_id, News.SLICES_LEFT)
            return
        if change:
            _apply(run, change)
        if AWAITED in run.reasons:
            tell(run.owner_id, News.CORRECTION_APPLIED)
    if ChangedSpan.objects.filter(owner_id=run.owner_id).exists():  # Posts that came meanwhile were not announced.
        tell(run.owner_id, News.PHONE_POSTED)


def take_in_slice(run: Run) -> None:
    with _turn(run):
        if change := next_change(run.owner_id, SLICE_POINTS):
            _apply(run, change)
        if change and change.rest_start_ms is not None:
            tell(run.owner_id, News.SLICES_LEFT)
        elif ChangedSpan.objects.filter(owner_id=run.owner_id).exists():
            tell(run.owner_id, News.PHONE_POSTED)


def fit_trips(run: Run) -> Turns:
    refits = yield from fit_some(run.owner_id)  # Slow, and so without the lock.
    while True:
        try:
            with _turn(run):
                store_fits(run.owner_id, refits)
                is_done = is_fitting_done(run.owner_id)
                if refits:
                    note_results(run.owner_id)
                    is_backlog = is_done and len(refits) > LIVE_TRIPS
                    tell(run.owner_id, News.BACKLOG_DONE if is_backlog else News.TIMELINE_UPDATED)
                if not is_done:
                    tell(run.owner_id, News.TRIPS_UNFITTED)
                return
        except NotYet as pause:
            yield pause.wait_s


def find_places(run: Run) -> Turns:
    pieces, took_s = store_history(run.owner_id), 0.0
    while True:
        try:
            with _turn(run):
                ends_s = monotonic() + HISTORY_TURN_S
                took_s -= thread_time()  # By the clock, a busy machine would earn a short history a long rest.
                has_more = any(monotonic() > ends_s for _ in pieces)
                took_s += thread_time()
                if not has_more:
                    return note_results(run.owner_id, history_took_s=took_s)
            yield None
        except NotYet as pause:
            yield pause.wait_s


def show_labels(run: Run) -> None:
    with _turn(run):
        label_places(run.owner_id)
        tell(run.owner_id, News.TIMELINE_UPDATED)  # A place that was kept only for its name may have to go.


def _apply(run: Run, change: Change) -> None:
    apply_change(run.owner_id, change)
    note_results(run.owner_id)
    is_long = timedelta(milliseconds=change.end_ms - change.start_ms) > LIVE_SPAN
    is_last_of_backlog = change.rest_start_ms is None and (is_long or BACKLOG in run.reasons)
    tell(run.owner_id, News.BACKLOG_DONE if is_last_of_backlog else News.TIMELINE_UPDATED)
    if waiting_trips(run.owner_id).exists():
        tell(run.owner_id, News.TRIPS_UNFITTED)


@contextmanager
def _turn(run: Run) -> Iterator[None]:
    """A deletion holds the lock while it cancels a job, so one that is still wanted has read nothing that is gone."""
    with transaction.atomic():
        if not try_lock(ANALYSIS_LOCK, run.owner_id) or not run.rows.exists():
            raise NotYet(LOCK_RETRY_S)
        yield
