"""Points in the form that the compiled loops read: one record each, in earth-centred metres.

Metres from the Earth's centre have no seam at the date line or the poles, and do not depend on
where the input starts, as a local projection would.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.geo import EARTH_RADIUS_M
from ingest.columns import Kind, Points

FIX = np.dtype(
    [
        ("time_ms", "<i8"),
        ("x", "<f8"),
        ("y", "<f8"),
        ("z", "<f8"),
        ("accuracy_m", "<f4"),
        ("altitude_m", "<i2"),  # 0 where it is unknown, which is also what many phones send then.
        ("is_measured", "?"),
        ("activity", "u1"),
    ],
    align=True,
)
type Fix = Any  # One FIX record, or any record with x, y and z. Compiled code reads its fields as attributes.
type Fixes = NDArray[Any]
type Rows = NDArray[np.intp]  # Ascending indexes into some Fixes.

VAGUE_M = 300.0  # Between Wi-Fi, at about 100 m, and cell towers, at about 1,000 m.
BEST_ACCURACY_M = 5.0  # No phone does better, whatever it claims.
HIGHEST_M = 30_000.0
MOST_SKIPPED = 2  # Vague points in a row, on the way to an accurate one.


def to_fixes(points: Points) -> Fixes:
    fixes = np.empty(len(points), FIX)
    # Numba would compile again for each layout of array, such as a read-only one from the database.
    columns = (
        np.require(column, requirements=("C", "A", "W")) for column in (points.time_ms, points.lat_deg, points.lon_deg)
    )
    time_ms, lat_deg, lon_deg = columns
    accuracy_m = np.maximum(points.accuracy_m, np.float32(BEST_ACCURACY_M))
    altitude_m = np.where(np.abs(points.altitude_m) < HIGHEST_M, points.altitude_m, np.float32(0))
    _fill(fixes, time_ms, lat_deg, lon_deg, accuracy_m, altitude_m, points.kind == Kind.FIX)
    fixes["activity"] = points.activity
    return fixes


@njit(cache=True)
def _fill(
    fixes: Fixes,
    time_ms: NDArray,
    lat_deg: NDArray,
    lon_deg: NDArray,
    accuracy_m: NDArray,
    altitude_m: NDArray,
    is_measured: NDArray,
) -> None:
    for i in range(len(fixes)):
        lat, lon = math.radians(lat_deg[i]), math.radians(lon_deg[i])
        ring_m = EARTH_RADIUS_M * math.cos(lat)
        fix = fixes[i]
        fix.time_ms, fix.accuracy_m, fix.is_measured = time_ms[i], accuracy_m[i], is_measured[i]
        fix.altitude_m = round(altitude_m[i])
        fix.x, fix.y, fix.z = ring_m * math.cos(lon), ring_m * math.sin(lon), EARTH_RADIUS_M * math.sin(lat)


@njit(cache=True)
def apart_m(a: Fix, b: Fix) -> float:
    """The straight line, which is within 1% of the way over the surface up to 3,000 km."""
    return math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2)


@njit(cache=True)
def elapsed_s(earlier: Fix, later: Fix) -> float:
    return (later.time_ms - earlier.time_ms) / 1000


@njit(cache=True)
def speed_mps(earlier: Fix, later: Fix) -> float:
    return apart_m(earlier, later) / max(elapsed_s(earlier, later), 1.0)


@njit(cache=True)
def noise_m(a: Fix, b: Fix) -> float:
    """How far apart two readings of one position usually lie."""
    return math.sqrt(a.accuracy_m**2 + b.accuracy_m**2)


@njit(cache=True)
def is_vague(fix: Fix) -> bool:
    return fix.accuracy_m > VAGUE_M


@njit(cache=True)
def is_back(before: Fix, away: Fix, after: Fix) -> bool:
    """Whether the first and last point are near each other, compared with the one between."""
    return 2 * apart_m(before, after) < min(apart_m(before, away), apart_m(away, after))


@njit(cache=True)
def accurate_from(fixes: Fixes, start: int, away: int) -> int:
    """The first accurate point among the next few, or -1."""
    for i in range(start, start + away * (MOST_SKIPPED + 1), away):
        if 0 <= i < len(fixes) and not is_vague(fixes[i]):
            return i
    return -1
