"""A courier's years, as visits and trips and not as points: about 22,000 visits a year, to thousands of addresses."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np

from analysis.core.geo import path_length_m
from analysis.core.items import TRACK_POINT, Mode, Trip, Visit
from base.times import DAY_MS, HOUR_MS, MINUTE_MS, to_ms

FIRST_MONDAY_MS = to_ms(datetime(2019, 1, 7, tzinfo=UTC))
ZONE = "Europe/Paris"
CITY_DEG, CITY_RADIUS_DEG = np.array([48.27, 1.63]), np.array([0.1, 0.15])
HOME_DEG, DEPOT_DEG = CITY_DEG - [0.04, 0.05], CITY_DEG
ADDRESSES = 30_000
DELIVERIES_A_DAY = 82
SCATTER_DEG = 6e-5  # About 6 m.
COMMUTE_MS, COMMUTE_POINTS = 20 * MINUTE_MS, 30


def courier(years: int, seed: int = 1) -> tuple[list[Visit], list[Trip]]:
    """Five days a week: from home to the depot, a round of deliveries, the depot again, and home."""
    rng = np.random.default_rng(seed)
    addresses_deg = CITY_DEG + rng.uniform(-1, 1, (ADDRESSES, 2)) * CITY_RADIUS_DEG
    visits, home_since_ms = [], FIRST_MONDAY_MS

    def visit(start_ms: int, end_ms: int, where_deg: np.ndarray) -> None:
        lat_deg, lon_deg = (where_deg + rng.normal(0, SCATTER_DEG, 2)).tolist()
        visits.append(Visit(start_ms, end_ms, lat_deg, lon_deg, rng.uniform(5, 18), ZONE, "Voves", "FR"))

    for day in (day for day in range(365 * years) if day % 7 < 5):
        now_ms = FIRST_MONDAY_MS + day * DAY_MS + 5 * HOUR_MS + int(rng.integers(15 * MINUTE_MS))
        visit(home_since_ms, now_ms, HOME_DEG)
        visit(now_ms + COMMUTE_MS, now_ms := now_ms + COMMUTE_MS + 3 * HOUR_MS, DEPOT_DEG)
        for address_deg in rng.choice(addresses_deg, DELIVERIES_A_DAY):
            visit(now_ms + MINUTE_MS, now_ms := now_ms + int(rng.uniform(4, 10) * MINUTE_MS), address_deg)
        visit(now_ms + 5 * MINUTE_MS, now_ms := now_ms + 2 * HOUR_MS, DEPOT_DEG)
        home_since_ms = now_ms + COMMUTE_MS
    visit(home_since_ms, home_since_ms + 8 * HOUR_MS, HOME_DEG)
    return visits, list(_trips(visits, rng))


def _trips(visits: list[Visit], rng: np.random.Generator) -> Iterator[Trip]:
    """Straight between deliveries, and by one of three bends between home and the depot."""
    for origin, destination in pairwise(visits):
        is_commute = destination.start_ms - origin.end_ms == COMMUTE_MS
        share = np.linspace(0, 1, COMMUTE_POINTS if is_commute else 2)
        bend_deg = np.sin(np.pi * share) * (rng.choice([0, 0.01, -0.01]) + rng.normal(0, SCATTER_DEG, len(share)))
        track = np.empty(len(share), TRACK_POINT)
        track["time_ms"] = origin.end_ms + share * (destination.start_ms - origin.end_ms)
        track["lat_deg"] = origin.lat_deg + share * (destination.lat_deg - origin.lat_deg) + bend_deg
        track["lon_deg"] = origin.lon_deg + share * (destination.lon_deg - origin.lon_deg)
        track["accuracy_m"] = 10
        distance_m = path_length_m(track["lat_deg"], track["lon_deg"])
        yield Trip(origin.end_ms, destination.start_ms, Mode.DRIVE, distance_m, track, ZONE, ZONE)
