"""Lay a person's corrections over what was computed. `meant` says which items each one is about."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.core.corrections import Correction, Edit
from analysis.core.geo import distance_m
from analysis.core.items import REPORTED, Mode, Position, Reason, Trip, Visit
from analysis.core.places.items import ONE_PLACE_WITHIN_M
from analysis.core.timeline.meant import (
    REFINED_M,
    SHIFT_MS,
    away_m,
    given,
    goes_far,
    is_near,
    meant_part,
    meant_visits,
    new_span_of,
    shares_most,
    span_of,
)
from analysis.core.timeline.reported import TOP_SPEEDS_MPS
from analysis.core.timeline.steps import MODES, Steps
from analysis.core.timeline.visits import (
    Span,
    clear,
    duration_ms,
    extent,
    lay_over,
    overlapping,
    shared_ms,
    visit_at,
)
from analysis.core.ways import Way
from analysis.core.world import World
from ingest.columns import Points

SAME_POINT_M = 1.0
PINNED_ACCURACY_M = 10.0  # Of a position that the person chose on the map.
POINT_REASONS = {Edit.REJECT_POINT: Reason.BY_OWNER, Edit.RESTORE_POINT: Reason.KEPT}


def edit_points(points: Points, reasons: NDArray[np.uint8], corrections: Iterable[Correction]) -> None:
    """Reject and restore points, in place. A copy of the point that lost its milliseconds goes the same way."""
    for correction in corrections:
        if correction.edit in POINT_REASONS:
            second_ms = given(correction.start_ms) // 1000 * 1000
            rows = np.arange(*np.searchsorted(points.time_ms, [second_ms, second_ms + 1000]))
            apart_m = distance_m(points.lat_deg[rows], points.lon_deg[rows], *given(correction.at))
            reasons[rows[apart_m <= SAME_POINT_M]] = POINT_REASONS[correction.edit]


def edit_visits(visits: list[Visit], corrections: Iterable[Correction], world: World) -> list[Visit]:
    """Apply the corrections to visits, in place. Trips are cut afterwards, around the result.

    Returns the time at rest that deletions left without a visit. It is a gap, and no trip may take it.
    """
    measured = list(visits)
    unlisted: list[Visit] = []
    for correction in corrections:
        apply = _VISIT_EDITS.get(correction.edit)
        for span in (apply and apply(visits, correction, world)) or ():
            for visit in measured[overlapping(measured, *span)]:
                lay_over(unlisted, replace(visit, **_shared(visit, span)._asdict()))
    for visit in visits if unlisted else ():
        clear(unlisted, visit.start_ms, visit.end_ms)
    return unlisted


def edit_modes(steps: Steps, corrections: Sequence[Correction]) -> set[int]:
    """Relabel the trips whose mode the person set, and return their start times. One trip's own outranks its way's."""
    corrected: set[int] = set()
    for correction in corrections:
        if correction.edit == Edit.SET_WAY_MODE:
            corrected.update(_edit_way(steps, Way.named_by(correction), Mode(correction.text)))
    mode_edits = [correction for correction in corrections if correction.edit == Edit.SET_MODE]
    if not mode_edits:
        return corrected
    firsts, lasts = steps.trips()
    times_ms = steps.track["time_ms"]
    starts_ms, ends_ms, middles_ms = times_ms[firsts], times_ms[lasts], (times_ms[:-1] + times_ms[1:]) // 2
    for correction in mode_edits:
        span = span_of(correction)
        for trip in range(np.searchsorted(ends_ms, span.start_ms, "right"), np.searchsorted(starts_ms, span.end_ms)):
            times = Span(starts_ms[trip], ends_ms[trip])
            if shares_most(times, span) and _passes(steps, firsts[trip], lasts[trip], correction.seen):
                first, last = middles_ms.searchsorted(meant_part(times, correction))
                if first < last:
                    steps.label[first:last] = MODES.index(Mode(correction.text))
                    corrected.add(int(times_ms[first]))
    return corrected


def _edit_way(steps: Steps, way: Way, mode: Mode) -> list[int]:
    """The way may have been taken for several trips in a row. Of those with no stop between, the best fit is meant."""
    firsts, lasts = steps.trips()
    stretch = np.cumsum(firsts != np.roll(lasts, 1))
    may_end = np.flatnonzero(way.is_at_an_end(steps.track[lasts]))
    best: dict[int, tuple[float, int, int]] = {}
    for trip in np.flatnonzero(way.is_at_an_end(steps.track[firsts])):
        ends = may_end[may_end.searchsorted(trip) : stretch[may_end].searchsorted(stretch[trip], "right")]
        for first, last in product([firsts[trip]], lasts[ends]):
            fit = way.off_m(steps.track[first : last + 1]), first, last
            is_possible = (
                steps.metres[first:last].sum() <= TOP_SPEEDS_MPS.get(mode, np.inf) * steps.seconds[first:last].sum()
            )
            if is_possible and fit < best.get(stretch[trip], (np.inf,)):
                best[stretch[trip]] = fit
    for _, first, last in best.values():
        steps.label[first:last] = MODES.index(mode)
    return [int(steps.track["time_ms"][first]) for _, first, _ in best.values()]


def _passes(steps: Steps, first: int, last: int, seen: Position | None) -> bool:
    track = steps.track[first : last + 1]
    within_m = REFINED_M + steps.metres[first:last].max()
    return seen is None or bool(distance_m(track["lat_deg"], track["lon_deg"], *seen).min() <= within_m)


def mark_corrected(trips: Sequence[Trip], corrected_ms: set[int]) -> list[Trip]:
    """Mark the trips that hold any of these moments. A corrected trip joins a neighbour of the same mode."""
    marked = list(trips)
    starts_ms = [trip.start_ms for trip in trips] if corrected_ms else []
    for time_ms in corrected_ms:
        index = bisect_right(starts_ms, time_ms) - 1
        if index >= 0 and time_ms < trips[index].end_ms:
            marked[index] = replace(trips[index], corrected=True)
    return marked


def _add(visits: list[Visit], correction: Correction, world: World) -> None:
    lay_over(visits, _pinned(span_of(correction), given(correction.at), world))


def _delete(visits: list[Visit], correction: Correction, _: World) -> list[Span]:
    """Returns the time that was cleared. What has been added to a visit since is not deleted with it."""
    span, cleared = span_of(correction), []
    for visit in meant_visits(visits, correction):
        part = meant_part(visit, correction)
        if correction.seen is None and 2 * shared_ms(visit, *span) < duration_ms(visit):
            part = _shared(visit, span)
        cleared.append(Span(part.start_ms, min(part.end_ms, span.end_ms)) if correction.under_way else part)
        clear(visits, *cleared[-1])
    return cleared


def _split(visits: list[Visit], correction: Correction, _: World) -> None:
    cut_ms = given(correction.start_ms)
    for visit in meant_visits(visits, correction):
        halves = replace(visit, end_ms=cut_ms, corrected=True), replace(visit, start_ms=cut_ms, corrected=True)
        visits[overlapping(visits, cut_ms, cut_ms)] = halves


def _merge(visits: list[Visit], correction: Correction, world: World) -> None:
    span = span_of(correction)
    parts = [visit for visit in visits[overlapping(visits, *span)] if shares_most(visit, span)]
    if correction.seen is None or meant_visits(visits, correction):
        whole = extent([span, *(meant_part(part, correction) for part in parts)])
        lay_over(visits, _joined(whole, parts, correction, world))


def _retime(visits: list[Visit], correction: Correction, world: World) -> list[Span]:
    """An end that the person left alone still follows the points, and points that came later still show.

    Returns the time that was cleared, if the visit has left it altogether.
    """
    old, new, cleared = span_of(correction), new_span_of(correction), []
    parts = meant_visits(visits, correction)
    if parts:
        start_ms, end_ms = extent(parts)
        vacated = extent([meant_part(part, correction) for part in parts])
        if correction.under_way or end_ms > old.end_ms + SHIFT_MS:
            vacated = Span(vacated.start_ms, min(end_ms, old.end_ms))
        clear(visits, *vacated)
        cleared = [] if shared_ms(new, *old) else [vacated]
        goes_on = correction.under_way and new.start_ms < old.end_ms < new.end_ms < end_ms
        followed = Span(
            start_ms if new.start_ms == old.start_ms else new.start_ms,
            end_ms if new.end_ms == old.end_ms or goes_on else new.end_ms,
        )
        new = followed if duration_ms(followed) > 0 else new
    if goes_far(correction):
        lay_over(visits, replace(_pinned(new, given(correction.at), world), note=correction.text))
    elif parts or correction.seen is None:
        lay_over(visits, _joined(new, parts, correction, world))
    return cleared


def _move(visits: list[Visit], correction: Correction, world: World) -> None:
    for visit in meant_visits(visits, correction):
        lay_over(visits, replace(_pinned(meant_part(visit, correction), given(correction.to), world), note=visit.note))


def _note(visits: list[Visit], correction: Correction, _: World) -> None:
    if meant := meant_visits(visits, correction):
        visit = max(meant, key=lambda visit: shared_ms(visit, *span_of(correction)))
        lay_over(visits, replace(visit, note=correction.text))


def _joined(span: Span, parts: Sequence[Visit], correction: Correction, world: World) -> Visit:
    """One visit in place of some, with all that was written about them.

    It is the part at `at` with other times, and so stays in its place. Only if none lies there is it pinned.
    """
    at = given(correction.at)
    kept = min(parts, key=lambda part: away_m(part, at), default=None)
    if kept and (correction.seen == at or is_near(kept, at)):
        beside = [part for part in parts if away_m(part, Position(kept.lat_deg, kept.lon_deg)) <= ONE_PLACE_WITHIN_M]
        measured_ms = sum(part.measured_ms or duration_ms(part) for part in beside)
        visit = replace(kept, **span._asdict(), corrected=True, measured_ms=measured_ms)
        named = beside
    else:
        visit, named = _pinned(span, at, world), list(parts)
    told: dict[str, Any] = {
        field: next(filter(None, (getattr(part, field) for part in (visit, *named))), "") for field in REPORTED
    }
    return replace(visit, **told, note="\n".join(dict.fromkeys(part.note for part in parts if part.note)))


def _pinned(span: Span, at: Position, world: World) -> Visit:
    return replace(visit_at(*span, at, PINNED_ACCURACY_M, world), corrected=True, pinned=True)


def _shared(visit: Visit, span: Span) -> Span:
    return Span(max(visit.start_ms, span.start_ms), min(visit.end_ms, span.end_ms))


_VISIT_EDITS: dict[Edit, Callable[[list[Visit], Correction, World], list[Span] | None]] = {
    Edit.ADD_VISIT: _add,
    Edit.DELETE_VISIT: _delete,
    Edit.SPLIT_VISIT: _split,
    Edit.MERGE_VISITS: _merge,
    Edit.RETIME_VISIT: _retime,
    Edit.MOVE_VISIT: _move,
    Edit.NOTE_VISIT: _note,
}
