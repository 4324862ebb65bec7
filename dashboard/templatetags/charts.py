"""Charts as server-rendered SVG. Sizes are percentages in attributes: they fit any width and need no inline style."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from django import template
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.formats import number_format

from accounts.models import Person
from dashboard.frame import units

register = template.Library()

MOST_AXIS_LABELS = 6  # As many as fit on a phone.
BAR_SHARE = 0.76  # Of the width that each bar has to itself.

type Chart = dict[str, Any]


@register.inclusion_tag("charts/bars.html")
def bar_chart(rows: Iterable[tuple[Any, float]], title: str, unit: str = "", tone: str = "accent") -> Chart:
    """One bar for each (label, value)."""
    return stacked_chart([(label, [value]) for label, value in rows], [("", tone)], title, unit)


@register.inclusion_tag("charts/bars.html")
def stacked_chart(
    rows: Sequence[tuple[Any, Sequence[float]]], series: Sequence[tuple[str, str]], title: str, unit: str = ""
) -> Chart:
    """One bar for each (label, values), with a value for each (name, tone) of the series."""
    top = _round_up(max((sum(values) for _, values in rows), default=0))
    slot = 100 / max(len(rows), 1)
    width = min(slot * BAR_SHARE, 12)
    label_every = math.ceil(len(rows) / MOST_AXIS_LABELS) if len(rows) > 7 else 1
    bars = [
        {
            "label": label,
            "is_labelled": index % label_every == 0,
            "x": _percent((index + 0.5) * slot - width / 2),
            "middle": _percent((index + 0.5) * slot),
            "parts": _stack(values, series, top, unit),
        }
        for index, (label, values) in enumerate(rows)
    ]
    return {
        "title": title,
        "bars": bars,
        "width": _percent(width),
        "ticks": [{"y": _percent(100 - 100 * share), "text": _number(top * share)} for share in (0, 0.5, 1)],
        "series": series if len(series) > 1 else [],
    }


@register.inclusion_tag("charts/bars.html")
def histogram(
    counts: Sequence[float], edges: Sequence[float], title: str, mark: float | None = None, mark_label: str = ""
) -> Chart:
    """Counts between evenly spaced edges, as np.histogram gives them. A mark beyond the edges stands at the edge."""
    chart = bar_chart([(_number(edge), count) for edge, count in zip(edges, counts, strict=False)], title)
    if mark is not None and len(counts):
        # Each bar is labelled with its lower edge, at its middle.
        share = min(max((mark - edges[0]) / (edges[-1] - edges[0]) + 0.5 / len(counts), 0), 1)
        chart["mark"] = {"x": _percent(100 * share), "label": mark_label, "is_right": share > 0.5}
    return chart


@register.inclusion_tag("charts/shares.html")
def share_bar(parts: Sequence[tuple[str, str, float, str]]) -> Chart:
    """One bar divided among (name, tone, value, the value as text), with a legend."""
    total, before, shown = sum(part[2] for part in parts), 0.0, []
    for name, tone, value, text in parts:
        if value > 0:
            x, width = _percent(100 * before / total), _percent(100 * value / total)
            shown.append({"name": name, "tone": tone, "text": text, "x": x, "width": width})
            before += value
    return {"parts": shown}


@register.inclusion_tag("charts/week_grid.html")
def week_grid(seconds: Sequence[Sequence[float]], person: Person, title: str, tone: str = "accent") -> Chart:
    """Time spent in each of 24 hours of 7 weekdays, given from Monday and shown from the person's first day."""
    most = max(map(max, seconds)) or 1
    twelve = person.clock == Person.ClockFormat.HOURS_12
    hours = [f"{hour % 12 or 12} {'AM' if hour < 12 else 'PM'}" if twelve else f"{hour:02}:00" for hour in range(24)]
    columns = [{"x": _percent(100 * hour / 24), "text": text} for hour, text in enumerate(hours)]
    rows = []
    for row in range(7):
        weekday = (person.week_start + row) % 7
        cells = [
            {**column, "time": units.duration(value), "opacity": f"{0.15 + 0.85 * value / most:.2f}" if value else ""}
            for column, value in zip(columns, seconds[weekday], strict=True)
        ]
        rows.append({"name": WEEKDAYS_ABBR[weekday], "y": row * 20, "cells": cells})
    return {"title": title, "tone": tone, "rows": rows, "columns": columns[::6]}


def _stack(values: Sequence[float], series: Sequence[tuple[str, str]], top: float, unit: str) -> list[Chart]:
    parts, reached = [], 0.0
    for value, (name, tone) in zip(values, series, strict=True):
        reached += value
        y, height = _percent(100 - 100 * reached / top), _percent(100 * value / top)
        parts.append({"name": name, "tone": tone, "text": f"{_number(value)} {unit}".strip(), "y": y, "height": height})
    return parts


def _round_up(value: float) -> float:
    """The top of an axis: a round number whose half is round too."""
    if value <= 0:
        return 2
    power = 10 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 4, 6, 8, 10) if step * power >= value)


def _number(value: float) -> str:
    places = 0 if abs(value) >= 100 else 1 if abs(value) >= 1 else 2
    return number_format(f"{round(value, places):.12g}", force_grouping=True)


def _percent(value: float) -> str:
    return f"{value:.2f}%"
