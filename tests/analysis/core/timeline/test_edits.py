import pytest

from analysis.core.corrections import Correction, Edit
from analysis.core.items import Reason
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
