from dataclasses import replace

import numpy as np
import pytest

from analysis.core.items import Reason
from ingest.columns import Points
from tests.analysis.core.grid import DRIVE, WALK, Track, errand, modes, timeline_of

MID_ATLANTIC = (45.0, -30.0)


def rejected(*sources, **options):
    reasons = timeline_of(*sources, **options).reasons
    return {int(row): Reason(reasons[row]) for row in np.flatnonzero(reasons)}


def in_year(points, year):
    return replace(points, time_ms=points.time_ms - (2026 - year) * 31_557_600_000)


def test_an_ordinary_day_loses_nothing():
    assert rejected(errand(seed=1, accuracy_m=80)) == {}


def test_a_lone_point_at_sea_is_off_land():
    track = Track().stay(5).silence(600, origin=MID_ATLANTIC).report()
    assert rejected(track) == {10: Reason.OFF_LAND}


def test_a_position_repeated_at_sea_is_no_voyage():
    assert set(rejected(Track(origin=MID_ATLANTIC).stay(2)).values()) == {Reason.OFF_LAND}


def test_points_around_zero_zero_are_off_land_however_coherent():
    assert len(rejected(Track(origin=(0, 0), seed=1).stay(5))) == 10


def test_a_ferry_keeps_its_accurate_points_and_is_a_boat_trip():
    ferry = Track(60, origin=MID_ATLANTIC).go(6000, 0, 10).report(accuracy_m=2000).go(12_000, 0, 10)
    assert rejected(ferry) == {10: Reason.OFF_LAND}
    assert modes(timeline_of(ferry)) == ["boat"]


@pytest.mark.parametrize(
    ("year", "software", "count"),
    [(1970, "", 4), (1980, "", 4), (2005, "", 0), (2005, "google", 4), (2011, "google", 0)],
)
def test_the_launch_date_is_that_of_the_software(year, software, count):
    found = rejected(in_year(Track().stay(2).points(), year), software={0: software})
    assert list(found.values()) == [Reason.BEFORE_LAUNCH] * count


def test_far_towers_between_accurate_points_are_jitter():
    track = Track(180).stay(9).stay(6, east_m=5000, accuracy_m=1000).stay(9)
    assert rejected(track) == {3: Reason.JITTER, 4: Reason.JITTER}


def test_a_teleport_does_not_vouch_for_the_far_towers_beside_it():
    track = Track(180).stay(30).stay(6, east_m=8000, accuracy_m=1200).report(300_000).stay(30)
    assert np.count_nonzero(timeline_of(track).reasons) == 3


def test_a_copy_shares_its_originals_fate_and_gives_it_no_support():
    points = Track(60).stay(3).stay(2, east_m=300_000).stay(3).points()
    copy = replace(points, time_ms=points.time_ms + 400, accuracy_m=points.accuracy_m * np.nan)
    assert (timeline_of(points, copy).reasons == np.repeat(timeline_of(points).reasons, 2)).all()


def test_a_tower_whose_reach_holds_the_spot_is_not_jitter():
    assert rejected(Track(180).stay(9).report(800, accuracy_m=1000).stay(9)) == {}


def test_towers_along_the_way_are_not_jitter():
    assert rejected(Track(180).stay(9).go(20_000, 0, DRIVE, accuracy_m=1000).stay(9)) == {}


def test_a_whole_day_on_towers_is_not_jitter():
    track = Track(1800).stay(60).stay(8 * 60, east_m=5000, accuracy_m=1000).stay(60)
    assert rejected(track) == {}


def test_a_confident_jump_during_a_walk_is_jitter():
    track = Track(120).go(840, 0, WALK).report(840, 1500).go(1680, 0, WALK)
    assert rejected(track) == {5: Reason.JITTER}


def test_the_far_end_of_a_drive_there_and_back_is_kept():
    assert rejected(Track(60).go(2700, 0, DRIVE).go(0, 0, DRIVE)) == {}


@pytest.mark.parametrize("every_s", [5, 180, 1800])
@pytest.mark.parametrize("count", [1, 3])
def test_a_teleport_and_back_is_rejected(every_s, count):
    step_min = every_s / 60
    track = Track(every_s).stay(5 * step_min).stay(count * step_min, east_m=490_000).stay(5 * step_min)
    assert rejected(track) == dict.fromkeys(range(5, 5 + count), Reason.IMPOSSIBLE_SPEED)


def test_a_teleport_out_of_a_silence_is_rejected():
    assert rejected(Track().stay(5).silence(300).report(490_000).stay(5)) == {10: Reason.IMPOSSIBLE_SPEED}


@pytest.mark.parametrize("count", [1, 8])
def test_a_phone_that_wakes_from_a_flight_with_its_old_position_has_still_flown(count):
    track = Track().stay(60).silence(150).stay(count / 2).silence(0, origin=(38.78, -9.13))
    timeline = timeline_of(track.stay(60))
    assert (np.count_nonzero(timeline.reasons), modes(timeline)) == (count, ["flight"])


def test_a_bad_first_point_costs_only_itself():
    assert rejected(Track().report(490_000).stay(30)) == {0: Reason.IMPOSSIBLE_SPEED}


def test_a_bad_latest_point_is_rejected_at_once():
    assert rejected(Track().stay(5).report(490_000)) == {10: Reason.IMPOSSIBLE_SPEED}


def test_a_router_aboard_a_train_does_not_discredit_the_way_between_its_sightings():
    depot = {"east_m": -30_000, "accuracy_m": 90}
    track = Track().stay(1).stay(5, **depot).go(900, 0, WALK).stay(10, **depot).stay(1)
    assert set(rejected(track)) == {*range(2, 12), *range(33, 53)}


def test_an_old_fix_repeated_goes_rather_than_the_fresh_points_after_it():
    track = Track().stay(10, accuracy_m=5000).silence(0, 60_000).stay(3)
    assert max(rejected(track)) == 19


@pytest.mark.parametrize("speed_mps", [85, 250])
def test_a_fast_train_or_a_flight_is_no_fault(speed_mps):
    assert rejected(Track().stay(5).go(400_000, 0, speed_mps).stay(5)) == {}


def test_two_devices_in_different_spots_are_not_faults():
    assert rejected(Track().stay(30), Track(45, accuracy_m=900).stay(30, east_m=50_000)) == {}


@pytest.mark.parametrize("accuracy_m", [np.nan, 0, -1])
def test_unknown_accuracy_is_not_bad(accuracy_m):
    timeline = timeline_of(errand(seed=1).points(accuracy_m=accuracy_m))
    assert not timeline.reasons.any()
    assert len(timeline.visits) == 3


def test_a_history_of_only_bad_points_has_no_items():
    timeline = timeline_of(Points.of([60_000, 120_000], 48.2, 1.7))
    assert (timeline.visits, timeline.trips, timeline.reasons.all()) == ([], [], True)
