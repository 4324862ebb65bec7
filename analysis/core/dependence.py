"""How corrections bear on one another: which rest on which, and which only repeat one. They alone tell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from analysis.core.corrections import PLACE_EDITS, POINT_EDITS, VISIT_EDITS, Correction, Edit
from analysis.core.geo import distance_m
from analysis.core.items import Position
from analysis.core.timeline.meant import CENTRE_SHIFT_M, given, new_span_of, shares_most, span_of
from analysis.core.timeline.visits import Span, extent, overlapping


def taken_along(parents: Sequence[set[int]], undone: int) -> list[int]:
    """The corrections that go when one is undone, given what `rests_on` says of them all."""
    gone: set[int] = {undone}
    count = 0
    while count < len(gone):  # One pass is not enough, as a copy may rest on a later one.
        count = len(gone)
        for index, own in enumerate(parents):
            if not own.isdisjoint(gone):
                gone.add(index)
    return sorted(gone - {undone})


def rests_on(corrections: Sequence[Correction]) -> list[set[int]]:
    """For each correction, oldest first, the indexes of those that made what it is about.

    A correction that was stored twice is one correction, so each copy rests on the other.
    """
    parents = _visit_parents(corrections)
    newest: dict[Correction, int] = {}
    for index, correction in enumerate(corrections):
        copy = newest.get(asked := _as_asked(correction))
        if copy is not None and is_repeat(correction, corrections[copy], corrections[copy + 1 : index]):
            parents[index].add(copy)
            parents[copy].add(index)
        newest[asked] = index
    return parents


def is_repeat(correction: Correction, earlier: Correction, between: Sequence[Correction]) -> bool:
    """Whether it says the same, and nothing between has had a say in it. A, B and A again are three edits."""
    sees_the_same = correction.seen is None or earlier.seen is None or _is_close(correction.seen, earlier.seen)
    return (
        _as_asked(correction) == _as_asked(earlier)
        and sees_the_same
        and not any(_may_overrule(other, earlier) for other in between)
    )


def _as_asked(one: Correction) -> Correction:
    """Without what the server filled in."""
    text = "" if one.edit == Edit.RETIME_VISIT else one.text
    seen = one.seen if one.edit == Edit.SET_WAY_MODE else None
    return Correction(one.edit, one.start_ms, one.end_ms, one.at, one.to, one.new_start_ms, one.new_end_ms, text, seen)


def _may_overrule(later: Correction, first: Correction) -> bool:
    if first.edit in POINT_EDITS:
        return later.edit in POINT_EDITS and abs(given(later.start_ms) - given(first.start_ms)) < 1000
    if first.edit == Edit.SET_WAY_MODE:
        return later.edit == first.edit
    if first.edit in PLACE_EDITS:
        reshapes = {Edit.MOVE_PLACE, Edit.MERGE_PLACES}
        return later.edit in {first.edit, *reshapes} and any(
            _is_close(one, other) for one in (first.at, first.to) for other in (later.at, later.to) if one and other
        )
    if first.edit in VISIT_EDITS or first.edit == Edit.SET_MODE:
        if later.edit != first.edit and later.edit not in VISIT_EDITS - {Edit.NOTE_VISIT}:
            return False
        one, other = _reach(first), _reach(later)
        return one.start_ms < other.end_ms and other.start_ms < one.end_ms
    roles = {Edit.SET_HOME} if first.edit == Edit.SET_HOME else {Edit.SET_WORK, Edit.NO_WORK}
    return later.edit in roles


def _reach(correction: Correction) -> Span:
    span = span_of(correction)
    return extent([span, new_span_of(correction)]) if correction.edit == Edit.RETIME_VISIT else span


def _is_close(one: Position, other: Position) -> bool:
    return bool(distance_m(*one, *other) <= CENTRE_SHIFT_M)


@dataclass(frozen=True, slots=True)
class _Made:
    """A visit that is as it is because of a correction."""

    start_ms: int
    end_ms: int
    at: Position | None
    maker: int


def _visit_parents(corrections: Sequence[Correction]) -> list[set[int]]:
    """Replay the corrections of visits over an empty timeline, and see on whose work each one lands."""
    parents: list[set[int]] = [set() for _ in corrections]
    made: list[_Made] = []
    for index, correction in enumerate(corrections):
        if correction.edit not in VISIT_EDITS:
            continue
        span = span_of(correction)
        meant = [] if correction.edit == Edit.ADD_VISIT else _meant(made, correction)
        parents[index] = {maker for one in meant for maker in _needed(correction, one.maker, corrections, parents)}
        match correction.edit:
            case Edit.ADD_VISIT | Edit.MERGE_VISITS:
                _replace(made, span, _Made(*span, correction.at, index))
            case Edit.MOVE_VISIT:
                _replace(made, span, _Made(*span, correction.to, index))
            case Edit.DELETE_VISIT:
                _replace(made, span)
            case Edit.RETIME_VISIT:
                _replace(made, span)
                _replace(made, new := new_span_of(correction), _Made(*new, correction.at, index))
            case Edit.SPLIT_VISIT:
                # Of a visit that the points made, only the moments beside the cut are known.
                cut_ms = span.start_ms
                whole = meant[0] if meant else _Made(cut_ms - 1, cut_ms + 1, None, index)
                halves = replace(whole, end_ms=cut_ms, maker=index), replace(whole, start_ms=cut_ms, maker=index)
                _replace(made, Span(whole.start_ms, whole.end_ms), *halves)
    return parents


def _meant(made: list[_Made], correction: Correction) -> list[_Made]:
    span = span_of(correction)
    seen = None if correction.edit == Edit.MERGE_VISITS else correction.seen
    return [
        one
        for one in made[overlapping(made, *span)]
        if shares_most(one, span) and (seen is None or one.at is None or _is_close(one.at, seen))
    ]


def _needed(correction: Correction, maker: int, corrections: Sequence[Correction], parents: list[set[int]]) -> set[int]:
    """A note or a split needs no change of times, if it would find the visit at its old times too."""
    while (
        correction.edit in (Edit.NOTE_VISIT, Edit.SPLIT_VISIT)
        and corrections[maker].edit == Edit.RETIME_VISIT
        and _finds(correction, span_of(corrections[maker]))
        and len(parents[maker]) <= 1
    ):
        if not parents[maker]:
            return set()
        (maker,) = parents[maker]
    return {maker}


def _finds(correction: Correction, visit: Span) -> bool:
    span = span_of(correction)
    return visit.start_ms < span.end_ms and span.start_ms < visit.end_ms and shares_most(visit, span)


def _replace(made: list[_Made], span: Span, *new: _Made) -> None:
    touched = overlapping(made, *span)
    before = [replace(one, end_ms=span.start_ms) for one in made[touched] if one.start_ms < span.start_ms]
    after = [replace(one, start_ms=span.end_ms) for one in made[touched] if one.end_ms > span.end_ms]
    made[touched] = [*before, *new, *after]
