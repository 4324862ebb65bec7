"""The null models that move whole days. Each day is compared with each other once, and a permutation is then a sum."""

import math
from collections.abc import Iterator
from itertools import permutations as every_order
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.relate.clock import Pair

NEARBY_WEEKS = 4
MOST_ARRANGEMENTS = 1e18  # More make no difference, and would overflow.


class Swaps(NamedTuple):
    surplus: NDArray[np.float64]  # The meetings of each permutation, less the expected.
    actual_surplus: float
    arrangements: float


class DayTable(NamedTuple):
    surplus: NDArray[np.float64]  # For each day of one and each day of the other.
    moments: NDArray[np.float32]  # At which both of those days are known.


def shifted(pair: Pair) -> Swaps:
    """Every wrap-around shift by whole days, none included. They are so few that all are counted.

    The days are also taken in reverse order, which keeps neighbours together too, and halves the days that it takes.
    """
    table = _day_table(pair.a_m, pair.b_m, pair.within_m)
    rows = np.arange(len(pair.days))
    orders = np.concatenate([rows[:, None] + rows, rows[:, None] - rows]) % len(rows)
    surplus = table.surplus[rows, orders].sum(axis=1)
    return _widened(Swaps(surplus, float(surplus[0]), len(orders)), [table])


def swapped(pair: Pair, changes: tuple[NDArray, NDArray], permutations: int, rng: np.random.Generator) -> Swaps:
    """Each day changes places only with the same weekday of nearby weeks."""
    tables = [_day_table(pair.a_m[rows], pair.b_m[rows], pair.within_m) for rows in _alike(pair.days, *changes)]
    tables = [table for table in tables if table.moments.sum() > table.moments.trace()]  # Others have nothing to swap.
    surplus, actual, arrangements = np.zeros(permutations), 0.0, 1.0
    for table in tables:
        rows = range(len(table.surplus))
        totals = table.surplus[rows, list(every_order(rows))].sum(axis=1)
        if totals.any():
            surplus += totals[rng.integers(len(totals), size=permutations)]
        actual += totals[0]
        arrangements = min(arrangements * len(totals), MOST_ARRANGEMENTS)
    return _widened(Swaps(surplus, actual, arrangements), tables)


def _alike(days: NDArray, a_changes: NDArray, b_changes: NDArray) -> Iterator[NDArray[np.intp]]:
    """The rows of days that may change places.

    While either routine holds still, the test is fair. Where both change, days are not swapped across the changes.
    """
    for weekday in np.unique(days % 7):
        rows = np.flatnonzero(days % 7 == weekday)
        weeks = (days[rows] - days[rows[0]]) // 7
        span = weeks[-1] + 1
        for block in _runs(rows, weeks * math.ceil(span / NEARBY_WEEKS) // span):
            a_era, b_era = (np.searchsorted(changes, days[block], "right") for changes in (a_changes, b_changes))
            groups = _runs(block, a_era + b_era) if np.ptp(a_era) and np.ptp(b_era) else [block]
            yield from (group for group in groups if len(group) > 1)


def _runs(rows: NDArray, labels: NDArray) -> list[NDArray]:
    return np.split(rows, np.flatnonzero(np.diff(labels)) + 1)


def _day_table(a_m: NDArray, b_m: NDArray, within_m: float) -> DayTable:
    """The meetings of any two days, less what each day would have with an average day at the same ticks.

    With no gaps, this takes the same amount off every permutation. With gaps, it keeps a permutation that lays a day
    against a silence from looking like one with few meetings, which would make any two patchy records attract.
    """
    meetings, a_met, b_met = _count_meetings(a_m, b_m, np.float32(within_m**2))
    a_known, b_known = (np.isfinite(xyz_m[:, 0]).astype(float) for xyz_m in (a_m, b_m))
    a_days, b_days = (np.maximum(known.sum(axis=0), 1) for known in (a_known, b_known))
    a_rate, b_rate, rate = a_met / b_days, b_met / a_days, a_met.sum(axis=0) / (a_days * b_days)
    surplus = meetings - (a_rate - a_known * rate) @ b_known.T - a_known @ b_rate.T
    return DayTable(surplus, a_known.astype(np.float32) @ b_known.astype(np.float32).T)


def _widened(swaps: Swaps, tables: list[DayTable]) -> Swaps:
    """Where two records fall silent together, permutations share fewer moments than the truth, and vary too little."""
    actual = sum(float(table.moments.trace()) for table in tables)
    usual = sum(float(table.moments.sum(dtype=float)) / len(table.moments) for table in tables)
    if actual <= usual:
        return swaps
    is_tie = np.isclose(swaps.surplus, swaps.actual_surplus)
    return swaps._replace(surplus=np.where(is_tie, swaps.surplus, swaps.surplus * math.sqrt(actual / usual)))


@njit(cache=True, nogil=True)
def _count_meetings(a_m: NDArray, b_m: NDArray, within_m2: np.float32) -> tuple[NDArray, NDArray, NDArray]:
    """Meetings by pair of days, by the first one's day and tick, and by the second one's. NaN is near nothing."""
    days, _, ticks = a_m.shape
    meetings = np.zeros((days, days), np.int32)
    a_met, b_met = np.zeros((days, ticks), np.int32), np.zeros((days, ticks), np.int32)
    for i in range(days):
        ax, ay, az, a_row = a_m[i, 0], a_m[i, 1], a_m[i, 2], a_met[i]
        for j in range(days):
            bx, by, bz, b_row = b_m[j, 0], b_m[j, 1], b_m[j, 2], b_met[j]
            total = np.int32(0)
            for tick in range(ticks):
                x, y, z = ax[tick] - bx[tick], ay[tick] - by[tick], az[tick] - bz[tick]
                met = np.int32(x * x + y * y + z * z <= within_m2)
                a_row[tick] += met
                b_row[tick] += met
                total = np.int32(total + met)
            meetings[i, j] = total
    return meetings, a_met, b_met
