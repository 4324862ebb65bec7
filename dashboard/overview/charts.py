"""Figures in the shapes that the chart tags take."""

import math
from itertools import batched
from statistics import fmean
from typing import Any

from django.utils import dateformat
from django.utils.translation import gettext as _

from accounts.models import Person
from dashboard.frame import units
from dashboard.overview.figures import Figures
from dashboard.travel.work import WorkWeek

MOST_BARS = 54  # A year's weeks, part weeks included.


def time_shares(figures: Figures) -> list[tuple[str, str, float, str]]:
    parts = [
        (_("Home"), "home", figures["home_s"]),
        (_("Work"), "work", figures["work_s"]),
        (_("Elsewhere"), "out", figures["elsewhere_s"]),
        (_("On the move"), "neutral", figures["moving_s"]),
    ]
    return [(name, tone, seconds, units.duration(seconds)) for name, tone, seconds in parts]


def work_chart(weeks: list[WorkWeek]) -> dict[str, Any] | None:
    """Hours a week. Over more than a year, a bar is the mean of several weeks."""
    if not weeks:
        return None
    weeks_per_bar = math.ceil(len(weeks) / MOST_BARS)
    style = _("j M") if weeks_per_bar == 1 else _("M Y")
    rows = [
        (dateformat.format(some[0]["first_date"], style), fmean([week["seconds"] for week in some]) / 3600)
        for some in batched(weeks, weeks_per_bar, strict=False)
    ]
    worked = sorted(week["seconds"] for week in weeks if week["seconds"])
    return {"rows": rows, "weeks_per_bar": weeks_per_bar, "typical_s": worked[len(worked) // 2] if worked else 0}


def distance_unit(person: Person) -> tuple[str, float]:
    """Its name, and its length in metres."""
    return (_("mi"), units.METRES_PER_MILE) if person.distance_unit == Person.DistanceUnit.MILES else (_("km"), 1000)
