"""Deleted time. Nothing bridges it, and what reached into it keeps its outside part.

That part is a remnant. It has to be stored when the points go, since they may be all that showed it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from analysis.core.geo import distance_m, to_degrees, to_xyz_m
from analysis.core.items import Mode, Position, Timeline, Trip, Visit
from analysis.core.timeline.fixes import FIX, Fixes
from analysis.core.timeline.meant import CENTRE_SHIFT_M, is_near
from analysis.core.timeline.stays import STRAY_POINTS
from analysis.core.timeline.steps import MODES, NO_TRIP, Steps
from analysis.core.timeline.visits import Timed, duration_ms, lay_over, overlapping, positions_deg, shared_ms, visit_at
from analysis.core.world import World
from base.times import HOUR_MS, MINUTE_MS
from ingest.columns import Points
from ingest.reports import Cut, Remnant

SEEN_WITHIN_MS = 5 * MINUTE_MS  # With a point this near the edge, a trip needs no estimate of where it was then.
BACKLOG_MS = 6 * HOUR_MS  # A quiet phone's whole day, imported again, hardly ever begins this near to its end.


def cuts_in_force(cuts: Sequence[Cut], points: Points, reports: Sequence[Timed]) -> list[Cut]:
    """Time that has been supplied again is judged like any other. A phone's backlog supplies only the end of it."""
    in_force = []
    for cut in cuts:
        first, stop = points.time_ms.searchsorted((cut.start_ms, cut.end_ms))
        end_ms = int(points.time_ms[first]) if first < stop else cut.end_ms
        is_backlog = cut.end_ms - end_ms <= min(BACKLOG_MS, end_ms - cut.start_ms)
        if is_backlog and not any(shared_ms(report, cut.start_ms, cut.end_ms) for report in reports):
            in_force.append(Cut(cut.start_ms, end_ms))
    return sorted(in_force)


def without_parts[R: Timed](reports: Sequence[R], cuts: Sequence[Cut]) -> Sequence[R]:
    """A report that was cut gives way to the whole one, once its file is imported again."""
    starts_ms, ends_ms = {cut.start_ms for cut in cuts}, {cut.end_ms for cut in cuts}

    def is_replaced(part: R) -> bool:
        return (part.end_ms in starts_ms or part.start_ms in ends_ms) and any(
            shared_ms(whole, part.start_ms, part.end_ms) == duration_ms(part) < duration_ms(whole) for whole in reports
        )

    return [report for report in reports if not is_replaced(report)] if cuts else reports


def positions_after(cuts: Sequence[Cut], remnants: Sequence[Remnant]) -> dict[int, Position | None]:
    """By each cut's end, in order. Without it, a tablet left at home could pass for the person."""
    known = {remnant.start_ms: Position(remnant.lat_deg, remnant.lon_deg) for remnant in remnants}
    return {end_ms: known.get(end_ms) for end_ms in sorted(cut.end_ms for cut in cuts)}


def between(fixes: Fixes, cuts: Sequence[Cut]) -> list[Fixes]:
    return np.split(fixes, fixes["time_ms"].searchsorted([cut.start_ms for cut in cuts])) if cuts else [fixes]


def add_remnant_visits(visits: list[Visit], remnants: Sequence[Remnant], fixes: Fixes, world: World) -> None:
    """In place. A remnant stands in for its visit, or lengthens what is left of it. Points elsewhere overrule it."""
    for remnant in (remnant for remnant in remnants if not remnant.mode):
        position = Position(remnant.lat_deg, remnant.lon_deg)
        known = visits[overlapping(visits, remnant.start_ms, remnant.end_ms)]
        if not known and _agrees(fixes, remnant, remnant.start_ms, remnant.end_ms):
            lay_over(visits, visit_at(remnant.start_ms, remnant.end_ms, position, remnant.accuracy_m, world))
        if known and is_near(known[0], position) and _agrees(fixes, remnant, remnant.start_ms, known[0].start_ms):
            known[0] = replace(known[0], start_ms=min(known[0].start_ms, remnant.start_ms))
            lay_over(visits, known[0])
        if known and is_near(known[-1], position) and _agrees(fixes, remnant, known[-1].end_ms, remnant.end_ms):
            lay_over(visits, replace(known[-1], end_ms=max(known[-1].end_ms, remnant.end_ms)))


