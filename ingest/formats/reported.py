"""The visits, trips and places that files report, held to the same rules as points."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ingest.columns import Kind
from ingest.formats.clock import FileClock
from ingest.formats.readings import Entry, Reading, is_valid_position
from ingest.formats.values import number, text
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit

_MAX_TRIP_M = 4e7

type LatLon = tuple[float, float]  # Latitude, then longitude. NaN where the file has none.


class ReportedTimes(NamedTuple):
    start_ms: int | None
    end_ms: int | None

    @classmethod
    def of(cls, start: Any, end: Any, clock: FileClock) -> "ReportedTimes":
        return cls(clock.time_ms(start), clock.time_ms(end))


def ends(span: ReportedTimes, start: LatLon, end: LatLon, software: str = "") -> Iterator[Reading]:
    for time_ms, position in zip(span, (start, end), strict=True):
        seconds = None if time_ms is None else time_ms / 1000
        yield Reading(seconds, *position, kind=Kind.PLACE_CENTRE.name, software=software)


def visit(
    span: ReportedTimes, position: LatLon, name: Any = "", label: Any = "", address: Any = "", category: Any = ""
) -> Iterator[Entry]:
    start_ms, end_ms = span
    if start_ms is not None and end_ms is not None and start_ms < end_ms and is_valid_position(*position):
        yield ReportedVisit(start_ms, end_ms, *position, text(name), _label(label), _address(address), text(category))


def trip(span: ReportedTimes, mode: str, distance_m: Any) -> Iterator[Entry]:
    start_ms, end_ms = span
    if start_ms is not None and end_ms is not None and start_ms < end_ms:
        yield ReportedTrip(start_ms, end_ms, mode, number(distance_m) if 0 < number(distance_m) < _MAX_TRIP_M else 0.0)


def place(position: LatLon, name: Any = "", label: Any = "") -> Iterator[Entry]:
    if is_valid_position(*position):
        yield ReportedPlace(*position, text(name), _label(label))


def _address(lines: Any) -> str:
    return text(", ".join(filter(None, map(text, lines.splitlines())))) if isinstance(lines, str) else ""


def _label(spelling: Any) -> str:
    """Google writes HOME, TYPE_HOME, INFERRED_HOME, Home and Inferred Home."""
    word = text(spelling).lower().replace(" ", "_").removeprefix("type_").removeprefix("inferred_")
    return word if word in ("home", "work") else ""
