"""Each kind of outing is drawn several times, from seeds that the network was not trained on, for several phones."""

from collections import Counter
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from analysis.cli.files import read_history
from analysis.core.items import Mode
from analysis.core.timeline import mode_network
from ingest.columns import Activity
from simulation import train_modes
from simulation import vehicles as by
from simulation.outings import INLAND, Receiver, outing_of, receive, wait
from tests.analysis.core.grid import CYCLE, DRIVE, START_MS, WALK, Track, minutes, modes, timeline_of

WATCH = Receiver(1, gps_error=0.5, states_accuracy=False)
PHONE = Receiver(15, gps_error=1.5, late_s=1, losses_per_hour=1, altitude_error_m=8)
SLOW_PHONE = Receiver(60, shares=(0.8, 0.17, 0.03), irregularity=0.5)
NETWORK_PHONE = Receiver(150, shares=(0.45, 0.43, 0.12), irregularity=0.5, hears_networks=True)
SEEDS = range(100, 110)
HIRTSHALS, OFF_THE_RIVIERA = (57.585, 9.96), (43.62, 7.3)


def timelines(plan, receiver, origin=INLAND):
    """`plan` has a mode and its goings for each ride, and seconds for each wait."""
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        legs = [wait(leg) if isinstance(leg, int) else (Mode(leg[0]), by.ride(leg[1:], rng)) for leg in plan]
        yield timeline_of(receive(outing_of(legs, rng), receiver, rng, START_MS, origin))


def rides(timeline):
    return [mode for mode, _ in groupby(trip.mode for trip in timeline.trips if trip.distance_m > 250)]


def share_told(plan, receiver, expected):
    return np.mean([rides(timeline) == expected for timeline in timelines(plan, receiver)])


def lasting(going, minutes, **changes):
    return replace(going, minutes=(minutes, minutes), **changes)


@pytest.mark.parametrize("receiver", [WATCH, PHONE, SLOW_PHONE, NETWORK_PHONE])
@pytest.mark.parametrize(
    "ride",
    [
        pytest.param(("walk", lasting(by.STROLL, 30)), id="walk"),
        pytest.param(("cycle", lasting(by.TOWN_BICYCLE, 30, cruise_mps=(4, 5.5))), id="cycle"),
        pytest.param(("drive", by.TOWN_CAR, by.MAIN_ROAD, by.TOWN_CAR), id="drive"),
        pytest.param(("rail", lasting(by.HIGH_SPEED, 30)), id="rail"),  # Any longer could reach the sea.
    ],
)
def test_the_common_modes_are_told_at_any_rate(ride, receiver):
    assert share_told([ride], receiver, [ride[0]]) >= 0.7


@pytest.mark.parametrize("receiver", [WATCH, PHONE, SLOW_PHONE])
@pytest.mark.parametrize(
    "ride",
    [
        pytest.param(("drive", by.TOWN_CAR, lasting(by.JAM, 5, cruise_mps=(2, 3)), by.TOWN_CAR), id="jam"),
        pytest.param(("cycle", lasting(by.TOWN_BICYCLE, 25, cruise_mps=(3, 3.8))), id="slow bicycle"),
        pytest.param(("drive", by.TOWN_CAR, lasting(by.AUTOBAHN, 50), by.TOWN_CAR), id="fast motorway"),
        pytest.param(("rail", lasting(by.LOCAL_TRAIN, 30)), id="train at a car's speed"),
        pytest.param(("drive", lasting(by.PASS_ROAD, 20, slope=(-0.1, -0.08))), id="down a pass"),
    ],
)
def test_speed_alone_does_not_name_the_mode(ride, receiver):
    assert share_told([ride], receiver, [ride[0]]) >= 0.8


@pytest.mark.parametrize("receiver", [WATCH, PHONE, SLOW_PHONE])
def test_a_change_of_vehicle_needs_no_walk(receiver):
    bicycle = ("cycle", lasting(by.TOWN_BICYCLE, 12, cruise_mps=(4, 5.5)))
    plan = [bicycle, 240, ("rail", lasting(by.LOCAL_TRAIN, 25)), 60, bicycle]
    assert share_told(plan, receiver, ["cycle", "rail", "cycle"]) >= 0.8


@pytest.mark.parametrize("receiver", [WATCH, PHONE])
def test_an_underground_ride_is_by_rail(receiver):
    walk = ("walk", lasting(by.STROLL, 8))
    plan = [walk, 120, ("rail", lasting(by.METRO, 12, covered=(2, 2))), walk]
    longest = [max(timeline.trips, key=lambda trip: trip.distance_m).mode for timeline in timelines(plan, receiver)]
    assert longest.count("rail") >= 0.7 * len(longest)


@pytest.mark.parametrize("receiver", [WATCH, PHONE, SLOW_PHONE])
def test_lifts_and_pistes_are_not_driven_or_cycled(receiver):
    metres = Counter()
    for timeline in timelines([("lift", by.CABLE), 45, ("ski", by.PISTE), 180] * 4, receiver):
        for trip in timeline.trips:
            metres[trip.mode] += trip.distance_m
    assert min(metres["ski"], metres["lift"]) > 0.3 * metres.total()
    assert metres["drive"] + metres["cycle"] + metres["rail"] < 0.05 * metres.total()


