"""Sets of dates as sorted arrays of day numbers, which is how a decade of them stays quick."""

from collections.abc import Sequence
from datetime import date

import numpy as np
from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Func, IntegerField
from numpy.typing import NDArray

DAY_ZERO = date(1970, 1, 1)

type Days = NDArray[np.int64]


def day_numbers(field: str) -> ArrayAgg:
    return ArrayAgg(Func(field, template="(%(expressions)s - DATE '1970-01-01')", output_field=IntegerField()))


def number_of(day: date) -> int:
    return (day - DAY_ZERO).days


def covered(firsts: Sequence[int] | Days, lasts: Sequence[int] | Days) -> Days:
    """The days of some spans, both ends included, with repeats."""
    counts = np.subtract(lasts, firsts) + 1
    return np.repeat(firsts - (counts.cumsum() - counts), counts) + np.arange(counts.sum())


def united(parts: Sequence[Sequence[int] | Days], first: date, last: date) -> Days:
    days = np.sort(np.concatenate([np.empty(0, np.int64), *parts]))
    days = days[days.searchsorted(number_of(first)) : days.searchsorted(number_of(last), "right")]
    return days[np.diff(days, prepend=days[:1] - 1) != 0]


def counts_by(unit: str, days: Days) -> dict[str, int]:
    """How many lie in each year ("Y") or month ("M"), by its ISO 8601 name."""
    names, counts = np.unique(days.astype("M8[D]").astype(f"M8[{unit}]"), return_counts=True)
    return dict(zip(map(str, names), counts.tolist(), strict=True))
