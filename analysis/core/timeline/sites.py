"""Sites: a warehouse, a hospital, a campus or a farm, where someone is at one place without standing still.

A position that drifts indoors looks the same. Both cross the same ground again and again, for hours, while a shopper
passes along a street once or twice, and an office worker is at one desk for most of the day.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise
from operator import itemgetter

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.geo import centre, distance_m
from analysis.core.items import Stay
from analysis.core.timeline.centres import ERRORS, STAY_RADIUS_M
from analysis.core.timeline.fixes import Fix, Fixes, apart_m, elapsed_s, is_vague
from analysis.core.timeline.stays import DRIFT_M, JOINED_WITHIN_M, LONG_STAY_MS
from analysis.core.timeline.tracks import thin_line
from analysis.core.timeline.visits import Span, duration_ms, overlapping, positions_deg
from base.times import HOUR_MS, MINUTE_MS

SITE_RADIUS_M = 600.0
LONGEST_REST_S = 6 * 3600  # A longer rest is a night or a shift in itself, and is no evidence of a site.
ADJOINING_MS = 20 * MINUTE_MS
PART_MS = 12 * HOUR_MS  # What goes on for longer is judged in parts, which end at UTC noon and midnight.

EDGE_SHARE = 0.2  # In this much of the time at each end, the person may still be on the way,
COVERED_M = 120.0  # unless they are this near to ground that they cover in the rest, or half its radius.

SHORTEST_S, SHIFT_S = 3600, 8 * 3600
STROLLING_MPS = 1.2  # Laps that average more are a walk, a run or a ride.
USUAL_WIDTH_M = 400.0
LEAST_ROAMING = 13.0  # Crossings times hours away from the chief spot: two or three in a shift, eight in two hours.
MOMENTS = 100

SITE = np.dtype(
    [
        ("first", "<i8"),  # Its first and last points in the thinned line.
        ("last", "<i8"),
        ("x", "<f8"),
        ("y", "<f8"),
        ("z", "<f8"),
        ("seconds", "<f8"),  # That its centre rests on.
        ("accuracy_m", "<f8"),
    ]
)
type Site = Fix  # One SITE record.


def with_sites(stays: list[Stay], fixes: Fixes, witnessed: Callable[[Span], bool]) -> list[Stay]:
    """The stays, with one in place of all the rests and walks of each time at a site."""
    parts, sites = _laid_over(stays, _find_sites(fixes, witnessed))
    if not sites:
        return parts
    joined = parts[:1]
    for earlier, later in pairwise(parts):
        if (earlier in sites or later in sites) and _adjoin(_as_lately(earlier, fixes), later):
            whole = joined.pop()
            leading = later if later in sites and duration_ms(whole) <= 1000 * LONGEST_REST_S else whole
            joined.append(leading._replace(start_ms=whole.start_ms, end_ms=later.end_ms))
        else:
            joined.append(later)
    return joined


def _find_sites(fixes: Fixes, witnessed: Callable[[Span], bool]) -> list[Stay]:
    line, _ = thin_line(fixes, [])
    times_ms = line["time_ms"]
    found = np.zeros(int(np.minimum(np.diff(times_ms) / 1000, LONGEST_REST_S).sum() // SHORTEST_S) + 1, SITE)
    found = found[: _sweep(line, fixes, found)]
    columns = (times_ms[found["first"]], times_ms[found["last"]], *positions_deg(found), found["accuracy_m"].round(1))
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [Stay._make((*row, witnessed(Span(*row[:2])))) for row in rows]


def _laid_over(stays: list[Stay], sites: list[Stay]) -> tuple[list[Stay], set[Stay]]:
    """All in time order, and the sites among them. A site yields to a stay that reaches well beyond it."""
    parts, laid, taken = [], set(), 0
    for site in sites:
        touched = overlapping(stays, site.start_ms, site.end_ms)
        parts += stays[taken : touched.start]
        start_ms, end_ms, taken = site.start_ms, site.end_ms, max(taken, touched.start)
        for stay in stays[taken : touched.stop]:
            if stay.end_ms > site.end_ms + ADJOINING_MS and stay.start_ms >= site.start_ms:
                end_ms = stay.start_ms
                break
            if stay.start_ms < site.start_ms - ADJOINING_MS or stay.end_ms > site.end_ms + ADJOINING_MS:
                parts.append(stay)
            else:
                start_ms, end_ms = min(start_ms, stay.start_ms), max(end_ms, stay.end_ms)
            taken += 1
        start_ms = max(start_ms, parts[-1].end_ms) if parts else start_ms
        if start_ms < end_ms:
            parts.append(site._replace(start_ms=start_ms, end_ms=end_ms))
            laid.add(parts[-1])
    return parts + stays[taken:], laid


def _as_lately(stay: Stay, fixes: Fixes) -> Stay:
    """A long stay where its last day was, so that what follows does not depend on its start."""
    if duration_ms(stay) <= LONG_STAY_MS:
        return stay
    by_time = itemgetter("time_ms")
    first, stop = (bisect_left(fixes, ms, key=by_time) for ms in (stay.end_ms - LONG_STAY_MS, stay.end_ms))
    latest = fixes[min(first, stop - 1) : stop]
    at = centre(*positions_deg(latest), latest["accuracy_m"] ** -2.0)
    return stay._replace(lat_deg=at.lat_deg, lon_deg=at.lon_deg, accuracy_m=0.0)


def _adjoin(earlier: Stay, later: Stay) -> bool:
    away_m = distance_m(earlier.lat_deg, earlier.lon_deg, later.lat_deg, later.lon_deg)
    is_near = away_m <= JOINED_WITHIN_M + max(earlier.accuracy_m, later.accuracy_m)
    return bool(is_near and later.start_ms - earlier.end_ms <= ADJOINING_MS)


@njit(cache=True)
def _sweep(line: Fixes, fixes: Fixes, sites: NDArray) -> int:
    count, seed, was_cut = 0, 0, False
    while seed < len(line) - 1:
        site = sites[count]
        is_cut = _gather(site, line, seed, was_cut)
        reached, is_site = site.last, False
        if elapsed_s(line[seed], line[reached]) >= SHORTEST_S:
            _trim(site, line, not was_cut, not is_cut)
            roaming = _roaming(site, line)
            is_site = roaming >= LEAST_ROAMING and roaming * _share_away(site, line, fixes) >= LEAST_ROAMING
        if is_site:
            _centre(site, line)
            count += 1
        seed = reached if is_cut else site.last if is_site else seed + 1 + (reached - seed) // 4
        was_cut = is_cut
    return count


@njit(cache=True)
def _gather(site: Site, line: Fixes, seed: int, was_cut: bool) -> bool:
    """Grow a site for as long as the line stays near its centre. True if it was only cut at the end of a part."""
    site.first = site.last = seed
    site.x, site.y, site.z, site.seconds = line[seed].x, line[seed].y, line[seed].z, 0.0
    for i in range(seed + 1, len(line)):
        before, point = line[i - 1], line[i]
        if elapsed_s(before, point) > LONGEST_REST_S or is_vague(point) or apart_m(site, point) > SITE_RADIUS_M:
            break
        _pull(site, before, point)
        site.last = i
        ends_part = before.time_ms // PART_MS < point.time_ms // PART_MS
        if ends_part and (was_cut or point.time_ms - line[seed].time_ms >= PART_MS):
            return True
    return False


@njit(cache=True)
def _pull(site: Site, a: Fix, b: Fix) -> None:
    site.seconds += elapsed_s(a, b)
    share = elapsed_s(a, b) / max(site.seconds, 1.0)
    site.x += ((a.x + b.x) / 2 - site.x) * share
    site.y += ((a.y + b.y) / 2 - site.y) * share
    site.z += ((a.z + b.z) / 2 - site.z) * share


@njit(cache=True)
def _trim(site: Site, line: Fixes, at_start: bool, at_end: bool) -> None:
    """Give the way there and the way on back to the trips, with any stop along them."""
    edge_s = EDGE_SHARE * elapsed_s(line[site.first], line[site.last])
    inner_first, inner_last = site.first, site.last
    while elapsed_s(line[site.first], line[inner_first + 1]) < edge_s:
        inner_first += 1
    while elapsed_s(line[inner_last - 1], line[site.last]) < edge_s:
        inner_last -= 1
    near_m = COVERED_M
    for i in range(inner_first, inner_last + 1):
        near_m = max(near_m, apart_m(site, line[i]) / 2)
    while at_start and not _is_covered(line, site.first, inner_first, inner_last, near_m):
        site.first += 1
    while at_end and not _is_covered(line, site.last, inner_first, inner_last, near_m):
        site.last -= 1


@njit(cache=True)
def _is_covered(line: Fixes, i: int, first: int, last: int, near_m: float) -> bool:
    for other in range(first, last + 1):  # noqa: SIM110 - Numba compiles no generators.
        if apart_m(line[i], line[other]) <= near_m:
            return True
    return False


@njit(cache=True)
def _roaming(site: Site, line: Fixes) -> float:
    """How often the ground is crossed, times the hours that it goes on, up to a shift. A small site needs less."""
    seconds, way_m = elapsed_s(line[site.first], line[site.last]), 0.0
    for i in range(site.first, site.last):
        way_m += apart_m(line[i], line[i + 1])
    if seconds < SHORTEST_S or not 0 < way_m <= STROLLING_MPS * seconds:
        return 0.0
    end = _farthest(site, line, site.first)
    width_m = max(apart_m(line[end], line[_farthest(site, line, end)]), 2 * STAY_RADIUS_M)
    return way_m / width_m * min(seconds, SHIFT_S) / 3600 * math.sqrt(USUAL_WIDTH_M / width_m)


@njit(cache=True)
def _farthest(site: Site, line: Fixes, start: int) -> int:
    farthest = start
    for i in range(site.first, site.last + 1):
        if apart_m(line[start], line[i]) > apart_m(line[start], line[farthest]):
            farthest = i
    return farthest


@njit(cache=True)
def _share_away(site: Site, line: Fixes, fixes: Fixes) -> float:
    """The share of the time at which the points lie clear of the chief spot, by the accuracy that they claim."""
    moments_ms = np.linspace(line[site.first].time_ms, line[site.last].time_ms, MOMENTS).astype(np.int64)
    rows = np.maximum(np.searchsorted(fixes["time_ms"], moments_ms, side="right") - 1, 0)
    least = MOMENTS
    for spot in line[site.first : site.last + 1]:
        away = 0
        for row in rows:
            away += apart_m(spot, fixes[row]) > DRIFT_M + ERRORS * fixes[row].accuracy_m
        least = min(least, away)
    return least / MOMENTS


@njit(cache=True)
def _centre(site: Site, line: Fixes) -> None:
    """Another day's centre lies about half the spread away, so that is its accuracy."""
    site.x, site.y, site.z, site.seconds = line[site.first].x, line[site.first].y, line[site.first].z, 0.0
    for i in range(site.first, site.last):
        _pull(site, line[i], line[i + 1])
    squares = 0.0
    for i in range(site.first, site.last):
        squares += elapsed_s(line[i], line[i + 1]) * (apart_m(site, line[i]) ** 2 + apart_m(site, line[i + 1]) ** 2) / 2
    site.accuracy_m = math.sqrt(squares / site.seconds) / 2
