"""The four filters of Kirmse et al. 2011, section 3.2. They run on each device's points alone."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.fixes import Fixes, Rows, apart_m, elapsed_s, is_vague
from analysis.core.items import Reason
from analysis.core.speed_filter import find_impossible, is_possible
from analysis.core.world import World
from ingest.columns import Points
from ingest.times import to_ms

LAUNCH_YEARS = {"google": 2009, "osmand": 2010, "gpslogger": 2010, "traccar": 2010, "owntracks": 2013, "overland": 2015}
FIRST_RECEIVERS_YEAR = 1989  # Hand-held GPS went on sale. Unset clocks say 1970, or 1980 in a GPS chip.

NULL_ISLAND_DEG = 0.01  # A receiver with no position reports 0, 0.
VOYAGE_POINTS = 3
VOYAGE_SILENCE_S = 6 * 3600

JITTER_DISTANCE_M = 200.0  # The paper's D
JITTER_WINDOW_S = 6 * 3600  # The paper's "few hours"


def find_reasons(points: Points, fixes: Fixes, world: World, software: Mapping[int, str]) -> NDArray[np.uint8]:
    """A Reason for each point. Each filter sees only what the ones before it kept."""
    reasons = np.zeros(len(points), np.uint8)
    at_sea = ~world.over_land(points.lat_deg, points.lon_deg)
    at_null_island = (np.abs(points.lat_deg) < NULL_ISLAND_DEG) & (np.abs(points.lon_deg) < NULL_ISLAND_DEG)

    def without(rows: Rows, rejected: NDArray[np.bool_], reason: Reason) -> Rows:
        reasons[rows[rejected]] = reason
        return rows[~rejected]

    for rows in rows_by_device(points.device):
        launch_ms = _launch_ms(software.get(int(points.device[rows[0]]), ""))
        rows = without(rows, points.time_ms[rows] < launch_ms, Reason.BEFORE_LAUNCH)
        rows = without(rows, at_null_island[rows], Reason.OFF_LAND)
        rows = without(rows, _find_adrift(fixes, rows, at_sea), Reason.OFF_LAND)
        rows = without(rows, _find_jitter(fixes, rows), Reason.JITTER)
        without(rows, find_impossible(fixes, rows), Reason.IMPOSSIBLE_SPEED)
    return reasons


def rows_by_device(device: NDArray[np.int32]) -> Iterator[Rows]:
    if device.size:
        order = np.argsort(device, kind="stable")
        yield from np.split(order, np.flatnonzero(np.diff(device[order])) + 1)


def _launch_ms(software: str) -> int:
    return to_ms(datetime(LAUNCH_YEARS.get(software, FIRST_RECEIVERS_YEAR), 1, 1, tzinfo=UTC))


@njit(cache=True)
def _find_adrift(fixes: Fixes, rows: Rows, at_sea: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Points on the open sea, unless in a run of three accurate points that a ferry or a plane could have joined."""
    adrift = np.zeros(len(rows), np.bool_)
    for i in range(len(rows)):
        adrift[i] = at_sea[rows[i]]
    run, last = 0, 0
    recent = np.zeros(VOYAGE_POINTS, np.intp)
    for i in range(len(rows)):
        fix, before = fixes[rows[i]], fixes[rows[last]]
        if is_vague(fix):
            continue
        if elapsed_s(before, fix) > VOYAGE_SILENCE_S or not is_possible(before, fix):
            run = 0
        if run == 0 or apart_m(before, fix) > 0:  # One wrong position, repeated, is no voyage.
            recent[run % VOYAGE_POINTS] = i
            run += 1
        if run >= VOYAGE_POINTS:
            adrift[i] = False
            for member in recent:
                adrift[member] = False
        last = i
    return adrift


@njit(cache=True)
def _find_jitter(fixes: Fixes, rows: Rows) -> NDArray[np.bool_]:
    """Vague points that lie far from the accurate points on both sides of them.

    The paper wants those two within D of each other. We add their distance to D instead, which is the
    same rule for a phone at rest, and also catches a far tower just before leaving or on the road.
    """
    jitter = np.zeros(len(rows), np.bool_)
    last = -1
    for i in range(len(rows)):
        after = fixes[rows[i]]
        if is_vague(after):
            continue
        if 0 <= last < i - 1 and elapsed_s(fixes[rows[last]], after) <= JITTER_WINDOW_S:
            before = fixes[rows[last]]
            for between in range(last + 1, i):
                fix = fixes[rows[between]]
                allowed_m = JITTER_DISTANCE_M + apart_m(before, after) + fix.accuracy_m
                jitter[between] = min(apart_m(fix, before), apart_m(fix, after)) > allowed_m
        last = i
    return jitter
