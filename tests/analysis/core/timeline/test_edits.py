from dataclasses import replace

import pytest

from analysis.core.corrections import Correction, Edit
from analysis.core.items import Position, Reason
from tests.analysis.core.grid import DRIVE, Track, at, errand, grid, minutes, modes, off_m, timeline_of, total_m

# Not quite the computed 66 to 126, as if more points had arrived since the edit.
SHOP = {"start_ms": at(64), "end_ms": at(129)}


def edited(*corrections, track=None):
    return timeline_of(track or errand(), corrections=corrections)


def test_an_added_visit_cuts_the_trip_in_two():
    timeline = edited(Correction(Edit.ADD_VISIT, at(62), at(64), grid(2700)))
    assert (minutes(timeline.visits[1]), timeline.visits[1].corrected) == ((62, 64), True)
    assert (timeline.trips[0].end_ms, timeline.trips[1].start_ms) == (at(62), at(64))


def test_an_added_visit_cuts_a_visit_in_two():
    timeline = edited(Correction(Edit.ADD_VISIT, at(20), at(30), grid(100)))
    assert [minutes(visit) for visit in timeline.visits[:2]] == [(0, 20), (20, 30)]
    assert timeline.visits[2].start_ms == at(30)


def test_a_visit_can_be_added_where_there_are_no_points():
    timeline = edited(Correction(Edit.ADD_VISIT, at(5000), at(5060), (38.72, -9.14)))
    assert (timeline.visits[-1].town, timeline.visits[-1].zone, len(timeline.trips)) == ("Lisbon", "Europe/Lisbon", 2)


def test_a_deleted_visit_goes_whole_and_its_noise_adds_no_distance():
    timeline = edited(Correction(Edit.DELETE_VISIT, at(68), at(124)), track=errand(seed=1))
    assert len(timeline.visits) == 2
    assert total_m(timeline) == pytest.approx(total_m(timeline_of(errand(seed=1))), rel=0.05)


def test_deleting_leaves_the_neighbours_that_the_span_only_touches():
    before, after = edited().visits, edited(Correction(Edit.DELETE_VISIT, at(55), at(135))).visits
    assert after == [before[0], before[2]]


def test_of_a_visit_that_has_grown_since_only_the_deleted_span_goes():
    (rest,) = edited(Correction(Edit.DELETE_VISIT, at(0), at(15)), track=Track().stay(600)).visits
    assert rest.start_ms == at(15)


@pytest.mark.parametrize(
    "correction",
    [
        Correction(Edit.MOVE_VISIT, **SHOP, to=grid(5400, 3000)),
        Correction(Edit.RETIME_VISIT, **SHOP, at=grid(5400), new_start_ms=at(62), new_end_ms=at(130)),
    ],
)
def test_a_way_that_a_correction_implies_but_no_point_saw_is_a_gap(correction):
    timeline = edited(correction)
    assert modes(timeline) == ["drive", "drive"]
    assert all(trip.distance_m <= 1.1 * DRIVE * (trip.end_ms - trip.start_ms) / 1000 for trip in timeline.trips)
    assert timeline.trips[0].end_ms < timeline.visits[1].start_ms


def test_a_split_gives_two_visits_and_no_trip_between():
    timeline = edited(Correction(Edit.SPLIT_VISIT, at(90)))
    assert (timeline.visits[1].end_ms, timeline.visits[2].start_ms, len(timeline.trips)) == (at(90), at(90), 2)


def test_a_split_that_hits_no_visit_does_nothing():
    assert edited(Correction(Edit.SPLIT_VISIT, at(63))).visits == edited().visits


def test_a_merge_swallows_the_trip_and_keeps_the_notes():
    note = Correction(Edit.NOTE_VISIT, **SHOP, text="Bread")
    timeline = edited(note, Correction(Edit.MERGE_VISITS, at(2), at(124), grid(0)))
    assert minutes(timeline.visits[0]) == pytest.approx((0, 126), abs=1)
    assert (len(timeline.visits), len(timeline.trips), timeline.visits[0].note) == (2, 1, "Bread")


def test_retiming_moves_the_trips_with_the_visit():
    timeline = edited(Correction(Edit.RETIME_VISIT, **SHOP, at=grid(5400), new_start_ms=at(70), new_end_ms=at(120)))
    assert minutes(timeline.visits[1]) == (70, 120)
    assert (timeline.trips[0].end_ms, timeline.trips[1].start_ms) == (at(70), at(120))


