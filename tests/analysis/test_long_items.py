"""Visits and trips that last for weeks: each turn reads a few days, and the result is that of all points at once."""

import random
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from analysis.core.geo import distance_m
from analysis.models import Trip, Visit
from analysis.store import steps, timeline
from base.times import DAY_MS, HOUR_MS, from_ms, to_ms
from ingest.batch import Batch, DeviceLabel
from ingest.columns import Points
from ingest.reading import read_points
from ingest.reports import ReportedVisit
from ingest.writer import write_batch
from tests.analysis.core.grid import DRIVE, START_MS, Track, grid
from tests.analysis.core.timeline.test_sites import anywhere, roam
from tests.analysis.stored import assert_as_if_all_at_once, send
from tests.analysis.test_arrival_order import in_pieces

pytestmark = pytest.mark.django_db(transaction=True)

DAY = 24 * 60  # In a track's minutes.
EVERY_S = 120
POINTS_A_DAY = 86_400 // EVERY_S


def arriving(**phone):
    return Track(EVERY_S, seed=1, minute=400, **phone).stay(200).go(9000, 0, DRIVE)


def parked(days=30):
    return arriving().stay(days * DAY).go(0, 0, DRIVE).stay(300).points()


def parked_indoors():
    """Poor fixes that often stray, and then days of nothing but a cell tower."""
    track = arriving(accuracy_m=60)
    for number in range(40):
        track.stay(410).stay(4 + number % 3 * 2, east_m=9230)
    return track.stay(5 * DAY, east_m=9500, accuracy_m=900).stay(4 * DAY).go(0, 0, DRIVE).stay(300).points()


def lorry(days=30):
    track = arriving()
    while track.second < days * 86_400:
        track.go(90_000, 0, DRIVE).go(90_000, 70_000, 20).go(0, 0, DRIVE)
    return track.stay(300).points()


def beside_a_tablet():
    """Neither device moves for weeks, so only the start shows which of them is with the person."""
    tablet = Track(EVERY_S + 7, seed=2).stay(21 * DAY).points(device=1)
    return Points.concatenate([parked(20), tablet]).distinct()


def back_after_days():
    """The phone is switched off beside the tablet, and on again at a hotel."""
    phone = arriving().go(0, 0, DRIVE).stay(9 * DAY).silence(3 * DAY, 50_000).stay(3 * DAY).points()
    return Points.concatenate([phone, Track(EVERY_S + 7, seed=2).stay(15 * DAY).points(device=1)]).distinct()


def next_door():
    """After days beside the tablet, the phone goes too short a way to count as moving. It is still the carried one."""
    phone = arriving().go(0, 0, DRIVE)
    phone.every_s = 1700
    phone.stay(8 * DAY).go(190, 0, 1.4).stay(6 * DAY)
    return Points.concatenate([phone.points(), Track(EVERY_S + 7, seed=2).stay(15 * DAY).points(device=1)]).distinct()


def no_item_at_all():
    """One wrong position at sea, which is rejected."""
    return Track(EVERY_S, origin=(30, -40)).stay(30 * DAY).points()


def erratic():
    """Rests, drives and silences of any length, with a phone that keeps changing its habits."""
    chance, track = random.Random(1), arriving()
    while track.second < 30 * 86_400:
        track.every_s, track.accuracy_m = chance.choice([200, 1800, 5 * 3600]), chance.choice([8, 60, 900])
        track.stay(chance.choice([20, 600, 1400, 1500, 3000, 7000])).silence(chance.choice([0, 0, 1300, 1500, 3500]))
        track.every_s = EVERY_S
        track.go(*chance.choice([(0, 0), (200, 0), (0, 9000), (40_000, 300)]), DRIVE)
    return track.points()


def led_astray():
    """Shifts in a hall, nights with a router that has moved, and then days on end of a position that drifts."""
    chance, track = random.Random(2), arriving()
    for hours in (8, 13, 7, 30):
        roam(track, chance, hours, anywhere(chance, 400, 250), (0, 20)).go(0, 0, DRIVE).report()
        track.stay(chance.uniform(9, 19) * 60, east_m=-70_000).report().go(9000, 0, DRIVE)
    return roam(track, chance, 5 * 24, anywhere(chance, 300, 300), (0, 90)).go(0, 0, DRIVE).stay(300).points()


LIVES = {
    life.__name__: cache(life)
    for life in (
        *(parked, parked_indoors, lorry, beside_a_tablet, back_after_days, next_door),
        *(no_item_at_all, erratic, led_astray),
    )
}


@pytest.fixture(autouse=True)
def small_slices(monkeypatch):
    monkeypatch.setattr(steps, "LIVE_POINTS", POINTS_A_DAY)
    monkeypatch.setattr(steps, "SLICE_POINTS", 3 * POINTS_A_DAY)


@pytest.fixture
def days_read(monkeypatch):
    """How many days' worth of points each window read."""
    counts = []

    def counting(*span):
        points = read_points(*span)
        counts.append(len(points) / POINTS_A_DAY)
        return points

    monkeypatch.setattr(timeline, "read_points", counting)
    return counts


def deliver(person, points):
    write_batch(person.pk, Batch(points, devices=(DeviceLabel("", "phone"), DeviceLabel("", "tablet"))))


def longest_visit(person):
    return max(Visit.objects.filter(owner=person), key=lambda visit: visit.end - visit.start)


