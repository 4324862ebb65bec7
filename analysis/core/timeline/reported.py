"""Google's own visits and trips as evidence.

Where the phone left real fixes, they decide, and a report only adds a name, a label or a mode. So
importing Google's summary of days that are already there changes little. Elsewhere the report stands.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import distance_m
from analysis.core.items import REPORTED, Mode, Position, Stay, Visit
from analysis.core.timeline.fixes import VAGUE_M, Fixes
from analysis.core.timeline.speed_filter import TOP_SPEED_MPS
from analysis.core.timeline.stays import LONG_STAY_MS
from analysis.core.timeline.steps import FLIGHT, MODES, NO_TRIP, UNKNOWN, Steps
from analysis.core.timeline.visits import (
    SLIVER_MS,
    Span,
    Timed,
    duration_ms,
    extent,
    lay_over,
    overlapping,
    shared_ms,
    visit_at,
    visits_of,
)
from analysis.core.world import World
from base.times import MINUTE_MS
from ingest.reports import ReportedTrip, ReportedVisit

ENOUGH_FIXES = 3
REPORTED_ACCURACY_M = 25.0
SAME_PLACE_M = 300.0  # Google gives a park's or a shopping centre's middle, wherever in it one was.
FILLED_SHARE = 0.8
SLACK_S = 120  # How far off Google's times may be.
LEFTOVER_MS = 5 * MINUTE_MS

# A mode that was reported, or set for a whole way, is not believed above this average speed.
TOP_SPEEDS_MPS = {Mode.WALK: 4.0, Mode.RUN: 8.0, Mode.CYCLE: 20.0, Mode.BOAT: 30.0, Mode.DRIVE: 70.0, Mode.RAIL: 120.0}


class Witnesses:
    """The times of the accurate, real fixes."""

    def __init__(self, fixes: Fixes) -> None:
        self._times_ms = fixes["time_ms"][fixes["is_measured"] & (fixes["accuracy_m"] <= VAGUE_M)]

    def saw(self, span: Timed) -> bool:
        first, stop = self._times_ms.searchsorted((span.start_ms, span.end_ms + 1))
        return bool(stop - first >= ENOUGH_FIXES)


def weigh_visits(
    stays: Sequence[Stay],
    reported: Sequence[ReportedVisit],
    reported_trips: Sequence[ReportedTrip],
    witnesses: Witnesses,
    world: World,
) -> list[Visit]:
    """Our stays where fixes back them or nothing is reported, and the reported ones elsewhere."""
    covered = _union([*reported, *reported_trips])
    standing = [stay for stay in stays if stay.witnessed or 2 * _covered_ms(covered, stay) < duration_ms(stay)]
    weighed = visits_of(standing, world)
    for report in sorted(reported):
        if duration_ms(report) >= SLIVER_MS:
            _add_report(weighed, report, _is_witnessed(report, stays, witnesses), world)
    return weighed


def _is_witnessed(report: ReportedVisit, stays: Sequence[Stay], witnesses: Witnesses) -> bool:
    """Of anything long, only some of the points are at hand. There the stays answer for them."""
    touched = [stay for stay in stays[overlapping(stays, report.start_ms, report.end_ms)] if stay.witnessed]
    if duration_ms(report) > LONG_STAY_MS:
        return bool(touched)
    return witnesses.saw(report) or any(duration_ms(stay) > LONG_STAY_MS for stay in touched)


def _add_report(visits: list[Visit], report: ReportedVisit, is_witnessed: bool, world: World) -> None:
    touched = overlapping(visits, report.start_ms, report.end_ms)
    same = [index for index in range(touched.start, touched.stop) if _is_same_place(visits[index], report)]
    for index in same:
        visit = visits[index]
        if 2 * shared_ms(visit, report.start_ms, report.end_ms) >= min(duration_ms(visit), duration_ms(report)):
            visits[index] = _told(visit, report)
    taken_ms = sum(shared_ms(visit, report.start_ms, report.end_ms) for visit in visits[touched])
    if 2 * taken_ms >= duration_ms(report) or (is_witnessed and not same):
        return
    start_ms, end_ms = extent([report, *(visits[index] for index in same)])
    visit = visit_at(start_ms, end_ms, Position(report.lat_deg, report.lon_deg), REPORTED_ACCURACY_M, world)
    lay_over(visits, _told(visit, report))


def _told(visit: Visit, report: ReportedVisit) -> Visit:
    """An earlier report's word stands."""
    return replace(visit, **{own: getattr(visit, own) or getattr(report, its) for own, its in REPORTED.items()})


