"""What a tile shows of a range: whole months from the index, and the days on either side as they are stored."""

from typing import Any, TypedDict

import numpy as np
from django.db.models import BooleanField, OuterRef, Subquery
from django.db.models.expressions import RawSQL
from numpy.typing import NDArray

from accounts.models import Person
from analysis.models import Trip
from dashboard import totals
from dashboard.frame.ranges import ONE_DAY, DateRange
from dashboard.history.crossings import CROSSING, DEEPEST_ZOOM, latest_trips
from dashboard.history.drawing import LINE_MARGIN, heat_cells, lines_by_mode
from dashboard.history.shapes import HEAT, heat_of, path_meets, segments_of, unpack
from dashboard.models import IndexedMonth, IndexedTile
from roads.mercator import Tile, outermost, unproject


class TileView(TypedDict):
    lines: dict[str, list[int]]
    heat: list[list[int]]


def tile_view(person: Person, dates: DateRange, tile: Tile) -> TileView:
    in_tile = IndexedTile.objects.filter(month=OuterRef("pk"), key=tile.within(DEEPEST_ZOOM).key)
    months, rest = _split(person, dates, "heat", "long_trips", Subquery(in_tile.values("crossings")))
    heat = [unpack((month[0] for month in months), HEAT), *(heat_of(totals.visits_in(person, days)) for days in rest)]
    ids = [
        *unpack((month[1] for month in months), "<i8").tolist(),
        *latest_trips(unpack((month[2] or b"" for month in months), CROSSING)).tolist(),
    ]

    (west, north), (east, south) = unproject(tile.corners(LINE_MARGIN)).tolist()
    near = path_meets("bboverlaps", west, south, east, north)
    # One array spares the ORM a parameter for each id.
    chosen = [Trip.objects.filter(RawSQL("id = ANY(%s::bigint[])", [ids], BooleanField()))] if ids else []
    chosen += [totals.trips_in(person, days) for days in rest]
    return {
        "lines": lines_by_mode([segments_of(trips.filter(near)) for trips in chosen], tile),
        "heat": heat_cells(np.concatenate(heat), tile),
    }


def outline(person: Person, dates: DateRange) -> list[dict[str, float]]:
    """A few positions that frame everything in the range."""
    months, rest = _split(person, dates, "outline")
    points: list[NDArray] = [unpack((month[0] for month in months), "<f8").reshape(-1, 2)]
    for days in rest:
        segments = segments_of(totals.trips_in(person, days))
        points += [heat_of(totals.visits_in(person, days))["xy"], segments.starts, segments.ends]
    corners = unproject(outermost(np.concatenate(points))).round(6)
    return [{"lat": lat, "lon": lon} for lon, lat in corners.tolist()]


def _split(person: Person, dates: DateRange, *columns: Any) -> tuple[list[tuple], list[DateRange]]:
    """The columns of the indexed months that lie wholly in the range, and the days before and after them."""
    first, last = dates.bounds
    whole = IndexedMonth.objects.filter(
        owner=person, first_day__gte=first, first_day__lt=(last + ONE_DAY).replace(day=1)
    )
    months = list(whole.order_by("first_day").values_list(*columns, "first_day"))
    if not months:
        return [], [dates]
    since, until = months[0][-1], DateRange.month_of(months[-1][-1]).bounds[1]
    before = [DateRange(first, since - ONE_DAY)] if first < since and first.day != 1 else []
    after = [DateRange(until + ONE_DAY, last)] if until < last else []
    return months, before + after
