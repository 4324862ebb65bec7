"""The four filters of Kirmse et al. 2011, section 3.2. They run on each device's points alone."""

from collections.abc import Iterable, Mapping

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.items import Reason
from analysis.core.timeline.false_stretches import find_impossible
from analysis.core.timeline.fixes import VAGUE_M, Fix, Fixes, Rows, apart_m, elapsed_s, is_back, is_vague, noise_m
from analysis.core.timeline.speed_filter import is_possible
from analysis.core.world import World
from ingest.columns import Points
from ingest.software import launch_ms

NULL_ISLAND_M = 1000.0  # A receiver with no position reports 0, 0.
VOYAGE_POINTS = 3
VOYAGE_SILENCE_S = 6 * 3600

JITTER_DISTANCE_M = 200.0  # The paper's D
JITTER_WINDOW_S = 6 * 3600  # The paper's "few hours"
JUMP_M = 400.0
JUMP_WINDOW_S = 15 * 60  # Longer could be an errand that one point saw.
JUMP_SUDDENNESS = 3.0


def find_reasons(
    points: Points, fixes: Fixes, rows_by_device: Iterable[Rows], world: World, software: Mapping[int, str]
) -> NDArray[np.uint8]:
    """A Reason for each point. Each filter sees only what the ones before it kept."""
    reasons = np.zeros(len(points), np.uint8)
    at_sea = ~world.over_land(points.lat_deg, points.lon_deg)
    is_accurate = fixes["accuracy_m"] <= VAGUE_M
    any_at_sea = at_sea.any()

    def without(rows: Rows, rejected: NDArray[np.bool_], reason: Reason) -> Rows:
        if not rejected.any():
            return rows
        reasons[rows[rejected]] = reason
        return rows[~rejected]

    for rows in rows_by_device:
        earliest_ms = launch_ms(software.get(int(points.device[rows[0]]), ""))
        rows = without(rows, points.time_ms[rows] < earliest_ms, Reason.BEFORE_LAUNCH)
        if any_at_sea:
            rows = without(rows, _find_adrift(fixes, rows, at_sea), Reason.OFF_LAND)
        rows = without(rows, _find_jitter(fixes, rows), Reason.JITTER)
        rows = without(rows, find_impossible(fixes, rows, world), Reason.IMPOSSIBLE_SPEED)
        rows = without(rows, _find_jitter(fixes, rows), Reason.JITTER)  # What an impossible point vouched for.
        rows = rows[is_accurate[rows]]
        without(rows, _find_lone_jumps(fixes, rows), Reason.JITTER)
    return reasons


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
        if is_vague(fix) or (fix.x > 0 and abs(fix.y) < NULL_ISLAND_M and abs(fix.z) < NULL_ISLAND_M):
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


@njit(cache=True)
def _find_lone_jumps(fixes: Fixes, rows: Rows) -> NDArray[np.bool_]:
    """Jitter that claims to be accurate, as from a Wi-Fi router that has moved house.

    One point lies far out and the next is back, much faster than the phone moved before or after.
    """
    jumps = np.zeros(len(rows), np.bool_)
    for i in range(2, len(rows) - 2):
        before, fix, after = fixes[rows[i - 1]], fixes[rows[i]], fixes[rows[i + 1]]
        if jumps[i - 1] or apart_m(before, fix) < JUMP_M + 3 * fix.accuracy_m or not is_back(before, fix, after):
            continue
        seconds = elapsed_s(before, after)
        around_mps = max(_certain_mps(fixes[rows[i - 2]], before), _certain_mps(after, fixes[rows[i + 2]]))
        is_sudden = apart_m(before, fix) + apart_m(fix, after) > JUMP_SUDDENNESS * around_mps * seconds
        is_fresher = apart_m(before, after) == 0 and fix.accuracy_m < after.accuracy_m  # They repeat one old fix.
        jumps[i] = is_sudden and seconds <= JUMP_WINDOW_S and not is_fresher
    return jumps


@njit(cache=True)
def _certain_mps(a: Fix, b: Fix) -> float:
    return (apart_m(a, b) - noise_m(a, b)) / max(elapsed_s(a, b), 1.0)
