"""False positions that last or move, and the real journeys that look most like them."""

import math

import numpy as np
import pytest

from tests.analysis.core.grid import DRIVE, WALK, Track, minutes, modes, off_m, timeline_of, total_m

HOUR = 60
ORLY, LYON, GENEVA = (48.7253, 2.3594), (45.7264, 5.0908), (46.2381, 6.1089)


def falsely(track, fault):
    """Let `fault` report for a while, and return the rows that it wrote."""
    first = len(track.rows)
    fault(track)
    return list(range(first, len(track.rows)))


def circle(track, minutes, east_m, north_m, radius_m, speed_mps):
    for step in range(round(minutes * 60 / track.every_s)):
        angle = step * track.every_s * speed_mps / radius_m
        track.report(east_m + radius_m * math.cos(angle), north_m + radius_m * math.sin(angle))


def rejected(timeline):
    return np.flatnonzero(timeline.reasons).tolist()


@pytest.mark.parametrize(("every_s", "away_m", "accuracy_m"), [(20, 4000, 15), (120, 12_000, 40), (300, 700_000, 65)])
def test_an_office_whose_router_has_moved_is_visited_where_it_stands(every_s, away_m, accuracy_m):
    track, false = Track(every_s, seed=every_s).stay(8 * HOUR), []

    def indoors(track):
        track.stay(4 * HOUR, east_m=9000, north_m=away_m, accuracy_m=accuracy_m)

    for _ in range(3):
        false += falsely(track.go(9000, 0, DRIVE).report(), indoors)
        false += falsely(track.go(9600, 0, WALK).stay(30).go(9000, 0, WALK).report(), indoors)
        track.go(0, 0, DRIVE).stay(15 * HOUR)
    timeline = timeline_of(track)
    assert rejected(timeline) == false
    assert sum(off_m(visit, 9000) < 200 and np.ptp(minutes(visit)) > 200 for visit in timeline.visits) == 6
    assert total_m(timeline) == pytest.approx(3 * 19_200, rel=0.15)


def test_a_router_that_moved_house_too_loses_to_the_days_between_its_nights():
    track, false = Track(90, seed=2), []
    for _ in range(4):
        false += falsely(track, lambda track: track.stay(14 * HOUR, east_m=-22_000, accuracy_m=30))
        track.go(6000, 0, DRIVE).stay(9 * HOUR).go(0, 0, DRIVE).report()
    assert rejected(timeline_of(track)) == false


def test_a_position_that_flickers_all_day_sides_with_the_way_there_and_back():
    track, false = Track(60, seed=3).stay(HOUR).go(7000, 0, DRIVE), []
    for _ in range(90):
        false += falsely(track.report(), lambda track: track.stay(5, east_m=60_000))
    assert rejected(timeline_of(track.go(0, 0, DRIVE).stay(HOUR))) == false


@pytest.mark.parametrize("every_s", [5, 60])
@pytest.mark.parametrize(("before", "after"), [(0, 0), (12, 15), (35, 30), (0, 150), (150, 0)])
@pytest.mark.parametrize(("away_m", "radius_m", "speed_mps"), [(110_000, 900, 20), (240_000, 250, 3)])
def test_spoofing_makes_no_visit_flight_or_distance(every_s, before, after, away_m, radius_m, speed_mps):
    track = Track(every_s, seed=4).stay(20).go(3000, 0, WALK).silence(before)
    false = falsely(track, lambda track: circle(track, 55, 0, away_m, radius_m, speed_mps))
    timeline = timeline_of(track.silence(after, 6000).go(9000, 0, WALK).stay(20))
    assert rejected(timeline) == false
    assert total_m(timeline) < 10_000


def test_spoofing_that_has_not_ended_yet_is_set_aside_already():
    track = Track(seed=5).stay(HOUR).go(8000, 0, DRIVE).stay(10)
    false = falsely(track, lambda track: circle(track, 3 * HOUR, 70_000, 0, 600, 10))
    assert rejected(timeline_of(track)) == false


@pytest.mark.parametrize(("heard", "seen"), [(25, 5), (4, 1)])
def test_a_trains_wifi_makes_no_visit_at_its_depot(heard, seen):
    track, false = Track(60, seed=6).stay(HOUR), []
    for _ in range(120 // (heard + seen)):
        track.go(track.here[0] + seen * 2400, 0, 40)
        false += falsely(track, lambda track: track.stay(heard, east_m=90_000, north_m=45_000, accuracy_m=50))
        track.here[0] += heard * 2400
    timeline = timeline_of(track.stay(HOUR))
    assert (timeline.reasons[false].all(), len(timeline.visits)) == (True, 2)
    assert total_m(timeline) == pytest.approx(288_000, rel=0.1)


@pytest.mark.parametrize(("every_s", "speed_mps", "stuck"), [(10, WALK, 25), (30, DRIVE, 15), (120, 28, 70)])
def test_a_tracker_that_repeats_an_old_fix_on_the_way_makes_no_visit(every_s, speed_mps, stuck):
    track = Track(every_s).stay(HOUR).go(600 * speed_mps, 0, speed_mps).stay(stuck)
    end_m = (1200 + 60 * stuck) * speed_mps
    timeline = timeline_of(track.silence(0, end_m - 600 * speed_mps).go(end_m, 0, speed_mps).stay(HOUR))
    assert (len(timeline.visits), total_m(timeline)) == (2, pytest.approx(end_m, rel=0.1))


def test_a_tracker_that_sticks_on_leaving_keeps_the_night_before():
    timeline = timeline_of(Track(60).go(9000, 0, DRIVE).stay(9 * HOUR).silence(0, 21_000).stay(5 * HOUR))
    night, _ = timeline.visits
    assert (np.ptp(minutes(night)) > 8 * HOUR, total_m(timeline)) == (True, pytest.approx(21_000, rel=0.1))


@pytest.mark.parametrize(
    ("metres", "silent", "stayed"), [(390_000, 115, 45), (108_000, 31, 6 * HOUR), (60_000, 45, 15)]
)
def test_a_day_out_by_a_train_without_reception_is_real(metres, silent, stayed):
    track = Track(seed=7).stay(HOUR).silence(silent, 0, -metres).go(900, -metres, WALK).stay(stayed)
    assert rejected(timeline_of(track.go(0, -metres, WALK).silence(silent, 0).stay(HOUR))) == []


@pytest.mark.parametrize("last", [ORLY, GENEVA])
def test_short_flights_with_a_brief_wait_between_them_are_real(last):
    track = Track(seed=8, origin=ORLY).stay(HOUR).silence(45, origin=LYON).stay(40)
    timeline = timeline_of(track.silence(45, origin=last).stay(HOUR))
    assert (rejected(timeline), modes(timeline)) == ([], ["flight"] * 2)


def test_a_flight_logged_every_second_may_lose_its_signal():
    track = Track(1, seed=9).go(60_000, 0, 240).silence(2, 90_000).go(120_000, 0, 240).silence(5, 190_000)
    assert rejected(timeline_of(track.go(250_000, 0, 240))) == []


def test_one_leap_between_two_days_of_travel_costs_neither():
    track = Track(seed=10).stay(HOUR).go(20_000, 0, DRIVE).silence(0, 300_000).go(320_000, 0, DRIVE).stay(HOUR)
    assert len(rejected(timeline_of(track))) == 0