def test_a_visit_that_is_retimed_to_another_time_altogether_leaves_a_gap_as_a_deleted_one_does():
    retime = Correction(Edit.RETIME_VISIT, **SHOP, at=grid(5400), new_start_ms=at(5000), new_end_ms=at(5060))
    track = errand(seed=1, every_s=120)
    assert list(map(minutes, edited(retime, track=track).trips)) == list(map(minutes, edited(track=track).trips))


def test_a_visit_under_way_goes_on_growing_after_its_start_is_retimed():
    retime = Correction(Edit.RETIME_VISIT, at(0), at(30), grid(0), new_start_ms=at(-20), new_end_ms=at(30))
    (visit,) = edited(retime, track=Track().stay(300)).visits
    assert minutes(visit) == (-20, 299.5)


def test_a_moved_visit_keeps_its_times_and_note_and_its_trips_follow():
    note, move = (
        Correction(Edit.NOTE_VISIT, **SHOP, text="Bread"),
        Correction(Edit.MOVE_VISIT, **SHOP, to=grid(5400, 200)),
    )
    timeline = edited(note, move)
    shop = timeline.visits[1]
    assert (minutes(shop), shop.note) == (minutes(edited().visits[1]), "Bread")
    assert off_m(shop, 5400, 200) < 0.1
    assert timeline.trips[0].track["lat_deg"][-1] == pytest.approx(shop.lat_deg)


def test_the_newest_note_wins_and_touches_one_visit():
    notes = (Correction(Edit.NOTE_VISIT, **SHOP, text=text) for text in ("Bread", "Milk"))
    assert [visit.note for visit in edited(*notes).visits] == ["", "Milk", ""]


def test_a_mode_is_set_on_the_one_trip():
    timeline = edited(Correction(Edit.SET_MODE, at(59), at(65), text="rail"))
    assert [(trip.mode, trip.corrected) for trip in timeline.trips] == [("rail", True), ("drive", False)]
    assert minutes(timeline.trips[0]) == minutes(edited().trips[0])


def test_a_rejected_point_leaves_the_track():
    track = Track(60).go(3600, 0, DRIVE).report(3600, 600).go(7200, 0, DRIVE)
    timeline = edited(Correction(Edit.REJECT_POINT, at(4), at=grid(3600, 600)), track=track)
    assert timeline.reasons.tolist() == [0] * 4 + [Reason.BY_OWNER] + [0] * 4
    assert (modes(timeline), at(4) in timeline.trips[0].track["time_ms"]) == (["drive"], False)


def test_a_restored_point_is_used_whatever_the_filters_say():
    track = Track(60).go(3600, 0, DRIVE).report(3600, 40_000).go(7200, 0, DRIVE)
    assert edited(track=track).reasons.any()
    assert not edited(Correction(Edit.RESTORE_POINT, at(4), at=grid(3600, 40_000)), track=track).reasons.any()


def test_a_correction_that_lacks_a_field_is_refused():
    with pytest.raises(ValueError, match="lacks a field"):
        edited(Correction(Edit.ADD_VISIT, at(0), at(5)))


def about(visit, edit, **fields):
    """A correction as the Day page makes it."""
    position = Position(visit.lat_deg, visit.lon_deg)
    at = position if edit in (Edit.RETIME_VISIT, Edit.MERGE_VISITS) else None
    return Correction(edit, **{"start_ms": visit.start_ms, "end_ms": visit.end_ms, "at": at, "seen": position} | fields)


def trips(timeline):
    return [(minutes(trip), trip.mode, trip.distance_m) for trip in timeline.trips]


EVERY_EDIT_OF_A_VISIT = {
    Edit.DELETE_VISIT: {},
    Edit.SPLIT_VISIT: {"start_ms": at(90)},
    Edit.MERGE_VISITS: {"start_ms": at(0)},
    Edit.RETIME_VISIT: {"new_start_ms": at(70), "new_end_ms": at(100)},
    Edit.MOVE_VISIT: {"to": grid(5400, 200)},
    Edit.NOTE_VISIT: {"text": "Bread"},
}


@pytest.mark.parametrize(("edit", "fields"), EVERY_EDIT_OF_A_VISIT.items())
def test_a_correction_has_no_effect_once_another_visit_has_its_time(edit, fields):
    correction = about(edited().visits[1], edit, **fields)
    elsewhere = Track().stay(60).go(0, 5400, DRIVE).stay(60).go(0, 0, DRIVE).stay(60)

    assert edited(correction).visits != edited().visits
    assert edited(correction, track=elsewhere).visits == edited(track=elsewhere).visits