def _is_same_place(visit: Visit, report: ReportedVisit) -> bool:
    away_m = distance_m(visit.lat_deg, visit.lon_deg, report.lat_deg, report.lon_deg)
    return bool(away_m <= SAME_PLACE_M + visit.accuracy_m)


def _union(spans: Sequence[Timed]) -> NDArray[np.int64]:
    """The starts and the ends, shape (2, n), of the time that any of the spans covers."""
    starts_ms, ends_ms = np.array(sorted((span.start_ms, span.end_ms) for span in spans)).T
    ends_ms = np.maximum.accumulate(ends_ms)
    opens = np.r_[True, starts_ms[1:] > ends_ms[:-1]]
    return np.stack([starts_ms[opens], ends_ms[np.roll(opens, -1)]])


def _covered_ms(union: NDArray[np.int64], span: Timed) -> int:
    starts_ms, ends_ms = union[:, union[1].searchsorted(span.start_ms) : union[0].searchsorted(span.end_ms)]
    return int((np.minimum(ends_ms, span.end_ms) - np.maximum(starts_ms, span.start_ms)).sum())


def label_reported_modes(steps: Steps, reported: Sequence[ReportedTrip]) -> None:
    """Give each step the mode reported for its middle. Google also had the phone's motion sensors."""
    times_ms = steps.track["time_ms"]
    middles_ms = (times_ms[:-1] + times_ms[1:]) // 2
    is_reported = np.zeros(len(middles_ms), bool)
    for report in sorted(reported):
        span = slice(*middles_ms.searchsorted((report.start_ms, report.end_ms)))
        is_open = ~steps.is_visit[span] & (steps.label[span] != FLIGHT) & (steps.seconds[span] > 0)
        is_open &= steps.seconds[span] * 1000 <= 2 * duration_ms(report) + LEFTOVER_MS
        label = MODES.index(Mode(report.mode))
        if label == UNKNOWN:
            is_open &= steps.label[span] == NO_TRIP
        top_mps = TOP_SPEEDS_MPS.get(MODES[label], np.inf)
        if is_open.any() and steps.metres[span][is_open].sum() <= top_mps * (
            steps.seconds[span][is_open].sum() + SLACK_S
        ):
            steps.label[span][is_open] = label
            is_reported[span] |= is_open
    _join_leftovers(steps, is_reported)


def _join_leftovers(steps: Steps, is_reported: NDArray[np.bool_]) -> None:
    """Our times and Google's differ a little. The minutes left over beside a reported trip are part of it."""
    times_ms = steps.track["time_ms"]
    for first, last in zip(*steps.trips(), strict=True):
        if times_ms[last] - times_ms[first] <= LEFTOVER_MS and not is_reported[first:last].any():
            beside = [step for step in (first - 1, last) if 0 <= step < len(is_reported) and is_reported[step]]
            if beside:
                steps.label[first:last] = steps.label[beside[0]]


def use_reported_lengths(
    steps: Steps, lengths_m: NDArray[np.float64], reported: Sequence[ReportedTrip], witnesses: Witnesses
) -> None:
    """Google measured along the roads. Its figure replaces ours, in place, for each trip that few fixes saw."""
    reported = sorted(report for report in reported if report.distance_m > 0)
    starts_ms = np.array([report.start_ms for report in reported], np.int64)
    starts, ends = (steps.track[points] for points in steps.trips())
    straight_m = distance_m(starts["lat_deg"], starts["lon_deg"], ends["lat_deg"], ends["lon_deg"])
    for trip, span in enumerate(map(Span, starts["time_ms"].tolist(), ends["time_ms"].tolist())):
        if not witnesses.saw(span):
            first, stop = starts_ms.searchsorted((span.start_ms - LEFTOVER_MS, span.end_ms))
            reported_m = _reported_length_m(span, reported[first:stop])
            if straight_m[trip] / 2 < reported_m <= TOP_SPEED_MPS * duration_ms(span) / 1000:
                lengths_m[trip] = reported_m


def _reported_length_m(span: Timed, reports: Sequence[ReportedTrip]) -> float:
    """The sum of the reports that fill a span, or 0 if they do not. A second copy of one finds its time taken."""
    total_m, covered_ms, free_ms = 0.0, 0, span.start_ms
    for report in reports:
        inside_ms = shared_ms(report, free_ms, span.end_ms)
        if 2 * inside_ms > duration_ms(report):
            total_m, covered_ms, free_ms = total_m + report.distance_m, covered_ms + inside_ms, report.end_ms
    return total_m if covered_ms >= FILLED_SHARE * duration_ms(span) else 0.0
