"""How far off each way of positioning is. Each returns (n, 2) errors east and north, and n claimed accuracies."""

import numpy as np
from numpy.typing import NDArray

SIGMAS_PER_RADIUS = 1.5  # Phones claim the radius that holds 68% of fixes, which in a plane is 1.5 sigma.
TOWER_SPACING_M = 1100.0
HOTSPOT_SPACING_M = 70.0
HANDOVER_MS = 25 * 60_000

type Errors = tuple[NDArray, NDArray]


def gps_errors(time_ms: NDArray, true_m: NDArray, rng: np.random.Generator) -> Errors:
    """Small, and mostly a drift over minutes, which averaging a few fixes does not remove."""
    accuracy_m = 3 + _lognormal(7, 0.55, len(time_ms), rng)
    scatter = 0.8 * _drift(time_ms, 4 * 60_000, rng) + 0.6 * _white(len(time_ms), rng)
    return scatter * (accuracy_m / SIGMAS_PER_RADIUS)[:, None], accuracy_m


def wifi_errors(time_ms: NDArray, true_m: NDArray, rng: np.random.Generator) -> Errors:
    """Scatter around a bias that belongs to the place, and is the same on every visit."""
    accuracy_m = 12 + _lognormal(30, 0.5, len(time_ms), rng)
    bias_m = 30 * _fixed_offsets(np.floor(true_m / HOTSPOT_SPACING_M))
    return bias_m + _white(len(time_ms), rng) * (0.85 * accuracy_m / SIGMAS_PER_RADIUS)[:, None], accuracy_m


def cell_errors(time_ms: NDArray, true_m: NDArray, rng: np.random.Generator) -> Errors:
    """The position of a nearby tower, repeated until the phone is handed to another."""
    tower = np.rint(true_m / TOWER_SPACING_M + 0.35 * _drift(time_ms, HANDOVER_MS, rng))
    offsets = _fixed_offsets(tower)
    return (tower + 0.6 * offsets) * TOWER_SPACING_M - true_m, 1200 + 1100 * offsets[:, 0]


def _white(count: int, rng: np.random.Generator) -> NDArray[np.float32]:
    return rng.standard_normal((count, 2), np.float32)


def _lognormal(median: float, sigma: float, count: int, rng: np.random.Generator) -> NDArray:
    return median * np.exp(sigma * rng.standard_normal(count, np.float32))


def _drift(time_ms: NDArray, period_ms: int, rng: np.random.Generator) -> NDArray:
    """Noise of about unit size that changes smoothly, and is new after each period."""
    periods = (time_ms - time_ms[:1]) / period_ms
    knots = _white(int(periods.max(initial=0)) + 2, rng)
    return 1.2 * np.column_stack([np.interp(periods, np.arange(len(knots)), axis) for axis in knots.T])


def _fixed_offsets(cells: NDArray) -> NDArray:
    """Values between -0.5 and 0.5 that look random but depend on the cell alone."""
    column, row = cells.astype(np.int64).T
    mixed = (column * 73_856_093 ^ row * 19_349_663) * 2_654_435_761
    return np.column_stack([(mixed >> 16) & 1023, (mixed >> 32) & 1023]) / 1024 - 0.5
