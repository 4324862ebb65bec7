"""Visits as values: making them from stays, and laying one over others."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import to_degrees
from analysis.core.items import Position, Stay, Visit
from analysis.core.world import World
from base.times import MINUTE_MS

SLIVER_MS = MINUTE_MS  # What is left of a visit after a cut is dropped if it is shorter.
DEGREE_DECIMALS = 7


class Timed(Protocol):
    @property
    def start_ms(self) -> int: ...
    @property
    def end_ms(self) -> int: ...


class Span(NamedTuple):
    start_ms: int
    end_ms: int


def positions_deg(records: NDArray[np.void]) -> tuple[NDArray, NDArray]:
    """The latitudes and longitudes of records that have x, y and z, rounded as points are."""
    lat_deg, lon_deg = to_degrees(np.stack([records["x"], records["y"], records["z"]], axis=-1))
    return lat_deg.round(DEGREE_DECIMALS), lon_deg.round(DEGREE_DECIMALS)


def visits_of(stays: Sequence[Stay], world: World) -> list[Visit]:
    return [visit_at(stay.start_ms, stay.end_ms, Position(*stay[2:4]), stay.accuracy_m, world) for stay in stays]


def visit_at(start_ms: int, end_ms: int, at: Position, accuracy_m: float, world: World) -> Visit:
    return Visit(start_ms, end_ms, *at, accuracy_m, *world.locality(*at))


def duration_ms(span: Timed) -> int:
    return span.end_ms - span.start_ms


def extent(spans: Sequence[Timed]) -> Span:
    return Span(min(span.start_ms for span in spans), max(span.end_ms for span in spans))


def shared_ms(span: Timed, start_ms: int, end_ms: int) -> int:
    return max(0, min(span.end_ms, end_ms) - max(span.start_ms, start_ms))


def overlapping(visits: Sequence[Timed], start_ms: int, end_ms: int) -> slice:
    """The visits that share time with a span. If there are none, the slice marks where such a visit would go."""
    first = bisect_right(visits, start_ms, key=lambda visit: visit.end_ms)
    return slice(first, max(first, bisect_left(visits, end_ms, key=lambda visit: visit.start_ms)))


def clear(visits: list[Visit], start_ms: int, end_ms: int) -> None:
    """Cut a span out of the visits, in place."""
    touched = overlapping(visits, start_ms, end_ms)
    rests = [
        rest for visit in visits[touched] for rest in (replace(visit, end_ms=start_ms), replace(visit, start_ms=end_ms))
    ]
    visits[touched] = [rest for rest in rests if duration_ms(rest) >= SLIVER_MS]


def lay_over(visits: list[Visit], visit: Visit) -> None:
    """Insert a visit, in place, cutting back any that it overlaps."""
    clear(visits, visit.start_ms, visit.end_ms)
    visits[overlapping(visits, visit.start_ms, visit.end_ms)] = [visit]
