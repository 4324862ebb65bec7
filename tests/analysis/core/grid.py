"""Tracks on a metre grid, short enough to work out by hand. Minutes count from the track's start."""

import math
from dataclasses import replace

import numpy as np

from analysis.core.geo import EARTH_RADIUS_M, distance_m
from analysis.core.items import Position
from analysis.core.timeline.build import build_timeline
from analysis.geodata.world import offline_world
from ingest.columns import Points

START_MS = 1_772_409_600_000  # Monday 2 March 2026, midnight UTC
FIELDS = Position(48.2, 1.7)  # Inland France, far from any airport.
WALK, RUN, CYCLE, DRIVE = 1.4, 3.0, 5.0, 15.0  # m/s


def at(minute):
    return START_MS + round(minute * 60_000)


def minutes(item):
    return (item.start_ms - START_MS) / 60_000, (item.end_ms - START_MS) / 60_000


def grid(east_m, north_m=0, origin=FIELDS):
    lon_deg = origin[1] + math.degrees(east_m / EARTH_RADIUS_M) / math.cos(math.radians(origin[0]))
    return Position(origin[0] + math.degrees(north_m / EARTH_RADIUS_M), (lon_deg + 180) % 360 - 180)


def off_m(visit, east_m, north_m=0, origin=FIELDS):
    return float(distance_m(visit.lat_deg, visit.lon_deg, *grid(east_m, north_m, origin)))


class Track:
    """A phone that reports every `every_s`, with noise to match its accuracy if it has a seed."""

    def __init__(self, every_s=30, accuracy_m=10, origin=FIELDS, seed=None, minute=0):
        self.every_s, self.accuracy_m, self.origin = every_s, accuracy_m, origin
        self.rng = None if seed is None else np.random.default_rng(seed)
        self.second, self.here, self.rows = minute * 60.0, np.zeros(2), []

    def report(self, east_m=None, north_m=0, accuracy_m=None):
        """One point, here or wrongly elsewhere."""
        accuracy_m = accuracy_m or self.accuracy_m
        where = self.here if east_m is None else np.array([east_m, north_m])
        noise_m = self.rng.normal(0, accuracy_m / 1.5, 2) if self.rng else 0
        self.rows.append((at(self.second / 60), *grid(*(where + noise_m), self.origin), accuracy_m))
        self.second += self.every_s
        return self

    def stay(self, minutes, **where):
        for _ in range(round(minutes * 60 / self.every_s)):
            self.report(**where)
        return self

    def go(self, east_m, north_m, speed_mps, accuracy_m=None):
        way = np.array([east_m, north_m]) - self.here
        count = max(1, round(np.hypot(*way) / speed_mps / self.every_s))
        for _ in range(count):
            self.report(accuracy_m=accuracy_m)
            self.here = self.here + way / count
        return self

    def silence(self, minutes, east_m=None, north_m=0, origin=None):
        """No points, and then perhaps somewhere else."""
        self.second += minutes * 60
        if origin:
            self.origin, self.here = origin, np.zeros(2)
        if east_m is not None:
            self.here = np.array([east_m, north_m], float)
        return self

    def points(self, **columns):
        time_ms, lat_deg, lon_deg, accuracy_m = zip(*self.rows, strict=True)
        return Points.of(time_ms, lat_deg, lon_deg, **{"accuracy_m": accuracy_m, **columns})


def timeline_of(*sources, **options):
    """The timeline of some tracks or points, each from a device of its own."""
    parts = [source.points() if isinstance(source, Track) else source for source in sources]
    parts = [replace(part, device=np.full(len(part), number, np.int32)) for number, part in enumerate(parts)]
    return build_timeline(Points.concatenate(parts).distinct(), offline_world(), **options)


def modes(timeline):
    return [trip.mode for trip in timeline.trips]


def total_m(timeline):
    return sum(trip.distance_m for trip in timeline.trips)


def errand(**phone):
    """Home until minute 60, a 6-minute drive, a shop 5.4 km east from 66 to 126, and home from 132 to 192."""
    return Track(**phone).stay(60).go(5400, 0, DRIVE).stay(60).go(0, 0, DRIVE).stay(60)
