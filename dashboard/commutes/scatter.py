"""The chart of duration against departure time. Like the shared charts, it is SVG placed by percentages."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from accounts.models import Person
from analysis.core.commutes.habits import clock_offset_s, departure_of
from analysis.core.commutes.routes import Commute
from base.times import DAY_S, from_ms
from dashboard.commutes.figures import clock_text, time_of_day
from dashboard.frame import units

MOST_DOTS = 300
MOST_TICKS = 4
TICK_STEPS_MINUTES = (5, 10, 15, 30, 60, 120, 180, 360, 720)


def scatter(commutes: Sequence[Commute], tones: Mapping[str, str], person: Person) -> dict[str, Any] | None:
    shown = [commute for commute in commutes if commute.timed][-MOST_DOTS:]
    if len(shown) < 2:
        return None
    departures_s = np.array([departure_of(commute)[1] for commute in shown])
    # Measured from their mean on the clock face, departures either side of midnight stay together.
    middle_s = np.angle(np.exp(2j * np.pi * departures_s / DAY_S).sum()) * DAY_S / (2 * np.pi)
    departures_s = middle_s + clock_offset_s(departures_s, middle_s)
    across_s = _ticks_s(departures_s.min(), departures_s.max())
    up_s = _ticks_s(0, max(commute.duration_s for commute in shown))
    return {
        "across": [{"x": _place(tick, across_s), "text": clock_text(time_of_day(tick), person)} for tick in across_s],
        "up": [{"y": _place(tick, up_s[::-1]), "text": tick // 60} for tick in up_s],
        "dots": [
            {
                "x": _place(departure_s, across_s),
                "y": _place(commute.duration_s, up_s[::-1]),
                "tone": tones[commute.route.key],
                "text": f"{units.day(from_ms(commute.start_ms, commute.zone))}: {units.duration(commute.duration_s)}",
            }
            for commute, departure_s in zip(shown, departures_s, strict=True)
        ],
        "is_cut": len(shown) == MOST_DOTS,
    }


def _ticks_s(least_s: float, most_s: float) -> range:
    options = (
        range(math.floor(least_s / step) * step, (math.floor(most_s / step) + 1) * step + 1, step)
        for step in (60 * minutes for minutes in TICK_STEPS_MINUTES)
    )
    return next(ticks for ticks in options if len(ticks) <= MOST_TICKS + 1)


def _place(value: float, ticks: range) -> str:
    return f"{100 * (value - ticks[0]) / (ticks[-1] - ticks[0]):.1f}%"
