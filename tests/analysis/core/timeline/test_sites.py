"""Places larger than one stay, positions that drift, and the rows of separate places that look most like them."""

import random

import numpy as np
import pytest

from analysis.core.places.find import find_places
from analysis.core.places.visit_columns import VisitColumns
from base.pieces import finish
from tests.analysis.core.grid import DRIVE, WALK, Track, minutes, off_m, timeline_of, total_m

HOUR, DAY = 60, 24 * 60
GATE_M = 9000


def roam(track, chance, hours, spots, rests, speed_mps=WALK):
    until_s = track.second + hours * 3600
    while track.second < until_s:
        east_m, north_m = spots()
        track.go(GATE_M + east_m, north_m, speed_mps).stay(chance.uniform(*rests))
    return track


def anywhere(chance, wide_m, deep_m):
    return lambda: (chance.uniform(0, wide_m), chance.uniform(0, deep_m))


def one_of(chance, count, wide_m, deep_m):
    spots = [anywhere(chance, wide_m, deep_m)() for _ in range(count)]
    return lambda: chance.choice(spots)


# Where the person goes, for how many minutes they rest there, and how fast they go between.
SITES = {
    "warehouse": lambda chance: (anywhere(chance, 250, 150), (0, 6)),
    "hospital": lambda chance: (one_of(chance, 9, 450, 350), (10, 45)),
    "campus": lambda chance: (one_of(chance, 8, 700, 500), (20, 70)),
    "farm": lambda chance: (anywhere(chance, 800, 600), (3, 30), 2.0),
}


def shifts(site, seed, count=10, **phone):
    chance, track = random.Random(seed), Track(seed=seed, **phone)
    habits = SITES[site](chance)
    for day in range(count):
        track.stay(day * DAY + 7 * HOUR - track.second / 60).go(GATE_M, 0, DRIVE)
        roam(track, chance, 8, *habits).go(GATE_M, 0, WALK).go(0, 0, DRIVE)
    return track.stay(6 * HOUR)


def places_of(timeline):
    return finish(find_places(VisitColumns.of(timeline.visits)))


@pytest.mark.parametrize("site", SITES)
@pytest.mark.parametrize(("seed", "every_s", "accuracy_m"), [(1, 20, 8), (2, 60, 35), (3, 180, 20)])
def test_a_site_is_the_workplace_and_a_shift_there_is_mostly_one_visit(site, seed, every_s, accuracy_m):
    timeline = timeline_of(shifts(site, seed, every_s=every_s, accuracy_m=accuracy_m))
    found = places_of(timeline)
    there = [number for number, visit in enumerate(timeline.visits) if off_m(visit, 0) > 1000]
    (work,) = (place for place in found.places if place.role == "work")
    assert len(there) <= 3 * 10
    assert sum(np.ptp(minutes(timeline.visits[number])) for number in work.visits) > 0.8 * 10 * 8 * HOUR


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("in_order", [True, False])
def test_the_shops_of_a_high_street_stay_apart_however_often_they_are_visited(seed, in_order):
    chance, track = random.Random(seed), Track(40, 12, seed=seed)
    shops = [(GATE_M + 140 * number, 30 * (number % 2)) for number in range(7)]
    for day in range(8):
        track.stay(day * DAY + 10 * HOUR - track.second / 60).go(GATE_M - 150, 0, DRIVE)
        for shop in shops if in_order else chance.sample(shops, len(shops)):
            track.go(*shop, WALK).stay(chance.uniform(15, 40))
        track.go(GATE_M - 150, 0, WALK).go(0, 0, DRIVE)
    timeline = timeline_of(track.stay(6 * HOUR))
    assert (len(timeline.visits), len(places_of(timeline).places)) == (8 * 8 + 1, 8)


def test_an_office_keeps_its_coffee_its_lunch_and_its_gym():
    track = Track(seed=1)
    for day in range(8):
        track.stay(day * DAY + 8 * HOUR - track.second / 60).go(GATE_M, 0, DRIVE)
        for at_desk, east_m, north_m, away in ((120, 170, 0, 15), (120, 200, 180, 50), (240, -250, 60, 80)):
            track.stay(at_desk).go(GATE_M + east_m, north_m, WALK).stay(away).go(GATE_M, 0, WALK)
        track.go(0, 0, DRIVE)
    timeline = timeline_of(track.stay(6 * HOUR))
    assert (len(timeline.visits), len(places_of(timeline).places)) == (8 * 7 + 1, 5)


def test_breakfast_on_the_way_to_a_site_is_a_visit_of_its_own():
    chance, track = random.Random(1), Track(seed=1).go(GATE_M - 300, 0, DRIVE).stay(25)
    cafe, hall = timeline_of(roam(track, chance, 8, *SITES["warehouse"](chance)).go(0, 0, DRIVE)).visits
    assert (off_m(cafe, GATE_M - 300) < 20, np.ptp(minutes(hall))) == (True, pytest.approx(480, abs=15))


@pytest.mark.parametrize("speed_mps", [WALK, 3.0])
def test_hours_of_laps_are_a_trip(speed_mps):
    track = Track(10, seed=1)
    while track.second < 3 * 3600:
        track.go(300, 0, speed_mps).go(300, 200, speed_mps).go(0, 200, speed_mps).go(0, 0, speed_mps)
    assert timeline_of(track).visits == []


def drifting(hours, seed, every_s=60, spread_m=70, lasting_s=600):
    """At rest indoors, where the position wanders much farther than it claims."""
    track, rng = Track(every_s, 15, seed=seed).stay(HOUR).go(GATE_M, 0, DRIVE), np.random.default_rng(seed)
    kept, error_m = np.exp(-every_s / lasting_s), np.zeros(2)
    for _ in range(hours * 3600 // every_s):
        error_m = kept * error_m + rng.normal(0, spread_m * np.sqrt(1 - kept**2), 2)
        track.report(GATE_M + error_m[0], error_m[1])
    return track.go(0, 0, DRIVE).stay(HOUR)


@pytest.mark.parametrize("hours", [3, 9, 62])
@pytest.mark.parametrize(("every_s", "spread_m", "lasting_s"), [(10, 50, 300), (60, 70, 600), (30, 40, 1800)])
def test_drift_indoors_is_one_visit(hours, every_s, spread_m, lasting_s):
    timeline = timeline_of(drifting(hours, hours, every_s, spread_m, lasting_s))
    assert len(timeline.visits) == 3
    assert total_m(timeline) == pytest.approx(2 * GATE_M, rel=0.1)


@pytest.mark.parametrize("every_s", [5, 60, 180])
@pytest.mark.parametrize(("lost_m", "found_m", "meal"), [(40, 60, 45), (100, -100, 75), (150, 200, 60)])
def test_a_meal_during_which_the_phone_had_no_fix_is_one_visit(every_s, lost_m, found_m, meal):
    track = Track(every_s, 20, seed=meal).go(1500 - lost_m, 0, WALK).report().silence(meal, 1500 + found_m)
    (visit,) = timeline_of(track.go(3000 if found_m > 0 else 0, 0, WALK)).visits
    assert np.ptp(minutes(visit)) == pytest.approx(meal, rel=0.2)
