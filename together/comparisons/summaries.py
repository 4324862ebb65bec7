"""All that a comparison keeps. It is coarse on purpose: each further digit is something an invented track could ask."""

import math
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import to_degrees
from analysis.core.relate.terms import Outcome, Verdict
from base.times import EPOCH, HOUR_MS, MINUTE_MS

EVERY_MS = 5 * MINUTE_MS
TICK_HOURS = EVERY_MS / HOUR_MS
MOST_BARS = 30
SQUARE_DEG = 0.005  # About 500 m.
BRIEFEST_HOURS = 0.5  # In a square. Less is passing by, and would trace a route.

type Summary = dict[str, Any]


def totals(outcome: Outcome) -> Summary:
    """Too little data comes with no figure, not even whose data it is that falls short."""
    if outcome.verdict == Verdict.TOO_LITTLE_DATA:
        figures = ("hours", "expected_hours", "attraction", "avoidance")
        return {"verdict": outcome.verdict, "histogram": [], **dict.fromkeys(figures)}
    hours = round(outcome.meetings * TICK_HOURS)
    return {
        "verdict": outcome.verdict,
        "hours": hours,
        "expected_hours": round(outcome.expected * TICK_HOURS),
        "attraction": round(outcome.attraction, 3),
        "avoidance": round(outcome.avoidance, 3),
        "histogram": _histogram(outcome.counts * TICK_HOURS, hours),
    }


def _histogram(permuted_hours: NDArray, actual_hours: int) -> list[Summary]:
    """Whole percentages, in bars that are whole hours wide and reach past the actual figure."""
    lowest, highest = np.percentile(permuted_hours, [0.5, 99.5])
    lowest, highest = min(lowest, actual_hours), max(highest, actual_hours)
    width = max(1, math.ceil((highest - lowest) / MOST_BARS))
    bars = np.arange(max(0, round(lowest / width) - 2), round(highest / width) + 3) * width
    counts, _ = np.histogram(permuted_hours, np.append(bars, bars[-1] + width) - width / 2)
    percents = np.rint(100 * counts / len(permuted_hours)).astype(int)
    return [
        {"hours": hours, "percent": percent} for hours, percent in zip(bars.tolist(), percents.tolist(), strict=True)
    ]


def when_and_where(days: NDArray, xyz_m: NDArray, is_counted: NDArray[np.bool_]) -> Summary:
    """Hours on each day, and hours in each square, with nothing that ties a day to a square."""
    by_day = zip(days.tolist(), _half_hours(is_counted.sum(axis=1)), strict=True)
    lat_deg, lon_deg = to_degrees(xyz_m[is_counted])
    lat_deg = np.rint(lat_deg / SQUARE_DEG) * SQUARE_DEG
    width_deg = SQUARE_DEG / np.maximum(np.cos(np.radians(lat_deg)), 0.01)
    corners = np.column_stack([lat_deg, (np.rint(lon_deg / width_deg) * width_deg).clip(-180, 180)]).round(4)
    squares, ticks = np.unique(corners, axis=0, return_counts=True)
    lasting = ticks * TICK_HOURS >= BRIEFEST_HOURS
    by_square = zip(squares[lasting].tolist(), _half_hours(ticks[lasting]), strict=True)
    return {
        "days": [{"date": str(EPOCH.date() + timedelta(day)), "hours": hours} for day, hours in by_day if hours],
        "squares": [{"lat": lat, "lon": lon, "hours": hours} for (lat, lon), hours in by_square],
    }


def _half_hours(ticks: NDArray) -> list[float]:
    return (np.rint(2 * ticks * TICK_HOURS) / 2).tolist()
