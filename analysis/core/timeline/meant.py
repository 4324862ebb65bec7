"""Which visits or trips a correction is about, and how much of each.

A correction names no row, and computed boundaries shift as more points arrive. So it is about what shares most of
its time, or most of whose time it shares, and lies where the person saw it. If there is no such thing, it waits.
"""

from analysis.core.corrections import Correction, Edit
from analysis.core.geo import distance_m
from analysis.core.items import Position, Visit
from analysis.core.timeline.visits import Span, Timed, duration_ms, overlapping, shared_ms
from base.times import DAY_MS, MINUTE_MS

SHIFT_MS = 20 * MINUTE_MS  # An end that has moved further has taken in time that the person was not looking at.
CENTRE_SHIFT_M = 200.0  # How far more points may move a visit's centre, besides twice its accuracy.
REFINED_M = 2000.0  # How far better points may move what only cell towers had seen.


def meant_visits(visits: list[Visit], correction: Correction) -> list[Visit]:
    span, seen = span_of(correction), correction.seen
    return [
        visit
        for visit in visits[overlapping(visits, *span)]
        if shares_most(visit, span)
        and (seen is None or is_near(visit, seen) or (has_times(visit, span) and away_m(visit, seen) <= REFINED_M))
    ]


def meant_part(item: Timed, correction: Correction) -> Span:
    """All of an item, less what has joined it since. One that was under way goes on growing."""
    span, is_known = span_of(correction), correction.seen is not None
    starts_early = is_known and item.start_ms < span.start_ms - SHIFT_MS
    ends_late = is_known and item.end_ms > span.end_ms + SHIFT_MS and not correction.under_way
    return Span(span.start_ms if starts_early else item.start_ms, span.end_ms if ends_late else item.end_ms)


def shares_most(item: Timed, span: Span) -> bool:
    return 2 * shared_ms(item, *span) >= min(duration_ms(item), duration_ms(span))


def has_times(item: Timed, span: Span) -> bool:
    return max(abs(item.start_ms - span.start_ms), abs(item.end_ms - span.end_ms)) <= SHIFT_MS


def is_near(visit: Visit, position: Position) -> bool:
    return away_m(visit, position) <= CENTRE_SHIFT_M + 2 * visit.accuracy_m


def away_m(visit: Visit, position: Position) -> float:
    return float(distance_m(visit.lat_deg, visit.lon_deg, *position))


def goes_far(retime: Correction) -> bool:
    """A visit sent more than a day away is as if added there, since results may depend only on what is near."""
    old, new = span_of(retime), new_span_of(retime)
    return max(new.start_ms - old.end_ms, old.start_ms - new.end_ms) >= DAY_MS


def span_of(correction: Correction) -> Span:
    start_ms = given(correction.start_ms)
    return Span(start_ms, start_ms if correction.edit == Edit.SPLIT_VISIT else given(correction.end_ms))


def new_span_of(retime: Correction) -> Span:
    return Span(given(retime.new_start_ms), given(retime.new_end_ms))


def given[T](value: T | None) -> T:
    if value is None:
        raise ValueError("A correction lacks a field that its edit needs.")
    return value