def _agrees(fixes: Fixes, remnant: Remnant, start_ms: int, end_ms: int) -> bool:
    during = fixes[slice(*fixes["time_ms"].searchsorted((start_ms, end_ms)))]
    away_m = distance_m(*positions_deg(during), remnant.lat_deg, remnant.lon_deg)
    return bool((away_m > CENTRE_SHIFT_M + 2 * (remnant.accuracy_m + during["accuracy_m"])).sum() <= STRAY_POINTS)


def trip_ends(cuts: Sequence[Cut], remnants: Sequence[Remnant]) -> dict[int, Remnant]:
    """Where a trip was as a cut began or ended, by that moment."""
    starts_ms, ends_ms = {cut.start_ms for cut in cuts}, {cut.end_ms for cut in cuts}
    of_trips = [remnant for remnant in remnants if remnant.mode]
    return {one.end_ms: one for one in of_trips if one.end_ms in starts_ms} | {
        one.start_ms: one for one in of_trips if one.start_ms in ends_ms
    }


def with_trip_ends(fixes: Fixes, ends: dict[int, Remnant]) -> Fixes:
    if not ends:
        return fixes
    added = np.zeros(len(ends), FIX)
    for fix, (time_ms, end) in zip(added, sorted(ends.items()), strict=True):
        fix["time_ms"], fix["accuracy_m"] = time_ms, end.accuracy_m
        fix["x"], fix["y"], fix["z"] = to_xyz_m(end.lat_deg, end.lon_deg)
    return np.insert(fixes, fixes["time_ms"].searchsorted(added["time_ms"]), added)


def label_cuts(steps: Steps, cuts: Sequence[Cut]) -> None:
    times_ms = steps.track["time_ms"]
    for cut in cuts:
        steps.label[(times_ms[:-1] < cut.end_ms) & (times_ms[1:] > cut.start_ms)] = NO_TRIP


def label_trip_ends(steps: Steps, ends: dict[int, Remnant]) -> None:
    """What is left of a trip may be too little to tell its mode, or to pass for a trip at all."""
    times_ms = steps.track["time_ms"]
    for time_ms, end in ends.items():
        is_own = (times_ms[:-1] < end.end_ms) & (times_ms[1:] > end.start_ms) & ~steps.is_visit
        if time_ms in times_ms and is_own.any():
            step = int(is_own.argmax())
            run = (slice(first, last) for first, last in zip(*steps.trips(), strict=True) if first <= step < last)
            steps.label[next(run, step)] = MODES.index(Mode(end.mode))


def without_deleted_airports(trip: Trip, ends: dict[int, Remnant]) -> Trip:
    """A flight that is cut in mid-air did not land at the airport below."""
    trip = replace(trip, from_airport="") if trip.start_ms in ends else trip
    return replace(trip, to_airport="") if trip.end_ms in ends else trip


def remnants_of(timeline: Timeline, edge_ms: int, *, is_start: bool) -> Iterator[Remnant]:
    """What to keep at one edge of a new cut. Even a visit that stops short of it may be timed by a point within."""
    if is_start:
        for visit in [visit for visit in timeline.visits if visit.start_ms < edge_ms][-1:]:
            yield _of_visit(visit, visit.start_ms, min(visit.end_ms, edge_ms))
    else:
        for visit in [visit for visit in timeline.visits if visit.end_ms > edge_ms][:1]:
            yield _of_visit(visit, max(visit.start_ms, edge_ms), visit.end_ms)
    start_ms = edge_ms - 1 if is_start else edge_ms
    for trip in timeline.trips:
        if trip.start_ms <= start_ms < trip.end_ms:
            yield Remnant(start_ms, start_ms + 1, *_position_at(trip, start_ms, is_start), trip.mode.value)


def _of_visit(visit: Visit, start_ms: int, end_ms: int) -> Remnant:
    return Remnant(start_ms, end_ms, visit.lat_deg, visit.lon_deg, visit.accuracy_m)


def _position_at(trip: Trip, time_ms: int, is_start: bool) -> tuple[float, float, float]:
    """Latitude, longitude and accuracy, taken from the outside point alone where that is near enough in time."""
    step = int(trip.track["time_ms"].searchsorted(time_ms, "right"))
    before, after = trip.track[step - 1 : step + 1].tolist()
    outside, inside = (before, after) if is_start or before[0] == time_ms else (after, before)
    if abs(outside[0] - time_ms) <= SEEN_WITHIN_MS:
        return outside[1:]
    share = (time_ms - outside[0]) / (inside[0] - outside[0])
    lat_deg, lon_deg = to_degrees((1 - share) * to_xyz_m(*outside[1:3]) + share * to_xyz_m(*inside[1:3]))
    return round(float(lat_deg), 7), round(float(lon_deg), 7), outside[3]
