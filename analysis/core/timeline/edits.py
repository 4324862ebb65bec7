"""Lay a person's corrections over what was computed.

A correction names a span of time, not a visit, and the computed boundaries shift as more points
arrive. So it applies to whatever shares most of its time, or most of whose time it shares.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from analysis.core.corrections import Correction, Edit
from analysis.core.geo import distance_m
from analysis.core.items import Mode, Position, Reason, Trip, Visit
from analysis.core.timeline.steps import MODES, Steps
from analysis.core.timeline.visits import (
    Interval,
    clear,
    duration_ms,
    extent,
    lay_over,
    overlapping,
    shared_ms,
    visit_at,
)
from analysis.core.world import World
from ingest.columns import Points

SAME_POINT_M = 1.0
PINNED_ACCURACY_M = 10.0  # Of a position that the person chose on the map.
POINT_REASONS = {Edit.REJECT_POINT: Reason.BY_OWNER, Edit.RESTORE_POINT: Reason.KEPT}


def edit_points(points: Points, reasons: NDArray[np.uint8], corrections: Iterable[Correction]) -> None:
    """Reject and restore points, in place. A copy of the point that lost its milliseconds goes the same way."""
    for correction in corrections:
        if correction.edit in POINT_REASONS:
            second_ms = _given(correction.start_ms) // 1000 * 1000
            rows = np.arange(*np.searchsorted(points.time_ms, [second_ms, second_ms + 1000]))
            away_m = distance_m(points.lat_deg[rows], points.lon_deg[rows], *_given(correction.at))
            reasons[rows[away_m <= SAME_POINT_M]] = POINT_REASONS[correction.edit]


def edit_visits(visits: list[Visit], corrections: Iterable[Correction], world: World) -> None:
    """Apply the corrections to visits, in place. Trips are cut afterwards, around the result."""
    for correction in corrections:
        if apply := _VISIT_EDITS.get(correction.edit):
            apply(visits, correction, world)


def edit_modes(steps: Steps, corrections: Iterable[Correction]) -> set[int]:
    """Relabel the trips whose mode the person set, and return their start times."""
    corrected: set[int] = set()
    mode_edits = [correction for correction in corrections if correction.edit == Edit.SET_MODE]
    if not mode_edits:
        return corrected
    firsts, lasts = steps.trips()
    starts_ms, ends_ms = steps.track["time_ms"][firsts], steps.track["time_ms"][lasts]
    for correction in mode_edits:
        span = _span(correction)
        near = range(np.searchsorted(ends_ms, span.start_ms, "right"), np.searchsorted(starts_ms, span.end_ms))
        for trip in near:
            if _is_meant(Interval(starts_ms[trip], ends_ms[trip]), span):
                steps.label[firsts[trip] : lasts[trip]] = MODES.index(Mode(correction.text))
                corrected.add(int(starts_ms[trip]))
    return corrected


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
    lay_over(visits, _pinned(_span(correction), _given(correction.at), world))


def _delete(visits: list[Visit], correction: Correction, _: World) -> None:
    """Of a visit that has since grown to more than twice the span, only the span goes."""
    span = _span(correction)
    touched = overlapping(visits, *span)
    visits[touched] = [visit for visit in visits[touched] if 2 * shared_ms(visit, *span) < duration_ms(visit)]
    if any(_is_meant(visit, span) for visit in visits[overlapping(visits, *span)]):
        clear(visits, *span)


def _split(visits: list[Visit], correction: Correction, _: World) -> None:
    cut_ms = _given(correction.start_ms)
    touched = overlapping(visits, cut_ms, cut_ms)
    visits[touched] = [
        half
        for visit in visits[touched]
        for half in (replace(visit, end_ms=cut_ms, corrected=True), replace(visit, start_ms=cut_ms, corrected=True))
    ]


def _merge(visits: list[Visit], correction: Correction, world: World) -> None:
    span = _span(correction)
    parts = [visits[index] for index in _meant(visits, span)]
    lay_over(visits, _pinned(extent([span, *parts]), _given(correction.at), world, parts))


def _retime(visits: list[Visit], correction: Correction, world: World) -> None:
    """An end that the person left alone still follows the points, so a visit under way goes on growing."""
    old, new = _span(correction), Interval(_given(correction.new_start_ms), _given(correction.new_end_ms))
    meant = _meant(visits, old)
    parts = [visits[index] for index in meant]
    if parts:
        start_ms = parts[0].start_ms if new.start_ms == old.start_ms else new.start_ms
        end_ms = parts[-1].end_ms if new.end_ms == old.end_ms else new.end_ms
        new = Interval(start_ms, end_ms) if start_ms < end_ms else new
        del visits[meant[0] : meant[-1] + 1]
    lay_over(visits, _pinned(new, _given(correction.at), world, parts))


def _move(visits: list[Visit], correction: Correction, world: World) -> None:
    for index in _meant(visits, _span(correction)):
        visit = visits[index]
        moved = _pinned(Interval(visit.start_ms, visit.end_ms), _given(correction.to), world)
        visits[index] = replace(moved, note=visit.note)


def _note(visits: list[Visit], correction: Correction, _: World) -> None:
    span = _span(correction)
    if meant := _meant(visits, span):
        index = max(meant, key=lambda index: shared_ms(visits[index], *span))
        visits[index] = replace(visits[index], note=correction.text)


def _pinned(span: Interval, at: Position, world: World, parts: Sequence[Visit] = ()) -> Visit:
    """A visit where and when the person says, which keeps what was written about the visits it replaces."""
    return replace(
        visit_at(*span, at, PINNED_ACCURACY_M, world),
        reported_name=next((part.reported_name for part in parts if part.reported_name), ""),
        reported_label=next((part.reported_label for part in parts if part.reported_label), ""),
        note="\n".join(dict.fromkeys(part.note for part in parts if part.note)),
        corrected=True,
    )


def _meant(visits: list[Visit], span: Interval) -> list[int]:
    touched = overlapping(visits, *span)
    return [index for index in range(touched.start, touched.stop) if _is_meant(visits[index], span)]


def _is_meant(item: Visit | Interval, span: Interval) -> bool:
    return 2 * shared_ms(item, *span) >= min(duration_ms(item), duration_ms(span))


def _span(correction: Correction) -> Interval:
    return Interval(_given(correction.start_ms), _given(correction.end_ms))


def _given[T](value: T | None) -> T:
    if value is None:
        raise ValueError("A correction lacks a field that its edit needs.")
    return value


_VISIT_EDITS: dict[Edit, Callable[[list[Visit], Correction, World], None]] = {
    Edit.ADD_VISIT: _add,
    Edit.DELETE_VISIT: _delete,
    Edit.SPLIT_VISIT: _split,
    Edit.MERGE_VISITS: _merge,
    Edit.RETIME_VISIT: _retime,
    Edit.MOVE_VISIT: _move,
    Edit.NOTE_VISIT: _note,
}
