"""The results that are held of a person. What rests on deleted points goes at once, and a worker redoes the rest."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db.models import Exists, Max, Min, OuterRef, QuerySet

from accounts.holdings import Holding, Selection
from analysis import models
from analysis.core.places.edits import ANCHOR_WITHIN_M
from analysis.events import timeline_changed
from analysis.lookup import has_visits
from analysis.rebuild import DERIVED, drop_results
from analysis.schedule import results_dropped
from analysis.store.remnants import keep_remnants
from base.locks import ANALYSIS_LOCK, lock
from base.times import to_ms
from ingest.changes import record_change
from ingest.removal import extent_of, time_of


def _count(selection: Selection) -> dict[str, int]:
    if selection.device_id is not None:
        return {}  # The other devices may show the same ones.
    visits = selection.own(models.Visit).filter(place=OuterRef("pk"))
    is_spared = Exists(visits.exclude(start__gte=selection.span[0], end__lte=selection.span[1]))
    return {
        "visits": _overlapping(selection, models.Visit).count(),
        "trips": _overlapping(selection, models.Trip).count(),
        "places": selection.own(models.Place).exclude(is_spared).count(),
    }


def _forget(selection: Selection) -> None:
    if selection.is_everything:
        selection.own(models.PlaceKey).delete()
        drop_results(selection.owner_id)
    else:
        if selection.is_span:
            keep_remnants(selection)
        span = time_of(selection)
        if selection.device_id is None:  # Otherwise the other devices may show the same places.
            _drop_keys(span)
        _drop_commutes(span)
        start, end = _drop_timeline(span)
        span.own(models.Place).exclude(Exists(span.own(models.Visit).filter(place=OuterRef("pk")))).delete()
        _drop_periods(span)
        timeline_changed.announce(selection.owner_id, start, end)
    results_dropped(selection.owner_id)


def _overlapping(span: Selection, model: type[Any]) -> QuerySet[Any]:
    return span.own(model).filter(start__lt=span.span[1], end__gt=span.span[0])


def _drop_keys(span: Selection) -> None:
    """Those whose every visit goes. A merged place stays, and may lose some of its own."""
    spared = span.own(models.Visit).exclude(start__gte=span.span[0], end__lte=span.span[1])
    place_keys = span.own(models.PlaceKey).filter(place__in=_overlapping(span, models.Visit).values("place"))
    place_keys.exclude(Exists(spared.filter(place=OuterRef("place")))).delete()
    is_merged = Exists(span.own(models.PlaceKey).filter(place=OuterRef("place")).exclude(pk=OuterRef("pk")))
    for gone in [one for one in place_keys.filter(is_merged, is_alias=False) if not has_visits(one, spared)]:
        place_keys.filter(lat=gone.lat, lon=gone.lon).delete()  # With its aliases.


def _drop_commutes(span: Selection) -> None:
    """A route is drawn from any of its commutes, so it goes with any of them."""
    span.own(models.Route).filter(pk__in=_overlapping(span, models.Commute).values("route")).delete()


def _drop_timeline(span: Selection) -> tuple[datetime, datetime]:
    """Returns how far the dropped items reached, which is left for a worker to redo."""
    start, end = span.span
    reached = list(extent_of(span) or ())
    for model in (models.Stay, models.Visit, models.Trip):
        items = _overlapping(span, model)
        reached += filter(None, items.aggregate(Min("start"), Max("end")).values())
        items.delete()
    span.own(models.Rejection).filter(time__gte=start, time__lt=end).delete()
    span.own(models.LastSeen).filter(seen_at__gte=start, seen_at__lt=end).delete()
    if not reached:
        return start, start
    first, last = min(reached), max(reached)
    span.own(models.Day).filter(utc_date__range=(first.date(), last.date())).delete()
    record_change(span.owner_id, to_ms(first), to_ms(last))
    return first, last + timedelta(milliseconds=1)


def _drop_periods(span: Selection) -> None:
    """A home or a workplace stays for as long as a visit still shows it."""
    for period in span.own(models.Period):
        if not span.own(models.Visit).filter(position__dwithin=(period.position, ANCHOR_WITHIN_M)).exists():
            period.delete()


RESULTS = Holding(
    history=[*DERIVED, models.PlaceKey],
    account=[models.Progress, models.KnownRegion],
    lock=partial(lock, ANALYSIS_LOCK),
    count=_count,
    forget=_forget,
)
