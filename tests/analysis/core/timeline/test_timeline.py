"""What holds for any input: locality, order, and no dependence on how devices are numbered."""

from dataclasses import astuple, replace
from datetime import date
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.core.corrections import TIMELINE_EDITS, Correction
from analysis.core.geo import distance_m
from analysis.core.items import Mode, Trip
from analysis.core.timeline.build import CONTEXT_MS, build_timeline
from analysis.geodata.world import offline_world
from base.times import DAY_MS
from ingest.columns import Kind, Points
from ingest.reports import ReportedTrip, ReportedVisit
from simulation import LISBON, LOGGER, MIXED, QUITO, TAVEUNI, THRIFTY, Holiday, Person, Town, live, record
from tests.analysis.core.grid import Track, at, errand, grid, timeline_of


def items_of(timeline):
    return sorted([*timeline.visits, *timeline.trips], key=lambda item: item.start_ms)


def bits(item):
    return astuple(replace(item, track=item.track.tobytes()) if isinstance(item, Trip) else item)


def assert_well_formed(timeline):
    items = items_of(timeline)
    assert all(item.start_ms < item.end_ms for item in items)
    assert all(earlier.end_ms <= later.start_ms for earlier, later in pairwise(items))
    for trip in timeline.trips:
        assert trip.track["time_ms"][[0, -1]].tolist() == [trip.start_ms, trip.end_ms]
        assert 0 < trip.distance_m < np.inf


@cache
def simulated_life():
    return live(Town(seed=1), Person(seed=1, holidays=(Holiday(6, 2, LISBON),)), date(2026, 3, 2), days=14)


