"""Keeping a person's list of squares true to their answer and to their history. Changes need the analysis lock."""

from collections.abc import Collection
from datetime import timedelta
from random import SystemRandom

import numpy as np
from django.conf import settings
from django.db.models import BigIntegerField, Exists, Func, Min, OuterRef, Q
from django.db.models.functions import Now
from django.utils import timezone

from accounts.holdings import Holding, Selection, limited_waits
from analysis import models
from analysis.map_areas.visited import visited_squares
from analysis.schedule import SQUARES, News, tell
from analysis.store.refits import drop_squares
from base.locks import ANALYSIS_LOCK, lock
from roads.mercator import EDGE_LAT_DEG, Tile
from roads.models import MapChoice, Square, SquareTile
from roads.squares import stored
from roads.squares.grid import SQUARE_ZOOM
from roads.squares.source import host_of

# Asking for a square on arriving in it would tell the host when someone is there. A file has no host.
FRESH = timedelta(days=1)
FRESH_WAITS_S = (3600, 12 * 3600)

_SIDE = 2**SQUARE_ZOOM
_NORTH = f"asinh(tan(radians(greatest(least(lat, {EDGE_LAT_DEG}), -{EDGE_LAT_DEG})))) / (2 * pi())"
SQUARE_NUMBER = Func(  # The same for all visits in a square, so that only one of them need be read.
    template=f"floor(lon / 360 * {_SIDE}) * {_SIDE} + floor({_NORTH} * {_SIDE})", output_field=BigIntegerField()
)
EACH_SQUARE = Func("squares", function="unnest", output_field=BigIntegerField())


def may_download(choice: MapChoice | None) -> bool:
    return bool(choice and choice.download and settings.MAP_SOURCE and choice.host == host_of(settings.MAP_SOURCE))


def choice_of(owner_id: int) -> MapChoice | None:
    return MapChoice.objects.filter(owner_id=owner_id).first()


def answer(owner_id: int, *, download: bool, remove: bool = False) -> None:
    """A yes gets all that is missing at once. After a no, what is held stays, unless it is to be removed."""
    with limited_waits():
        lock(ANALYSIS_LOCK, owner_id)
        if not download or MapChoice.objects.filter(owner_id=owner_id).exclude(problem="").exists():
            SQUARES.cancel(owner_id)
        given = {"download": download, "host": host_of(settings.MAP_SOURCE) if download else "", "problem": ""}
        MapChoice.objects.update_or_create(owner_id=owner_id, defaults=given)
        rows = stored.rows_of(owner_id)
        if download:
            _add(owner_id, squares_needed(owner_id) - _listed(owner_id))
            rows.filter(size_bytes=0).update(due_at=timezone.now())  # Also those that an earlier archive lacked.
            tell(owner_id, News.SQUARES_WANTED)
        else:
            drop_squares(owner_id, rows if remove else rows.filter(copy=None))
            rows.update(due_at=None)
            tell(owner_id, News.SQUARES_CHANGED, News.BACKLOG_DONE)


def review(owner_id: int, *, is_whole: bool) -> None:
    """After the places were found. Unless the history is whole, a square that nothing needs may yet be needed."""
    if (choice := choice_of(owner_id)) is None:
        return
    needed, listed = squares_needed(owner_id), _listed(owner_id)
    if is_whole and listed - needed:
        _drop(owner_id, listed - needed)
        tell(owner_id, News.TIMELINE_UPDATED)
    if may_download(choice) and (new := needed - listed):
        fresh = new - squares_needed(owner_id, Q(start__lt=timezone.now() - FRESH)) if choice.host else set()
        _add(owner_id, new - fresh)
        if fresh:  # They join any that are waiting already, so that a day's travel comes in no order.
            later = stored.rows_of(owner_id).filter(due_at__gt=timezone.now()).aggregate(at=Min("due_at"))["at"]
            _add(owner_id, fresh, later - timezone.now() if later else timedelta(seconds=_fresh_wait_s()))
        if new - fresh:
            tell(owner_id, News.SQUARES_WANTED)


def find_overlooked_squares() -> None:
    """Those whose wait is over, and all of them after a restore: a backup has the answers and none of the squares."""
    own = Square.objects.filter(owner=OuterRef("owner"))
    choices = MapChoice.objects.alias(is_due=Exists(own.filter(due_at__lte=Now()))).annotate(has_any=Exists(own))
    for choice in filter(may_download, choices.filter(Q(is_due=True) | Q(has_any=False))):
        if choice.has_any and not SQUARES.jobs(choice.owner_id).exists():
            tell(choice.owner_id, News.SQUARES_WANTED)
        elif not choice.has_any and models.Visit.objects.filter(owner_id=choice.owner_id).exists():
            tell(choice.owner_id, News.TIMELINE_UPDATED)


def squares_needed(owner_id: int, only: Q | None = None) -> set[Tile]:
    only = Q(owner_id=owner_id) & (only or Q())
    visits = models.Visit.objects.filter(only)
    firsts = visits.values(square=SQUARE_NUMBER).annotate(first=Min("start")).values_list("first", flat=True)
    crossed = models.Trip.objects.filter(only).values_list(EACH_SQUARE, flat=True).distinct()
    visits_deg = np.array(visits.filter(start__in=list(firsts)).values_list("lon", "lat"), float)
    return visited_squares(visits_deg, map(Tile.of_key, crossed))


def _fresh_wait_s() -> float:
    return SystemRandom().uniform(*FRESH_WAITS_S)


def _listed(owner_id: int) -> set[Tile]:
    return set(map(Tile.of_key, stored.rows_of(owner_id).values_list("key", flat=True)))


def _add(owner_id: int, squares: Collection[Tile], wait: timedelta = timedelta(0)) -> None:
    due_at = timezone.now() + wait
    Square.objects.bulk_create(
        Square(owner_id=owner_id, key=key, due_at=due_at) for key in sorted(s.key for s in squares)
    )


def _drop(owner_id: int, squares: Collection[Tile]) -> None:
    drop_squares(owner_id, stored.rows_of(owner_id).filter(key__in=[square.key for square in squares]))


def _forget(selection: Selection) -> None:
    """What only a device's points needed goes with the next review, as the other devices may need the same."""
    owner_id = selection.owner_id
    if selection.is_everything:
        stored.drop(stored.rows_of(owner_id))
    elif selection.is_span and (listed := _listed(owner_id)):
        spared = squares_needed(owner_id, ~Q(start__gte=selection.span[0], end__lte=selection.span[1]))
        if gone := (listed - spared) & squares_needed(owner_id):
            _drop(owner_id, gone)


MAP_AREAS = Holding(history=[Square, SquareTile], account=[MapChoice], forget=_forget, file_bytes=stored.size_bytes)