@pytest.mark.parametrize("every_s", [10, 60])
def test_a_car_ferry_is_a_boat_between_two_drives(every_s):
    track = Track(every_s, origin=HIRTSHALS, seed=1).silence(0, 6000, -12_000).stay(20)
    track.go(6000, -5000, 20).go(0, -5000, 17).go(0, 0, 14).stay(5).go(-1000, 2000, 4).go(-30_000, 30_000, 11)
    track.go(-6000, 6000, 11).go(-1000, 2000, 11).go(0, 0, 4).stay(5).go(0, -4000, 15).go(9000, -9000, 21).stay(20)
    assert rides(timeline_of(track)) == ["drive", "boat", "drive"]


@pytest.mark.parametrize("speed_mps", [2, CYCLE, 12])
def test_a_boat_within_sight_of_the_coast_is_a_boat(speed_mps):
    assert modes(timeline_of(Track(origin=OFF_THE_RIVIERA, seed=1).go(9000, 5000, speed_mps))) == ["boat"]


def test_a_long_bridge_is_driven():
    across_the_great_belt = Track(15, origin=(55.3, 10.72), seed=1).go(8000, 0, 30).go(17_000, 3000, 30)
    assert modes(timeline_of(across_the_great_belt.go(24_000, 5500, 30).go(36_000, 6000, 30))) == ["drive"]


@pytest.mark.parametrize(
    ("name", "kilometres"),
    [
        ("autobahn.rec", {"drive": 150}),
        ("bike_and_train.rec", {"cycle": 5.5, "rail": 33}),
        ("car_ferry.rec", {"drive": 115, "boat": 132}),
        ("ski_day.csv", {"lift": 18, "ski": 24}),
    ],
)
def test_the_shared_cases(shared, name, kilometres):
    found = Counter()
    for trip in timeline_of(read_history([shared / "data/cases" / name]).points).trips:
        found[trip.mode] += trip.distance_m / 1000
    assert {mode: km for mode, km in found.items() if km > 0.5} == pytest.approx(kilometres, rel=0.06)


def test_a_slow_ride_in_one_silence_is_no_part_of_the_walks_beside_it():
    track = Track(10, seed=1).go(800, 0, WALK).silence(37, 10_000).go(10_800, 0, WALK)
    assert [trip.mode == "walk" for trip in timeline_of(track).trips] == [True, False, True]


@pytest.mark.parametrize(
    ("speed_mps", "activity", "mode"),
    [
        (3.2, Activity.CYCLING, "cycle"),
        (4.3, Activity.RUNNING, "run"),
        (1.3, Activity.RUNNING, "walk"),
        (6, Activity.IN_VEHICLE, "drive"),
        (10.5, Activity.CYCLING, "cycle"),
        (2, Activity.BOATING, "boat"),
        (3.5, Activity.SKIING, "ski"),
        (28, Activity.CYCLING, "drive"),
        (15, Activity.WALKING, "drive"),
        (15, Activity.STILL, "drive"),
    ],
)
@pytest.mark.parametrize("every_s", [5, 90])
def test_what_the_phone_said_settles_a_doubt_but_not_the_impossible(speed_mps, activity, mode, every_s):
    track = Track(every_s, seed=1).go(speed_mps * 700, 0, speed_mps).go(speed_mps * 700, speed_mps * 700, speed_mps)
    assert modes(timeline_of(track.points(activity=activity))) == [mode]


def test_a_few_wrong_words_from_the_phone_split_no_trip():
    points = Track(15, seed=1).go(6000, 0, CYCLE).points(activity=Activity.CYCLING)
    points.activity[30:34] = Activity.IN_VEHICLE
    assert modes(timeline_of(points)) == ["cycle"]


@pytest.mark.parametrize("metres", range(5000, 5200, 25))
def test_a_run_turns_into_no_ride_without_a_halt(metres):
    assert len(timeline_of(Track(60, seed=metres).stay(20).go(metres, 0, 2.85).stay(20)).trips) == 1


def test_a_long_way_that_no_point_saw_has_no_mode():
    assert modes(timeline_of(Track(300).stay(60).silence(180, 0, -280_000).stay(60))) == ["unknown"]


def test_a_trips_mode_does_not_depend_on_what_else_is_worked_out_with_it():
    def day(minute):
        return (
            Track(10, seed=minute, minute=minute).stay(20).go(700, 0, WALK).go(9000, 0, DRIVE).go(0, 0, CYCLE).stay(20)
        )

    alone, together = timeline_of(day(3000)).trips, timeline_of(day(0), day(3000)).trips
    assert [(minutes(trip), trip.mode) for trip in together[-len(alone) :]] == [(minutes(t), t.mode) for t in alone]


def test_training_repeats_and_gives_layers_of_the_shipped_shape():
    def trained():
        rng = np.random.default_rng(1)
        return train_modes.train(*train_modes.lessons(40, rng), rng)

    for first, second, shipped in zip(trained(), trained(), mode_network.trained_layers(), strict=True):
        assert np.array_equal(first, second)
        assert first.shape == shipped.shape
