"""Dated periods: finding them in daily evidence, and laying corrections over them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.corrections import Correction
from analysis.core.places.items import Period


class Stretch(NamedTuple):
    state: int
    days: slice


def best_stretches(scores: NDArray, switch_cost: NDArray) -> list[Stretch]:
    """Give each day (row) one state (column), for the highest total score less the cost of each switch (Viterbi)."""
    totals = scores[0].copy()
    came_from = np.zeros(scores.shape, np.intp)
    for day in range(1, len(scores)):
        options = totals - switch_cost
        came_from[day] = options.argmax(axis=1)
        totals = options.max(axis=1) + scores[day]
    states = [int(totals.argmax())]
    for day in range(len(scores) - 1, 0, -1):
        states.append(int(came_from[day, states[-1]]))
    runs, first = [], 0
    for state, days in groupby(reversed(states)):
        runs.append(Stretch(state, slice(first, first := first + len(list(days)))))
    return runs


def corrected_periods(periods: list[Period], corrections: Iterable[Correction]) -> list[Period]:
    """Each correction replaces whatever lies within its dates; one without a position leaves them empty."""
    for correction in corrections:
        periods = [part for period in periods for part in _outside(period, correction.start_ms, correction.end_ms)]
        if correction.at is not None:
            periods.append(Period(*correction.at, correction.start_ms, correction.end_ms, corrected=True))
    return sorted(periods, key=lambda period: bounds_ms(period)[0])


def bounds_ms(period: Period) -> tuple[float, float]:
    return -inf if period.from_ms is None else period.from_ms, inf if period.until_ms is None else period.until_ms


def _outside(period: Period, start_ms: int | None, end_ms: int | None) -> Iterator[Period]:
    from_ms, until_ms = bounds_ms(period)
    if start_ms is not None and from_ms < start_ms:
        yield replace(period, until_ms=int(min(until_ms, start_ms)))
    if end_ms is not None and end_ms < until_ms:
        yield replace(period, from_ms=int(max(from_ms, end_ms)))
