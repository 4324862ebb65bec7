"""Dropping the results that deleted points led to. They go at once, and a worker redoes the rest when it can."""

from datetime import datetime, timedelta

from django.db.models import Exists, Max, Min, OuterRef, QuerySet

from analysis import models
from analysis.core.places.grouping import ANCHOR_WITHIN_M
from analysis.events import timeline_changed
from analysis.rebuild import drop_results
from analysis.schedule import results_dropped
from base.times import to_ms
from dashboard.deletion.selection import Selection
from ingest.changes import record_change


def places_left_without_visits(selection: Selection) -> QuerySet[models.Place]:
    visits = selection.own(models.Visit).filter(place=OuterRef("pk"))
    start, end = selection.span
    return selection.own(models.Place).exclude(Exists(visits.exclude(start__gte=start, end__lte=end)))


def drop_derived(selection: Selection) -> None:
    """Needs the analysis lock."""
    if selection.is_everything:
        drop_results(selection.owner_id)
    else:
        _drop_places(selection)
        _drop_commutes(selection)
        start, end = _drop_timeline(selection)
        _drop_periods(selection)
        timeline_changed.announce(selection.owner_id, start, end)
    results_dropped(selection.owner_id)


def _drop_places(selection: Selection) -> None:
    """A place's key names a moment of its first visit, so the place goes with that visit, to be found afresh."""
    earlier = selection.own(models.Visit).filter(place=OuterRef("pk"), end__lt=selection.span[0])
    touched = selection.own(models.Place).filter(pk__in=selection.overlapping(models.Visit).values("place"))
    touched.exclude(Exists(earlier)).delete()


def _drop_commutes(selection: Selection) -> None:
    """A route is drawn from any of its commutes, so it goes with any of them."""
    selection.own(models.Route).filter(pk__in=selection.overlapping(models.Commute).values("route")).delete()


def _drop_timeline(selection: Selection) -> tuple[datetime, datetime]:
    """Items that reach beyond the span go whole. Returns how far they reached, which is left for a worker to redo."""
    start, end = selection.span
    reached = list(selection.extent or ())
    for model in (models.Visit, models.Trip):
        items = selection.overlapping(model)
        reached += filter(None, items.aggregate(Min("start"), Max("end")).values())
        items.delete()
    selection.own(models.Rejection).filter(time__gte=start, time__lt=end).delete()
    if not reached:
        return start, start
    first, last = min(reached), max(reached)
    selection.own(models.Day).filter(utc_date__range=(first.date(), last.date())).delete()
    record_change(selection.owner_id, to_ms(first), to_ms(last))
    return first, last + timedelta(milliseconds=1)


def _drop_periods(selection: Selection) -> None:
    """A home or a workplace stays for as long as a visit still shows it."""
    for period in selection.own(models.Period):
        visits = selection.own(models.Visit).filter(position__dwithin=(period.position, ANCHOR_WITHIN_M))
        if not visits.exists():
            period.delete()
