"""How people and vehicles move, second by second, on ways that are made up as they go.

The figures are round ones from everyday knowledge: speed limits, timetables, and what passengers can stand.
Each is a range, from which every ride draws its own value.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.items import Mode

type Range = tuple[float, float]
NEVER = (1e9, 1e9)
CREEP_MPS = 0.3
MOST_MARKS = 3000  # The marks along a way, between which its speed and heading are taken as even.


@dataclass(frozen=True)
class Going:
    """One kind of going, such as a car in town or a train between cities."""

    minutes: Range  # At cruising speed.
    cruise_mps: Range
    acceleration_mps2: Range
    unevenness: Range  # How far the cruising speed strays, as a share of it.
    stop_every_m: Range
    stop_s: Range
    corner_every_m: Range
    bend_radius_m: Range
    on_rails: bool = False  # Even stops, long straights, and nothing that cuts in ahead.
    traffic: Range = (0.0, 0.0)  # How often there is a queue at a stop, and how much slower the next block may be.
    slow_zone_every_m: Range = NEVER  # Roadworks, a village or a lorry ahead.
    slope: Range = (0.0, 0.0)  # Without one, the way rolls gently.
    covered: Range = (0.0, 0.0)  # The share of the way with no sky. Below 0 is none, and above 1 all.


STROLL = Going((2, 30), (0.8, 1.75), (1, 1), (0.03, 0.2), (150, 3000), (5, 120), (60, 700), (80, 1500))
HIKE = Going((20, 90), (0.6, 1.4), (1, 1), (0.1, 0.3), (200, 2000), (15, 150), (80, 900), (40, 300), slope=(-0.3, 0.3))
JOG = Going((12, 60), (2.3, 4.0), (1, 1), (0.02, 0.09), (1500, 20_000), (5, 40), (150, 1500), (80, 1500))

TOWN_BICYCLE = Going((4, 45), (2.5, 6), (0.4, 1), (0.05, 0.25), (350, 5000), (8, 70), (200, 2500), (200, 8000))
CITY_BICYCLE = Going((5, 35), (4.2, 7.8), (0.5, 1.2), (0.05, 0.16), (200, 1000), (8, 70), (300, 2500), (300, 12_000))
FAST_BICYCLE = Going((25, 90), (6, 8.8), (0.4, 1), (0.06, 0.18), (2000, 30_000), (8, 50), (500, 6000), (200, 4000))

TOWN_CAR = Going(
    (2, 18), (10, 18), (0.7, 2.2), (0.1, 0.35), (300, 2500), (8, 80), (250, 3000), (200, 12_000), traffic=(0.05, 0.7)
)
BUS = Going(
    (4, 35), (8.5, 15), (0.4, 1.2), (0.12, 0.35), (280, 1200), (12, 70), (700, 5000), (400, 12_000), traffic=(0.15, 0.8)
)
JAM = Going((1, 8), (2, 8), (0.4, 1.2), (0.3, 0.7), (50, 700), (5, 70), (2000, 20_000), (800, 12_000))
VILLAGE_ROAD = Going((4, 30), (8, 17), (0.8, 2), (0.04, 0.2), (2500, 40_000), (8, 60), (700, 8000), (200, 3000))
PASS_ROAD = Going((8, 30), (8, 16), (0.8, 2), (0.1, 0.3), NEVER, (5, 20), (300, 1500), (60, 300), slope=(-0.1, 0.1))
MAIN_ROAD = Going(
    (3, 35),
    (14, 26),
    (0.6, 2),
    (0.06, 0.3),
    (1500, 25_000),
    (8, 70),
    (2000, 12_000),
    (350, 6000),
    traffic=(0.05, 0.5),
    slow_zone_every_m=(3000, 30_000),
    covered=(-0.4, 0.15),
)
RING_ROAD = replace(
    MAIN_ROAD,
    acceleration_mps2=(0.3, 1.2),
    unevenness=(0.1, 0.3),
    stop_every_m=(10_000, 1e5),
    corner_every_m=(5000, 40_000),
    bend_radius_m=(900, 15_000),
)
MOTORWAY = Going(
    (5, 120),
    (22, 37),
    (0.3, 1.5),
    (0.02, 0.18),
    (1e5, 1e6),
    (10, 60),
    (25_000, 4e5),
    (1200, 9000),
    slow_zone_every_m=(10_000, 1e5),
    covered=(-0.3, 0.15),
)
AUTOBAHN = replace(
    MOTORWAY,
    cruise_mps=(36, 52),
    acceleration_mps2=(0.7, 2),
    slow_zone_every_m=(6000, 40_000),
    bend_radius_m=(2000, 12_000),
)

TRAM = Going((5, 25), (11, 17), (0.8, 1.2), (0.02, 0.1), (450, 900), (18, 35), (2500, 12_000), (500, 6000), True)
METRO = Going(
    (4, 35), (14, 23), (0.5, 1.1), (0.02, 0.12), (800, 2400), (20, 55), NEVER, (500, 6000), True, covered=(0.3, 2)
)
SURFACE_METRO = replace(METRO, acceleration_mps2=(0.25, 1), stop_every_m=(1000, 4000), covered=(-0.5, 0.4))
LOCAL_TRAIN = Going(
    (7, 50),
    (20, 40),
    (0.3, 0.9),
    (0.02, 0.14),
    (2000, 10_000),
    (30, 100),
    NEVER,
    (900, 20_000),
    True,
    covered=(-0.4, 0.25),
)
INTERCITY = Going(
    (25, 150),
    (20, 56),
    (0.06, 0.4),
    (0.02, 0.2),
    (15_000, 120_000),
    (60, 300),
    NEVER,
    (1500, 20_000),
    True,
    covered=(-0.2, 0.2),
)
HIGH_SPEED = replace(
    INTERCITY, minutes=(20, 100), cruise_mps=(55, 88), stop_every_m=(50_000, 3e5), bend_radius_m=(7000, 50_000)
)

HARBOUR = Going((2, 12), (2, 5), (0.03, 0.15), (0.05, 0.3), NEVER, (0, 0), NEVER, (300, 3000))
FERRY = Going((8, 120), (4, 14), (0.03, 0.2), (0.005, 0.06), NEVER, (0, 0), NEVER, (2000, 80_000))
FAST_FERRY = replace(FERRY, cruise_mps=(13, 20))
YACHT = Going((30, 150), (1.5, 4), (0.03, 0.1), (0.05, 0.25), NEVER, (0, 0), (1500, 20_000), (1500, 20_000))

CABLE = Going((3, 12), (2.2, 8), (0.5, 1), (0.001, 0.02), (3000, 50_000), (15, 60), NEVER, NEVER, slope=(0.17, 0.55))
CABLE_DOWN = replace(CABLE, slope=(-0.55, -0.2))
PISTE = Going(
    (2, 9), (4, 14), (0.8, 2), (0.15, 0.45), (250, 1500), (10, 90), (150, 2000), (40, 250), slope=(-0.35, -0.14)
)


class Way(NamedTuple):
    """Marks along a way, each with what it took to get there from the last."""

    seconds: NDArray
    metres: NDArray
    turn_rad: NDArray
    climb_m: NDArray
    is_covered: NDArray


def between(limits: Range, rng: np.random.Generator) -> float:
    """Small values are as well represented as large ones, where the range allows it."""
    low, high = limits
    return float(np.exp(rng.uniform(np.log(low), np.log(high))) if low > 0 else rng.uniform(low, high))


def pick[T](weights: dict[T, float], rng: np.random.Generator) -> T:
    return list(weights)[rng.choice(len(weights), p=np.array(list(weights.values())) / sum(weights.values()))]


# The goings that make up one ride, and how common each such ride is within its mode.
RIDES: dict[Mode, dict[tuple[Going, ...], float]] = {
    Mode.WALK: {(STROLL,): 9, (HIKE,): 1},
    Mode.RUN: {(JOG,): 1},
    Mode.CYCLE: {(TOWN_BICYCLE,): 5, (CITY_BICYCLE,): 5, (FAST_BICYCLE,): 1},
    Mode.DRIVE: {
        (TOWN_CAR,): 6,
        (BUS,): 4.5,
        (BUS, JAM, BUS): 2,
        (TOWN_CAR, JAM, TOWN_CAR): 1,
        (VILLAGE_ROAD,): 3,
        (VILLAGE_ROAD, MAIN_ROAD, VILLAGE_ROAD): 1,
        (MAIN_ROAD,): 1.5,
        (RING_ROAD,): 1.5,
        (TOWN_CAR, RING_ROAD, TOWN_CAR): 1.5,
        (BUS, RING_ROAD): 0.5,
        (MOTORWAY,): 1,
        (TOWN_CAR, MAIN_ROAD, TOWN_CAR): 2.5,
        (TOWN_CAR, MAIN_ROAD, JAM, MAIN_ROAD): 1,
        (TOWN_CAR, MOTORWAY, TOWN_CAR): 1.5,
        (TOWN_CAR, MOTORWAY, JAM, MOTORWAY, TOWN_CAR): 0.5,
        (TOWN_CAR, AUTOBAHN, TOWN_CAR): 0.9,
        (TOWN_CAR, PASS_ROAD): 0.5,
    },
    Mode.RAIL: {
        (TRAM,): 0.2,
        (METRO,): 3.5,
        (SURFACE_METRO,): 3,
        (LOCAL_TRAIN,): 3,
        (INTERCITY,): 1.3,
        (HIGH_SPEED,): 0.5,
    },
    Mode.BOAT: {(HARBOUR, FERRY, HARBOUR): 4, (FERRY,): 2, (HARBOUR, FAST_FERRY, HARBOUR): 1, (YACHT,): 1},
    Mode.SKI: {(PISTE,): 1},
    Mode.LIFT: {(CABLE,): 9, (CABLE_DOWN,): 1},
}


def ride(goings: tuple[Going, ...], rng: np.random.Generator) -> Way:
    """From rest to rest, as fast as the goings' speeds, bends, stops and acceleration allow."""
    metres, turn_rad, climb_m, is_covered, limit_mps, stop_s, acceleration_mps2 = map(
        np.concatenate, zip(*(_lay_out(going, rng) for going in goings), strict=True)
    )
    limit_mps[[0, -1]] = CREEP_MPS
    gain = np.cumsum(2 * acceleration_mps2 * metres)  # Of the speed's square.
    sped_up = np.minimum.accumulate(limit_mps**2 - gain) + gain
    slowed = np.minimum.accumulate((limit_mps**2 + gain)[::-1])[::-1] - gain
    speed_mps = np.sqrt(np.maximum(np.minimum(sped_up, slowed), CREEP_MPS**2))
    seconds = 2 * metres / (speed_mps + np.roll(speed_mps, 1))
    stops = np.flatnonzero(stop_s) + 1
    metres, turn_rad, climb_m = (np.insert(column, stops, 0) for column in (metres, turn_rad, climb_m))
    is_covered = np.insert(is_covered, stops, is_covered[stops - 1])
    return Way(np.insert(seconds, stops, stop_s[stops - 1]), metres, turn_rad, climb_m, is_covered)