def test_a_mode_has_no_effect_once_another_trip_has_its_time():
    mode = Correction(Edit.SET_MODE, at(60), at(66), text="rail", seen=grid(2700))
    assert modes(edited(mode)) == ["rail", "drive"]
    assert modes(edited(mode, track=errand(origin=grid(0, 20_000)))) == ["drive", "drive"]


def test_a_note_holds_when_gps_corrects_what_cell_towers_saw():
    note = Correction(Edit.NOTE_VISIT, **SHOP, text="Bread", seen=grid(5400, 900))
    assert edited(note).visits[1].note == "Bread"


def test_a_move_takes_no_time_that_has_joined_the_visit_unless_it_was_under_way():
    move, day = Correction(Edit.MOVE_VISIT, at(0), at(60), to=grid(100), seen=grid(0)), Track().stay(300)

    ended, growing = edited(move, track=day), edited(replace(move, under_way=True), track=day)

    assert [(minutes(visit), visit.pinned) for visit in ended.visits] == [((0, 60), True), ((60, 299.5), False)]
    assert [(minutes(visit), visit.pinned) for visit in growing.visits] == [((0, 299.5), True)]


def test_a_mode_takes_no_time_that_has_joined_the_trip_unless_it_was_under_way():
    mode, way = Correction(Edit.SET_MODE, at(0), at(20), text="rail", seen=grid(9000)), Track().go(90_000, 0, DRIVE)
    assert modes(edited(mode, track=way)) == ["rail", "drive"]
    assert modes(edited(replace(mode, under_way=True), track=way)) == ["rail"]


@pytest.mark.parametrize("edit", [Edit.SPLIT_VISIT, Edit.MERGE_VISITS, Edit.RETIME_VISIT])
def test_changing_times_leaves_a_visit_where_and_as_vague_as_it_was(edit):
    track = errand(accuracy_m=80, seed=1)
    shop = edited(track=track).visits[1]

    changed = [v for v in edited(about(shop, edit, **EVERY_EDIT_OF_A_VISIT[edit]), track=track).visits if v.corrected]

    assert {(v.lat_deg, v.lon_deg, v.accuracy_m, v.pinned) for v in changed} == {
        (shop.lat_deg, shop.lon_deg, shop.accuracy_m, False)
    }
    assert sum(v.measured_ms or v.end_ms - v.start_ms for v in changed) == shop.end_ms - shop.start_ms


@pytest.mark.parametrize(
    ("new_end", "stay", "expected"),
    [(40, 300, [(0, 40), (60, 299.5)]), (40, 65, [(0, 40), (60, 64.5)]), (70, 300, [(0, 299.5)]), (70, 65, [(0, 70)])],
)
def test_points_after_the_retimed_end_of_a_visit_under_way_still_show(new_end, stay, expected):
    retime = Correction(Edit.RETIME_VISIT, at(0), at(60), grid(0), None, at(0), at(new_end), "", grid(0), True)
    timeline = edited(retime, track=Track().stay(stay))
    assert ([minutes(visit) for visit in timeline.visits], timeline.trips) == (expected, [])


def test_a_visit_sent_days_away_needs_nothing_from_where_it_was():
    far = about(edited().visits[1], Edit.RETIME_VISIT, new_start_ms=at(9000), new_end_ms=at(9060), text="Bread")
    whole, window = edited(far), edited(far, track=Track(minute=8000).stay(30))
    assert (len(whole.visits), whole.visits[-1].note, whole.visits[-1]) == (3, "Bread", window.visits[-1])


@pytest.mark.parametrize("stop_minutes", [12, 18, 60])
@pytest.mark.parametrize("accuracy_m", [10, 60])
def test_a_deleted_visit_leaves_a_gap_and_the_trips_as_they_were(stop_minutes, accuracy_m):
    track = Track(30, accuracy_m, seed=2).stay(60).go(5400, 0, DRIVE).stay(stop_minutes).go(9000, 0, DRIVE).stay(60)
    before = edited(track=track)

    after = edited(about(before.visits[1], Edit.DELETE_VISIT), track=track)

    assert (len(before.visits), len(after.visits), trips(after)) == (3, 2, trips(before))


def test_deleting_a_visit_that_was_added_to_a_trip_gives_the_trip_back():
    add = Correction(Edit.ADD_VISIT, at(62), at(64), grid(2700))
    assert trips(edited(add, about(edited(add).visits[1], Edit.DELETE_VISIT))) == trips(edited())
