"""Distances and centres on the sphere, correct across the date line and the poles."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.core.items import Position

EARTH_RADIUS_M = 6_371_008.8
ARC_STEP_DEG = 0.5


def distance_m(lat_a_deg: ArrayLike, lon_a_deg: ArrayLike, lat_b_deg: ArrayLike, lon_b_deg: ArrayLike) -> NDArray:
    """Great-circle distance; the arguments broadcast."""
    lat_a, lat_b = np.radians(lat_a_deg), np.radians(lat_b_deg)
    half_lon = np.radians(np.subtract(lon_b_deg, lon_a_deg)) / 2
    haversine = np.sin((lat_b - lat_a) / 2) ** 2 + np.cos(lat_a) * np.cos(lat_b) * np.sin(half_lon) ** 2
    return 2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(np.minimum(haversine, 1.0)))


def path_length_m(lat_deg: NDArray, lon_deg: NDArray) -> float:
    return float(distance_m(lat_deg[:-1], lon_deg[:-1], lat_deg[1:], lon_deg[1:]).sum())


def to_xyz_m(lat_deg: ArrayLike, lon_deg: ArrayLike) -> NDArray[np.float64]:
    """Earth-centred metres, shape (..., 3). Straight lines between them are true distances at the scale of a region."""
    lat, lon = np.radians(lat_deg), np.radians(lon_deg)
    ring_m = EARTH_RADIUS_M * np.cos(lat)
    return np.stack([ring_m * np.cos(lon), ring_m * np.sin(lon), EARTH_RADIUS_M * np.sin(lat)], axis=-1)


def to_degrees(xyz_m: NDArray) -> tuple[NDArray, NDArray]:
    """The latitudes and longitudes that earth-centred vectors point at."""
    x, y, z = xyz_m[..., 0], xyz_m[..., 1], xyz_m[..., 2]
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def centre(lat_deg: ArrayLike, lon_deg: ArrayLike, weights: ArrayLike | None = None) -> Position:
    """The weighted mean of vectors, because averaging degrees puts 179 E and 179 W at Greenwich."""
    lat, lon = to_degrees(
        np.average(to_xyz_m(lat_deg, lon_deg), axis=0, weights=np.asarray(weights) if weights is not None else None)
    )
    return Position(float(lat), float(lon))


def drawn_path(lat_deg: NDArray, lon_deg: NDArray) -> NDArray[np.float64]:
    """(lon, lat) rows to draw: long steps follow the great circle, and longitudes run on past the date line."""
    if max(np.ptp(lat_deg), np.ptp(lon_deg)) > ARC_STEP_DEG:
        lat_deg, lon_deg = _along_great_circles(lat_deg, lon_deg)
        lon_deg = np.unwrap(lon_deg, period=360)
    return np.column_stack([lon_deg, lat_deg])


def _along_great_circles(lat_deg: NDArray, lon_deg: NDArray) -> tuple[NDArray, NDArray]:
    angles = distance_m(lat_deg[:-1], lon_deg[:-1], lat_deg[1:], lon_deg[1:]) / EARTH_RADIUS_M
    counts = (np.degrees(angles) // ARC_STEP_DEG).astype(int) + 1
    step = np.repeat(np.arange(len(counts)), counts)
    share = ((np.arange(len(step)) - (np.cumsum(counts) - counts)[step]) / counts[step])[:, None]
    xyz_m, angle = to_xyz_m(lat_deg, lon_deg), np.maximum(angles, 1e-9)[step, None]
    between_m = np.sin((1 - share) * angle) * xyz_m[step] + np.sin(share * angle) * xyz_m[step + 1]
    return to_degrees(np.vstack([between_m, xyz_m[-1]]))
