"""A person's edits, anchored to times and positions so that they outlive every computed row."""

from dataclasses import dataclass
from enum import StrEnum

from analysis.core.items import Position


class Edit(StrEnum):
    """Each kind of edit, with the fields of a Correction that it uses."""

    ADD_VISIT = "add_visit"  # start, end, at
    DELETE_VISIT = "delete_visit"  # start, end
    SPLIT_VISIT = "split_visit"  # start: the moment of the cut
    MERGE_VISITS = "merge_visits"  # start, end, at: the whole span becomes one visit
    RETIME_VISIT = "retime_visit"  # start, end, at, new_start, new_end; text: its note, if it goes far
    MOVE_VISIT = "move_visit"  # start, end, to
    NOTE_VISIT = "note_visit"  # start, end, text
    SET_MODE = "set_mode"  # start, end, text: a Mode
    SET_WAY_MODE = "set_way_mode"  # at, seen, to: a way's start, middle and end; text: the Mode of all trips along it
    REJECT_POINT = "reject_point"  # start, at
    RESTORE_POINT = "restore_point"  # start, at

    RENAME_PLACE = "rename_place"  # at, text
    CATEGORISE_PLACE = "categorise_place"  # at, text
    MOVE_PLACE = "move_place"  # at, to
    MERGE_PLACES = "merge_places"  # at, to: the place at `at` joins the place at `to`
    HIDE_PLACE = "hide_place"  # at

    SET_HOME = "set_home"  # at; start and end if only for a period
    SET_WORK = "set_work"  # the same
    NO_WORK = "no_work"  # start and end if only for a period


LABEL_EDITS = frozenset({Edit.RENAME_PLACE, Edit.CATEGORISE_PLACE, Edit.HIDE_PLACE})  # These move no visit.
PLACE_EDITS = LABEL_EDITS | {Edit.MOVE_PLACE, Edit.MERGE_PLACES}
PERIOD_EDITS = frozenset({Edit.SET_HOME, Edit.SET_WORK, Edit.NO_WORK})
TIMELINE_EDITS = frozenset(Edit) - PLACE_EDITS - PERIOD_EDITS - {Edit.SET_WAY_MODE}  # Each is about some time.
POINT_EDITS = frozenset({Edit.REJECT_POINT, Edit.RESTORE_POINT})
VISIT_EDITS = TIMELINE_EDITS - POINT_EDITS - {Edit.SET_MODE}
ITEM_EDITS = TIMELINE_EDITS - POINT_EDITS - {Edit.ADD_VISIT}  # Of a visit or trip that is already there.


@dataclass(frozen=True, slots=True)
class Correction:
    """Corrections apply oldest first, so the newest wins."""

    edit: Edit
    start_ms: int | None = None
    end_ms: int | None = None
    at: Position | None = None
    to: Position | None = None
    new_start_ms: int | None = None
    new_end_ms: int | None = None
    text: str = ""
    seen: Position | None = None  # Where the visit or trip was that the person looked at. Without it, time decides.
    under_way: bool = False  # Nothing had come after it yet, so it may have grown since.
    at_within_m: float | None = None  # For an edit of a place, how far from `at` and `to` their places may lie.
    to_within_m: float | None = None