def day(number):
    return from_ms(START_MS + number * DAY_MS)


@pytest.mark.parametrize("life", LIVES)
def test_an_import_reads_a_few_days_at_a_time(ada, days_read, life):
    points = LIVES[life]()

    deliver(ada, points)

    assert max(days_read) < 10 * len(set(points.device))
    assert_as_if_all_at_once(ada)


@pytest.mark.parametrize("life", LIVES)
def test_hours_arriving_in_order_read_no_more_after_weeks_than_after_days(ada, days_read, life):
    points = LIVES[life]()

    for first, last in pairwise([*range(0, len(points), 777), len(points)]):
        deliver(ada, points[first:last])

    assert max(days_read[len(days_read) // 2 :]) < 10 * len(set(points.device))
    assert_as_if_all_at_once(ada)


@pytest.mark.parametrize("life", LIVES)
def test_pieces_late_and_twice(ada, life):
    for piece in in_pieces(LIVES[life](), random.Random(life), count=6):
        deliver(ada, piece)

    assert_as_if_all_at_once(ada)


@pytest.mark.parametrize("life", ["parked", "lorry", "no_item_at_all"])
def test_a_new_point_after_a_month_reads_under_four_days_once(ada, days_read, life):
    points = LIVES[life]()
    *earlier, latest = np.flatnonzero(points.time_ms < START_MS + 29.5 * DAY_MS)
    send(ada, points[np.array(earlier)])
    days_read.clear()

    send(ada, points[[latest]])

    assert len(days_read) == 1
    assert days_read[0] < 4


@pytest.mark.parametrize("life", ["parked", "parked_indoors", "beside_a_tablet"])
def test_weeks_at_rest_are_one_visit(ada, life):
    deliver(ada, LIVES[life]())

    visit = longest_visit(ada)
    assert Visit.objects.filter(owner=ada).count() == 3
    assert (visit.end - visit.start).days >= 20
    assert distance_m(visit.lat, visit.lon, *grid(9000)) < 20


def test_a_month_without_a_stop_is_a_trip_a_day_and_loses_no_distance(ada):
    send(ada, points := LIVES["lorry"]())

    trips = list(Trip.objects.filter(owner=ada).order_by("start"))
    assert [trip.start for trip in trips[1:]] == [trip.end for trip in trips[:-1]] == [day(n) for n in range(2, 30)]
    hours = (points.time_ms[-1] - points.time_ms[0]) / HOUR_MS - 500 / 60
    assert sum(trip.distance_m for trip in trips) / hours / 3600 == pytest.approx(16, rel=0.1)


def test_a_late_outing_in_the_middle_splits_the_visit(ada, days_read):
    points, outing = LIVES["parked"](), Track(EVERY_S, minute=15 * DAY)
    outing.here += (9000, 0)
    outing = outing.go(9000, 6000, DRIVE).stay(30).go(9000, 0, DRIVE).points()
    send(ada, points[(points.time_ms < outing.time_ms[0]) | (points.time_ms > outing.time_ms[-1])])
    days_read.clear()

    send(ada, outing)

    assert Visit.objects.filter(owner=ada).count() == 5
    assert sum(days_read) < 15  # The outing, the day after it and the far end.
    assert_as_if_all_at_once(ada)


def test_a_report_as_long_as_the_visit_names_it(ada):
    report = ReportedVisit(to_ms(day(1)), to_ms(day(29)), *grid(9100), "Long-stay car park")

    write_batch(ada.pk, Batch(LIVES["parked"](), visits=[report]))

    assert longest_visit(ada).reported_name == "Long-stay car park"
    assert_as_if_all_at_once(ada)


def there(east_m):
    return dict(zip(("lat", "lon"), grid(east_m), strict=True))


EDITS = {
    "split": lambda _: {"edit": "split_visit", "start": day(12.4)},
    "add": lambda _: {"edit": "add_visit", "start": day(12.4), "end": day(12.5), "at": there(9300)},
    "delete a day": lambda _: {"edit": "delete_visit", "start": day(12), "end": day(13.5)},
    "note a day": lambda _: {"edit": "note_visit", "start": day(12), "end": day(13), "text": "Flat battery"},
    "delete": lambda whole: {"edit": "delete_visit", **whole},
    "move": lambda whole: {"edit": "move_visit", **whole, "to": there(9150)},
    "add months": lambda _: {"edit": "add_visit", "start": day(-70), "end": day(25), "at": there(0)},
    "retime": lambda whole: {
        "edit": "retime_visit",
        **whole,
        "at": there(9000),
        "new_start": day(9),
        "new_end": day(90),
    },
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_long_visit_is_corrected_grows_and_is_put_back(ada, client_for, days_read, edit):
    points, client = LIVES["parked"](), client_for(ada)
    is_early = points.time_ms < to_ms(day(24))
    send(ada, points[is_early])
    visit = longest_visit(ada)

    reply = client.post("/api/v1/corrections/", EDITS[edit]({"start": visit.start, "end": visit.end}), format="json")
    assert reply.status_code == 201, reply.data
    assert_as_if_all_at_once(ada)
    send(ada, points[~is_early])
    assert_as_if_all_at_once(ada)
    assert client.delete(f"/api/v1/corrections/{reply.data['id']}/").status_code < 300

    assert_as_if_all_at_once(ada)
    assert max(days_read) < 13