def there_and_back(way: Way) -> Way:
    turn_rad = np.r_[way.turn_rad, np.pi, -way.turn_rad[:0:-1]]
    seconds, metres, is_covered = (np.r_[column, column[::-1]] for column in (way.seconds, way.metres, way.is_covered))
    return Way(seconds, metres, turn_rad, np.r_[way.climb_m, -way.climb_m[::-1]], is_covered)


def steady(mode: Mode, rng: np.random.Generator) -> Way:
    """Straight lines at one speed, as in a path that a program drew between a few positions."""
    speeds_mps = {
        Mode.WALK: (0.8, 1.9),
        Mode.RUN: (2.5, 3.5),
        Mode.CYCLE: (4, 9),
        Mode.DRIVE: (10.5, 38),
        Mode.RAIL: (58, 90),
    }
    count = rng.integers(1, 5)
    seconds = np.array([between((120, 2400), rng) for _ in range(count)])
    turn_rad = rng.uniform(-2, 2, count) * (0.1 if mode == Mode.RAIL else 1)
    return Way(seconds, seconds * between(speeds_mps[mode], rng), turn_rad, np.zeros(count), np.zeros(count, bool))


def _lay_out(going: Going, rng: np.random.Generator) -> tuple[NDArray, ...]:
    cruise_mps = rng.uniform(*going.cruise_mps)
    length_m = cruise_mps * 60 * between(going.minutes, rng)
    count = min(int(length_m / cruise_mps / 2) + 2, MOST_MARKS)
    along_m, mark_m = np.linspace(0, length_m, count, retstep=True)

    def wave(period_m: float) -> NDArray:
        knots = rng.standard_normal(int(length_m / period_m) + 2)
        return 1.2 * np.interp(along_m / period_m, np.arange(len(knots)), knots)

    def marks(every_m: Range, by_plan: bool = False) -> NDArray[np.intp]:
        mean_m, shape = between(every_m, rng), 8 if by_plan else 1.5
        at_m = np.cumsum(rng.gamma(shape, mean_m / shape, int(2 * length_m / mean_m) + 2))
        return (at_m[at_m < length_m] / mark_m).astype(np.intp)

    by_traffic = between((0.1, 0.3) if going.on_rails else (0.15, 0.9), rng)
    straying = by_traffic * wave(cruise_mps * between((12, 60), rng)) + 0.8 * wave(cruise_mps * between((60, 500), rng))
    limit_mps = cruise_mps * np.exp(between(going.unevenness, rng) * np.clip(straying, -3, 1.3))
    for first in marks(going.slow_zone_every_m):
        limit_mps[first : first + int(between((15, 400), rng) * cruise_mps / mark_m)] = cruise_mps * rng.uniform(
            0.4, 0.8
        )
    radius_m = between(going.bend_radius_m, rng)
    turn_rad = mark_m / radius_m * wave(min(radius_m * between((0.15, 0.8), rng), 3000))
    if going.on_rails:
        turn_rad *= np.abs(turn_rad) > mark_m / radius_m
    stops, stop_s = marks(going.stop_every_m, going.on_rails), np.zeros(count)
    corners = marks(going.corner_every_m)
    if not going.on_rails:  # Some stops are at junctions.
        corners = np.union1d(corners, stops[rng.random(len(stops)) < rng.uniform(-0.2, 0.3)])
    turn_rad[corners] += rng.choice([-1, 1], len(corners)) * rng.normal(1.4, 0.35, len(corners))
    limit_mps[corners] = np.minimum(limit_mps[corners], max(cruise_mps * rng.uniform(0.3, 0.6), 3.5))
    traffic = between(going.traffic, rng)
    limit_mps *= 1 - traffic * (rng.random(len(stops) + 1) ** 2)[stops.searchsorted(np.arange(count))]
    queues = stops[rng.random(len(stops)) < traffic]
    stops = np.union1d(stops, np.maximum(queues - rng.uniform(20, 150, len(queues)) // mark_m - 1, 0).astype(np.intp))
    limit_mps[stops] = CREEP_MPS
    stop_s[stops] = between(going.stop_s, rng) * rng.lognormal(0, 0.25 if going.on_rails else 0.6, len(stops))
    slope = rng.uniform(*going.slope) * (1 + 0.3 * wave(200)) + between((0.002, 0.04), rng) * wave(800)
    cover = wave(between((800, 8000), rng))
    is_covered = cover.argsort().argsort() < rng.uniform(*going.covered) * count
    if going.on_rails:  # Many stations have a roof.
        roofed = stops[rng.random(len(stops)) < rng.uniform(-0.5, 0.8)]
        is_covered[(roofed[:, None] + np.arange(-6, 10)).clip(0, count - 1)] = True
    acceleration_mps2 = np.full(count, rng.uniform(*going.acceleration_mps2))
    return np.full(count, mark_m), turn_rad, slope * mark_m, is_covered, limit_mps, stop_s, acceleration_mps2
