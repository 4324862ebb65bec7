"""Phones, which turn a true life into the points that a server would get."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import EARTH_RADIUS_M, to_xyz_m
from ingest.columns import Points, Source
from simulation.itinerary import Life, wrap_lon
from simulation.noise import cell_errors, gps_errors, wifi_errors

METRES_PER_DEGREE = EARTH_RADIUS_M * np.pi / 180
DAY_MS = 86_400_000
SETTLING_MS = 240_000  # How long a thrifty phone takes to notice that it has stopped.
ERRORS = {Source.GPS: gps_errors, Source.WIFI: wifi_errors, Source.CELL: cell_errors}
CHUNK_POINTS = 200_000  # Small enough to work in the processor's cache.


@dataclass(frozen=True)
class Phone:
    interval_s: float  # Between fixes, on average; 1 at least.
    shares: tuple[float, float, float]  # Of GPS, Wi-Fi and cell fixes.
    irregularity: float = 0.5  # From 0, a metronome, to 1.
    still_interval_s: float | None = None  # For a phone that dozes during a visit.
    moved_m: float = 0.0  # It reports only a fix this far from the last that it reported.
    jitters_per_day: float = 3.0  # Lone fixes that are confident and wrong by a kilometre or so.
    teleports_per_day: float = 0.3  # The same, by hundreds of kilometres.
    unset_clock_points: int = 3
    silences_per_day: float = 0.08  # Of one to six hours.

    def every(self, interval_s: float) -> "Phone":
        return replace(self, interval_s=interval_s)

    def faultless(self) -> "Phone":
        """The same noise, but no bad points and no silences."""
        return replace(self, jitters_per_day=0, teleports_per_day=0, unset_clock_points=0, silences_per_day=0)


MIXED = Phone(180, (0.17, 0.57, 0.26))  # The shares of Kirmse et al. 2011.
THRIFTY = Phone(90, (0.45, 0.43, 0.12), still_interval_s=1800, jitters_per_day=0.4, teleports_per_day=0.1)
LOGGER = Phone(30, (1, 0, 0), irregularity=0)
SIGNIFICANT = Phone(30, (0.5, 0.5, 0), moved_m=500, jitters_per_day=0.1, teleports_per_day=0.02)  # As OwnTracks starts.


@dataclass(frozen=True)
class Recording:
    points: Points  # In time order, at distinct whole seconds.
    is_bad: NDArray[np.bool_]  # The points that a filter should reject.


def record(life: Life, phone: Phone = MIXED, seed: int = 0) -> Recording:
    if phone.interval_s < 1:
        raise ValueError("A phone reports at most once a second.")
    rng = np.random.default_rng(seed)
    time_ms = _fix_times(life, phone, rng)
    lat_deg, lon_deg = life.positions(time_ms)
    source = rng.choice(np.array(list(ERRORS), np.uint8), len(time_ms), p=phone.shares)
    accuracy_m = np.empty(len(time_ms), np.float32)
    for start in range(0, len(time_ms), CHUNK_POINTS):
        rows = slice(start, start + CHUNK_POINTS)
        accuracy_m[rows] = _blur(time_ms[rows], lat_deg[rows], lon_deg[rows], source[rows], rng)
    if phone.moved_m:
        sent = _far_enough(lat_deg, lon_deg, phone.moved_m)
        time_ms, lat_deg, lon_deg = time_ms[sent], lat_deg[sent], lon_deg[sent]
        source, accuracy_m = source[sent], accuracy_m[sent]

    is_bad = np.zeros(len(time_ms), bool)
    days = (life.end_ms - life.start_ms) / DAY_MS
    for per_day, reach_m in ((phone.jitters_per_day, (700, 2500)), (phone.teleports_per_day, (2e5, 2e6))):
        wrong = rng.choice(len(time_ms), min(rng.poisson(per_day * days), len(time_ms) // 20), replace=False)
        lat_deg[wrong], lon_deg[wrong] = _thrown(lat_deg[wrong], lon_deg[wrong], reach_m, rng)
        accuracy_m[wrong], is_bad[wrong] = rng.integers(20, 70, len(wrong)), True
        source[wrong] = Source.WIFI if phone.shares[1] else Source.GPS
    unset = min(phone.unset_clock_points, len(time_ms))
    time_ms[:unset], is_bad[:unset] = 60_000 + 180_000 * np.arange(unset), True
    return Recording(Points.of(time_ms, lat_deg, wrap_lon(lon_deg), accuracy_m=accuracy_m, source=source), is_bad)


def _fix_times(life: Life, phone: Phone, rng: np.random.Generator) -> NDArray[np.int64]:
    count = int((life.end_ms - life.start_ms) / 1000 / phone.interval_s)
    offset_s = (np.arange(count) + phone.irregularity * rng.random(count)) * phone.interval_s
    time_ms = life.start_ms + offset_s.astype(np.int64) * 1000
    is_sent = np.diff(time_ms, prepend=-1) > 0
    if phone.still_interval_s:
        is_due = np.diff(offset_s // phone.still_interval_s, prepend=-1) > 0
        is_sent &= is_due | _is_within(time_ms, [(trip.start_ms, trip.end_ms + SETTLING_MS) for trip in life.trips])
    silence_count = rng.poisson(phone.silences_per_day * (life.end_ms - life.start_ms) / DAY_MS)
    starts_ms = rng.integers(life.start_ms, life.end_ms, silence_count).tolist()
    silences = [(start_ms, start_ms + int(rng.uniform(1, 6) * 3_600_000)) for start_ms in starts_ms]
    flights = [(flight.start_ms, flight.end_ms) for flight in life.flights]
    return time_ms[is_sent & ~_is_within(time_ms, silences + flights)]


def _far_enough(lat_deg: NDArray, lon_deg: NDArray, moved_m: float) -> list[int]:
    positions_m, sent = to_xyz_m(lat_deg, lon_deg).tolist(), [0]
    for row, position_m in enumerate(positions_m):
        if math.dist(position_m, positions_m[sent[-1]]) >= moved_m:
            sent.append(row)
    return sent


def _is_within(time_ms: NDArray, spans_ms: list[tuple[int, int]]) -> NDArray[np.bool_]:
    is_within = np.zeros(len(time_ms), bool)
    for first, last in np.searchsorted(time_ms, np.array(spans_ms, np.int64)).tolist():
        is_within[first:last] = True
    return is_within


def _blur(time_ms: NDArray, lat_deg: NDArray, lon_deg: NDArray, source: NDArray, rng: np.random.Generator) -> NDArray:
    """Add each source's errors to the positions, in place, and return the accuracies claimed."""
    # One scale for each degree of latitude keeps towers where they are while the phone moves north.
    east_scale = METRES_PER_DEGREE * np.cos(np.radians(np.trunc(lat_deg)))
    accuracy_m = np.empty(len(time_ms))
    for kind, errors in ERRORS.items():
        rows = np.flatnonzero(source == kind)
        true_m = np.column_stack([lon_deg[rows] * east_scale[rows], lat_deg[rows] * METRES_PER_DEGREE])
        error_m, accuracy_m[rows] = errors(time_ms[rows], true_m, rng)
        lon_deg[rows] += error_m[:, 0] / east_scale[rows]
        lat_deg[rows] += error_m[:, 1] / METRES_PER_DEGREE
    return np.rint(accuracy_m)


def _thrown(
    lat_deg: NDArray, lon_deg: NDArray, reach_m: tuple[float, float], rng: np.random.Generator
) -> tuple[NDArray, NDArray]:
    away_deg = rng.uniform(*reach_m, len(lat_deg)) / METRES_PER_DEGREE
    bearing = rng.uniform(0, 2 * np.pi, len(lat_deg))
    east_deg = away_deg * np.sin(bearing) / np.cos(np.radians(lat_deg))
    return np.clip(lat_deg + away_deg * np.cos(bearing), -89, 89), lon_deg + east_deg
