"""A phone that reports only after it has moved 500 m, and so never from the door."""

from collections import Counter

import pytest

from analysis.cli.files import History
from analysis.cli.pipeline import analyse
from analysis.core.geo import distance_m
from analysis.core.items import Mode
from analysis.core.timeline.visits import duration_ms, shared_ms
from analysis.models import Visit
from dashboard.day.items import visit_view
from roads.atlas import Atlas
from simulation import SIGNIFICANT
from tests.analysis.core.grid import DRIVE, WALK, Track, off_m, timeline_of
from tests.analysis.stored import send, simulated


def is_same(true, found):
    is_near = distance_m(true.place.lat_deg, true.place.lon_deg, found.lat_deg, found.lon_deg) <= 150
    return is_near and 2 * shared_ms(found, true.start_ms, true.end_ms) >= max(duration_ms(true), duration_ms(found))


def test_most_visits_are_found_at_their_places():
    hits = total = 0
    for seed, travel in enumerate([Mode.DRIVE, Mode.CYCLE, Mode.WALK] * 2):
        life, points = simulated(28, SIGNIFICANT, seed, travel=travel)
        found = analyse(History(points, {}, [], [], [], Counter(), []), Atlas([])).timeline.visits
        hits += sum(any(is_same(true, visit) for visit in found) for true in life.visits)
        total += len(life.visits) + len(found)
    assert 2 * hits / total > 0.65


def test_the_stop_came_some_way_after_the_last_point_and_the_visit_admits_it():
    (visit,) = timeline_of(Track(35).go(3150, 0, DRIVE).silence(300, 2100).go(0, 0, DRIVE)).visits
    assert (off_m(visit, 2625 + 250) < 120, visit.accuracy_m) == (True, pytest.approx(225))


@pytest.mark.parametrize("seed", range(3))
def test_a_walker_has_not_stopped_between_two_points_after_a_night(seed):
    track = Track(480, 30, seed=seed).go(2000, 0, 1.1).silence(600, 1000).go(-2200, 0, 1.1).silence(400, -1100)
    assert len(timeline_of(track.go(0, 0, WALK)).visits) == 2


@pytest.mark.django_db(transaction=True)
def test_the_day_shows_a_guessed_visit_at_the_place_that_another_day_located(ada):
    track = Track(35).go(3000, 0, DRIVE).stay(120).go(0, 0, DRIVE).stay(600)
    send(ada, track.go(3150, 0, DRIVE).silence(300, 2100).go(0, 0, DRIVE).stay(60).points())

    located, _, guessed, _ = Visit.objects.order_by("start")

    assert distance_m(guessed.lat, guessed.lon, located.lat, located.lon) > 150
    assert distance_m(visit_view(guessed)["lat"], visit_view(guessed)["lon"], located.lat, located.lon) < 5