@cache
def history(name):
    """Two simulated weeks, as the points and the reports of one kind of account."""
    life = simulated_life()
    points = record(life, {"thrifty": THRIFTY, "logger": LOGGER}.get(name, MIXED), seed=1).points
    visits, trips = [], []
    if name == "devices":
        tablet = Points.of(np.arange(life.start_ms, life.end_ms, 97_001), *life.homes[0].place[1:3], device=1)
        copy = replace(points, time_ms=points.time_ms + 400, device=points.device + 2)
        points = Points.concatenate([points, tablet, copy[::2]])
    if name == "reports":
        visits = [ReportedVisit(visit.start_ms, visit.end_ms, *visit.place[1:3], "Named") for visit in life.visits]
        trips = [ReportedTrip(trip.start_ms, trip.end_ms, trip.mode, trip.route.distance_m) for trip in life.trips]
        centres = Points.of(*zip(*(astuple(visit)[1:4] for visit in visits), strict=True), kind=Kind.PLACE_CENTRE)
        points = Points.concatenate([points[points.time_ms // (3 * DAY_MS) % 2 == 0], centres])
    return points.distinct(), visits, trips


def window(name, start_ms=0, end_ms=2**62):
    points, *reports = history(name)
    points = points[(points.time_ms >= start_ms) & (points.time_ms < end_ms)]
    visits, trips = ([each for each in kind if each.end_ms > start_ms and each.start_ms < end_ms] for kind in reports)
    return points, build_timeline(points, offline_world(), reported_visits=visits, reported_trips=trips)


@pytest.mark.parametrize("name", ["mixed", "thrifty", "logger", "devices", "reports"])
def test_cutting_the_input_far_from_an_item_leaves_it_bit_for_bit_the_same(name):
    all_points, whole = window(name)
    items, rng = items_of(whole), np.random.default_rng(1)
    for before, item, after in zip(items, items[1:], items[2:], strict=False):
        start_ms = before.start_ms - CONTEXT_MS - rng.integers(1, 3_600_000)
        end_ms = after.end_ms + CONTEXT_MS + rng.integers(1, 3_600_000)
        points, part = window(name, start_ms, end_ms)
        assert bits(item) in map(bits, items_of(part))
        reasons = [
            timeline.reasons[(each.time_ms >= item.start_ms) & (each.time_ms <= item.end_ms)].tolist()
            for each, timeline in ((points, part), (all_points, whole))
        ]
        assert reasons[0] == reasons[1]


def test_device_numbers_only_tell_devices_apart():
    points, expected = window("devices")
    renumbered = build_timeline(replace(points, device=np.array([70, 9, 31], np.int32)[points.device]), offline_world())
    assert list(map(bits, items_of(renumbered))) == list(map(bits, items_of(expected)))


def test_a_tablet_and_a_partial_copy_change_two_weeks_by_under_two_percent():
    alone, together = window("mixed")[1], window("devices")[1]
    assert len(together.visits) == len(alone.visits)
    ground_m = [sum(t.distance_m for t in each.trips if t.mode != Mode.FLIGHT) for each in (alone, together)]
    assert ground_m[1] == pytest.approx(ground_m[0], rel=0.02)


@pytest.mark.parametrize("phone", [MIXED, THRIFTY, LOGGER], ids=["mixed", "thrifty", "logger"])
@pytest.mark.parametrize(("site", "travel"), [(TAVEUNI, Mode.WALK), (QUITO, Mode.CYCLE)], ids=["date line", "equator"])
def test_simulated_walkers_and_cyclists_get_their_visits_and_distance(site, travel, phone):
    life = live(Town(2, site), Person(seed=2, travel=travel), date(2026, 3, 2), days=10)
    timeline = timeline_of(record(life, phone.faultless(), seed=2).points)
    assert len(timeline.visits) == len(life.visits)
    for found, true in zip(timeline.visits, life.visits, strict=True):
        assert distance_m(found.lat_deg, found.lon_deg, *true.place[1:3]) < 150
    true_m = sum(trip.route.distance_m for trip in life.trips)
    assert sum(trip.distance_m for trip in timeline.trips) == pytest.approx(true_m, rel=0.08)


MOMENTS = st.integers(-20, 220).map(at)
POSITIONS = st.sampled_from([grid(0), grid(5400), grid(2000, 900), grid(300_000)])
SPANS = st.tuples(MOMENTS, st.integers(1, 120)).map(lambda pair: (pair[0], pair[0] + pair[1] * 60_000))
MODES = st.sampled_from(list(Mode))
CORRECTIONS = st.builds(
    lambda edit, span, position, new_span, mode: Correction(edit, *span, position, position, *new_span, mode),
    *(st.sampled_from(sorted(TIMELINE_EDITS)), SPANS, POSITIONS, SPANS, MODES),
)
VISITS = st.builds(lambda span, position: ReportedVisit(*span, *position), SPANS, POSITIONS)
TRIPS = st.builds(lambda span, mode, metres: ReportedTrip(*span, mode, metres), SPANS, MODES, st.floats(0, 1e6))


@settings(max_examples=150)
@given(st.lists(CORRECTIONS, max_size=6), st.lists(VISITS, max_size=4), st.lists(TRIPS, max_size=4), st.booleans())
def test_items_never_overlap_whatever_is_reported_or_corrected(corrections, visits, trips, is_sparse):
    track = errand(every_s=1800 if is_sparse else 60)
    assert_well_formed(timeline_of(track, corrections=corrections, reported_visits=visits, reported_trips=trips))


@pytest.mark.parametrize("seed", range(40))
def test_items_never_overlap_whatever_the_points(seed):
    rng, tracks = np.random.default_rng(seed), [Track(seed=seed + device) for device in range(seed % 3 + 1)]
    for track in tracks * 60:
        track.every_s, track.accuracy_m = rng.choice([1, 30, 200, 1800]), rng.choice([5, 60, 290, 1000, 9000])
        east_m, north_m = track.here + rng.choice([0, 100, 2000, 200_000]) * rng.normal(size=2)
        track.silence(rng.choice([0, 0, 10, 100, 2000]), east_m, north_m).stay(rng.integers(1, 12) * track.every_s / 60)
    assert_well_formed(timeline_of(*tracks))
