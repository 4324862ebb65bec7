"""When each step of the analysis runs. This module alone writes `Progress` and asks for the analysis's jobs."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from enum import StrEnum
from types import ModuleType
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, Max, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from analysis.core.corrections import LABEL_EDITS, TIMELINE_EDITS, Edit
from analysis.models import Correction, Progress
from analysis.models.progress import ALGORITHM_VERSION
from base.times import EARLIEST_MS, LATEST_MS, to_ms
from ingest.changes import note_spans
from ingest.models import ChangedSpan, Import
from jobs.kinds import Kind, Run, Turns
from jobs.models import AWAITED, Job, Queue
from jobs.status import hasten, note_watched, wait_for
from roads.installed import roads_version
from roads.models import MapChoice

LIVE_SPAN = timedelta(days=2)  # A longer change is more than a phone's latest points.
BURST_S = 1  # Lets the rest of a phone's burst arrive.
QUICK_HISTORY_S = 0.2  # A history that takes no longer may run on the live queue.
EDITING_S = 10  # A slower one waits this long for the next edit, which it would otherwise hold up.
REST_FACTOR = 30  # After new points, the history rests this many times as long as it last took...
LONGEST_REST_S = 120  # ...but no longer than this.
CORRECTION_SHOWS_WITHIN = timedelta(seconds=5)
LATE_AFTER = timedelta(seconds=0.25)

BACKLOG = "backlog"  # As a job's reason: it is worth a word on the page.


def _steps() -> ModuleType:
    from analysis.store import steps  # Loads the engine, which the pages and an idle worker do without.

    return steps


def _download(run: Run) -> Turns:
    from analysis.map_areas.downloading import download

    return download(run)


LATEST = Kind("latest_points", _("Taking in the latest points"), lambda run: _steps().take_in_latest(run))
SLICE = Kind("timeline", _("Working out visits and trips"), lambda run: _steps().take_in_slice(run))
FITS = Kind("road_fits", _("Fitting trips to roads"), lambda run: _steps().fit_trips(run))
HISTORY = Kind("history", _("Finding places, home, work and commutes"), lambda run: _steps().find_places(run))
LABELS = Kind("place_labels", _("Naming places"), lambda run: _steps().show_labels(run))
STEPS = (LATEST, SLICE, FITS, HISTORY, LABELS)
SQUARES = Kind("map_squares", _("Downloading maps"), _download)


class News(StrEnum):
    PHONE_POSTED = "phone_posted"
    POINTS_CHANGED = "points_changed"
    TIMELINE_CORRECTED = "timeline_corrected"
    PLACES_CORRECTED = "places_corrected"
    PLACE_LABELLED = "place_labelled"
    SLICES_LEFT = "slices_left"
    TIMELINE_UPDATED = "timeline_updated"
    CORRECTION_APPLIED = "correction_applied"
    BACKLOG_DONE = "backlog_done"
    TRIPS_UNFITTED = "trips_unfitted"
    SQUARES_WANTED = "squares_wanted"
    SQUARES_CHANGED = "squares_changed"


class NextStep(NamedTuple):
    step: Kind
    queue: Queue = Queue.BULK
    delay_s: float = 0
    reason: str = ""


def what_comes_next(news: News, history_took_s: Callable[[], float]) -> NextStep:
    match news:
        case News.PHONE_POSTED:
            return NextStep(LATEST, Queue.LIVE, BURST_S)
        case News.POINTS_CHANGED:
            return NextStep(LATEST, Queue.LIVE)
        case News.TIMELINE_CORRECTED:
            return NextStep(LATEST, Queue.LIVE, reason=AWAITED)
        case News.PLACE_LABELLED:
            return NextStep(LABELS, Queue.LIVE, reason=AWAITED)
        case News.SLICES_LEFT:
            return NextStep(SLICE, reason=BACKLOG)
        case News.TRIPS_UNFITTED | News.SQUARES_CHANGED:
            return NextStep(FITS)
        case News.SQUARES_WANTED:
            return NextStep(SQUARES)
        case News.TIMELINE_UPDATED:
            return NextStep(HISTORY, delay_s=min(REST_FACTOR * history_took_s(), LONGEST_REST_S))
        case News.CORRECTION_APPLIED if history_took_s() > QUICK_HISTORY_S:
            return NextStep(HISTORY, delay_s=EDITING_S)
        case News.CORRECTION_APPLIED | News.PLACES_CORRECTED:
            return NextStep(HISTORY, Queue.LIVE if history_took_s() <= QUICK_HISTORY_S else Queue.BULK, reason=AWAITED)
        case News.BACKLOG_DONE:
            return NextStep(HISTORY, reason=BACKLOG)


def tell(owner_id: int, *news: News) -> None:
    def took_s() -> float:  # Read only where it matters, which spares a phone's post the query.
        return Progress.objects.filter(owner_id=owner_id).values_list("history_took_s", flat=True).first() or 0

    for step, queue, delay_s, reason in (what_comes_next(one, took_s) for one in news):
        step.request(owner_id, queue=queue, delay_s=delay_s, reason=reason)


def points_changed(owner_id: int, is_from_phone: bool) -> None:
    if is_from_phone:
        tell(owner_id, News.PHONE_POSTED)
    else:
        hasten(_steps_of(owner_id))
        tell(owner_id, News.POINTS_CHANGED)


def corrections_changed(owner_id: int, corrections: Iterable[Correction]) -> None:
    """Have the results follow corrections that came or went in this transaction."""
    corrections = list(corrections)
    hasten(_steps_of(owner_id))
    spans = [(to_ms(one.span[0]), to_ms(one.span[1])) for one in corrections if one.edit in TIMELINE_EDITS]
    edits = {correction.edit for correction in corrections}
    if Edit.SET_WAY_MODE in edits:
        spans = [(EARLIEST_MS, LATEST_MS)]
    if spans:
        note_spans(owner_id, spans)
        tell(owner_id, News.TIMELINE_CORRECTED)
    others = edits - TIMELINE_EDITS - {Edit.SET_WAY_MODE}
    if others & LABEL_EDITS:
        tell(owner_id, News.PLACE_LABELLED)
    if others - LABEL_EDITS:
        tell(owner_id, News.PLACES_CORRECTED)


def results_dropped(owner_id: int) -> None:
    """After a deletion or for a rebuild, under the analysis lock. A run under way has read what is now gone."""
    HISTORY.cancel(owner_id)
    note_results(owner_id, commutes_digest=None)
    tell(owner_id, News.BACKLOG_DONE)


def note_results(owner_id: int, **findings: object) -> None:
    """Results have changed, under the analysis lock."""
    if not Progress.objects.filter(owner_id=owner_id).update(revision=F("revision") + 1, **findings):
        current = {"algorithm_version": ALGORITHM_VERSION, "roads_version": roads_version()}
        Progress.objects.create(owner_id=owner_id, revision=1, **current, **findings)


def find_overlooked_work() -> None:
    """Results that an older algorithm or older roads produced, and a post that came just as a step ended."""
    for owner_id in Progress.objects.filter(_outdated()).values_list("owner_id", flat=True):
        with transaction.atomic():
            for progress in Progress.objects.filter(pk=owner_id).select_for_update(skip_locked=True):
                if progress.algorithm_version != ALGORITHM_VERSION:
                    note_spans(owner_id, [(EARLIEST_MS, LATEST_MS)])
                    tell(owner_id, News.SLICES_LEFT)
                note_results(owner_id, algorithm_version=ALGORITHM_VERSION, roads_version=roads_version())
                tell(owner_id, News.TRIPS_UNFITTED, News.BACKLOG_DONE)
    # What a phone has recorded since does not wait for a slice, which may be failing or far back in its queue.
    covers = Q(kind=LATEST.name) | Q(kind=SLICE.name, created_at__gte=OuterRef("start"))
    in_hand = Job.objects.filter(covers, owner=OuterRef("owner"))
    for owner_id in ChangedSpan.objects.exclude(Exists(in_hand)).values_list("owner_id", flat=True).distinct():
        tell(owner_id, News.POINTS_CHANGED)


def before_reading(whose: Q) -> None:
    """On a server that has fallen behind, the latest points of someone who is looking go first."""
    is_late = Q(kind=LATEST.name, reason="", due_at__lt=Now() - LATE_AFTER)
    if Job.objects.filter(whose, is_late | Q(reason=AWAITED)).exists():  # Most reads need only this query.
        note_watched(Job.objects.filter(is_late, pk__in=Job.objects.filter(whose).values("pk")))
        wait_for_corrections(whose)


def wait_for_corrections(whose: Q) -> None:
    """Let a read see the corrections made just before it, if they show in time."""
    awaited = Job.objects.filter(whose, reason=AWAITED, created_at__gt=Now() - CORRECTION_SHOWS_WITHIN)
    wait_for(awaited, CORRECTION_SHOWS_WITHIN.total_seconds())


def is_pending(owner_id: int) -> bool:
    """Anything at all is left to do."""
    # Asked in the order in which work moves on, so that none slips between two questions.
    return (
        _is_importing(owner_id)
        or ChangedSpan.objects.filter(owner_id=owner_id).exists()
        or Progress.objects.filter(_outdated(), owner_id=owner_id).exists()
        or _steps_of(owner_id).exists()
        or is_downloading(owner_id)
        or _steps_of(owner_id).exists()  # Each of the two asks for the other.
    )


def is_downloading(owner_id: int) -> bool:
    """Map squares are on their way, and not held up by a source that fails."""
    return SQUARES.jobs(owner_id).filter(Exists(MapChoice.objects.filter(owner_id=owner_id, problem=""))).exists()


def is_catching_up(owner_id: int) -> bool:
    """More is left to do than a phone's latest points, so that it is worth a word on the page."""
    spans = ChangedSpan.objects.filter(owner_id=owner_id)
    return (
        _is_importing(owner_id)
        or (spans.aggregate(length=Max("end") - Min("start"))["length"] or timedelta(0)) > LIVE_SPAN
        or Progress.objects.filter(_outdated(), owner_id=owner_id).exists()
        or Job.objects.filter(owner_id=owner_id, reason=BACKLOG).exists()
    )


def _steps_of(owner_id: int) -> QuerySet[Job]:
    return Job.objects.filter(owner_id=owner_id, kind__in=[step.name for step in STEPS])


def _outdated() -> Q:
    return ~Q(algorithm_version=ALGORITHM_VERSION, roads_version=roads_version())


def _is_importing(owner_id: int) -> bool:
    return Import.objects.filter(owner_id=owner_id, state__in=Import.ACTIVE).exists()
