from datetime import date
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.dates import MONTHS_3
from django.views.decorators.http import require_safe

from accounts.access import owned, person_of
from analysis.core.items import Mode
from analysis.core.places.items import Role
from analysis.models import Period
from dashboard.frame import labels
from dashboard.frame.ranges import DateRange
from dashboard.overview.charts import distance_unit, time_shares
from dashboard.travel import report
from dashboard.travel.api import known_year
from dashboard.travel.journeys import AWAY_M, Journey
from dashboard.travel.presence import DaysThere

JOURNEYS_PER_PAGE = 6
TOP_TOWNS = 8
MONTH_DAYS = 23  # As many as a month of weekdays has; this or more gets the darkest shade.
SHADES = 4


@require_safe
def travel_page(request: HttpRequest) -> HttpResponse:
    dates = DateRange.of(request)
    found = report.travel(person_of(request), dates, None if request.GET.get("towns") == "all" else TOP_TOWNS)
    years = sorted({year for row in found["countries"] + found["transfers"] for year in row["by_year"]}, reverse=True)
    page = Paginator(found["journeys"], JOURNEYS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "dates": dates,
        "travel": found,
        "years": years,
        "countries": _table(found["countries"], years),
        "towns": _table(found["towns"], years),
        "page": page,
        "journeys": [_listed(journey) for journey in page],
        "away_m": AWAY_M,
        "has_home": owned(Period, request).filter(role=Role.HOME).exists(),
        "months": _month_names(),
        "work_years": _work_years(found["work_days_by_month"]),
    }
    return render(request, "travel/travel.html", context)


@require_safe
def review_page(request: HttpRequest, year: int) -> HttpResponse:
    person = person_of(request)
    found = report.review(person, known_year(year))
    dates, (unit, unit_m) = DateRange.year_of(date(year, 1, 1)), distance_unit(person)
    modes = [Mode(total["mode"]) for total in found["modes"] if total["mode"] != Mode.FLIGHT]
    months = zip(_month_names(), found["distance_by_month"], strict=True)
    context = {
        "dates": dates,
        "figures": found,
        "shares": time_shares(found),
        "journeys": [_listed(journey) for journey in reversed(found["journeys"])],
        "furthest": max(found["journeys"], key=lambda journey: journey["furthest_m"], default=None),
        "work_days": sum(found["work_days_by_month"].values()),
        "by_month": [(name, [month.get(mode, 0) / unit_m for mode in modes]) for name, month in months],
        "series": [(labels.MODES[mode], mode) for mode in modes],
        "unit": unit,
    }
    return render(request, "travel/review.html", context)


def _table(rows: list[DaysThere], years: list[str]) -> list[dict[str, Any]]:
    columns = years if len(years) > 1 else []
    return [{**row, "cells": [str(row["by_year"].get(year, "")) for year in columns]} for row in rows]


def _listed(journey: Journey) -> dict[str, Any]:
    return {**journey, "dates": DateRange(journey["first_date"], journey["last_date"])}


def _month_names() -> list[str]:
    return [str(name).title() for name in MONTHS_3.values()]


def _work_years(by_month: dict[str, int]) -> list[dict[str, Any]]:
    rows = []
    for year in sorted({month[:4] for month in by_month}, reverse=True):
        counts = [by_month.get(f"{year}-{month:02}", 0) for month in MONTHS_3]
        cells = [(str(days or ""), str(min(-(-days * SHADES // MONTH_DAYS), SHADES))) for days in counts]
        rows.append({"year": year, "cells": cells, "days": sum(counts)})
    return rows
