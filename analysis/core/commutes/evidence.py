"""What a point of a given accuracy says about a path that passes it at some distance."""

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import distance_m

VAGUEST_M = 300.0  # A vaguer point is near several roads, and tells none from another.
SHARP_M = 10.0  # Only satellites claim this, and they are not wrong by a street, as a moved Wi-Fi router is.
SIGMAS_PER_ACCURACY = 1.5  # Phones report the radius that holds 68% of their fixes.
MAP_ERROR_M = 10.0  # A road is drawn as its middle, and not exactly.
TOLERATED_SIGMAS = 3.0
TAIL_DEGREES = 4  # Of Student's distribution: phones are far off much more often than a normal one allows.

FEWEST_TO_DOUBT = 4  # With fewer points, there is no other speed to compare.
DASH_DETOUR, DASH_M, DASH_SPEEDUP = 1.5, 500.0, 2.0


def usable(track: NDArray[np.void]) -> NDArray[np.void]:
    """Both ends, and the points between that are sharp, or neither vague nor a dash out and back at an odd speed."""
    is_usable = track["accuracy_m"] <= VAGUEST_M
    is_usable[[0, -1]] = True
    track = track[is_usable]
    if len(track) < FEWEST_TO_DOUBT:
        return track
    lat_deg, lon_deg = track["lat_deg"], track["lon_deg"]
    steps_m = distance_m(lat_deg[:-1], lon_deg[:-1], lat_deg[1:], lon_deg[1:])
    steps_s = np.maximum(np.diff(track["time_ms"]) / 1000, 1)
    via_m, past_m = steps_m[:-1] + steps_m[1:], distance_m(lat_deg[:-2], lon_deg[:-2], lat_deg[2:], lon_deg[2:])
    via_s = steps_s[:-1] + steps_s[1:]
    elsewhere_mps = (steps_m.sum() - via_m) / (steps_s.sum() - via_s)
    is_dash = (via_m > DASH_DETOUR * past_m + DASH_M) & (via_m / via_s > DASH_SPEEDUP * elsewhere_mps)
    return track[np.r_[True, ~is_dash, True] | is_sharp(track)]


def is_sharp(track: NDArray[np.void]) -> NDArray[np.bool_]:
    """The points that prove a detour all by themselves. The ends are visits' centres, which may lie far from a road."""
    sharp = track["accuracy_m"] <= SHARP_M
    sharp[[0, -1]] = False
    return sharp


def sigma_m(accuracy_m: NDArray) -> NDArray:
    return np.hypot(accuracy_m.astype(float) / SIGMAS_PER_ACCURACY, MAP_ERROR_M)


def surprise(sigmas: NDArray) -> NDArray:
    """How unlikely a point so many sigmas off the path is, as a negative logarithm."""
    return (TAIL_DEGREES + 1) / 2 * np.log1p(sigmas**2 / TAIL_DEGREES)
