"""What the Travel page and a year's review show."""

from collections.abc import Iterator
from datetime import date
from typing import TypedDict

from django.db.models import Sum
from django.db.models.functions import ExtractMonth

from accounts.models import Person
from analysis.geodata.countries import country_name
from dashboard import totals
from dashboard.frame.ranges import DateRange
from dashboard.overview.figures import Figures, figures
from dashboard.travel.journeys import Journey, journeys, nights_away
from dashboard.travel.presence import DaysThere, presence
from dashboard.travel.work import work_days_by_month


class TravelSummary(TypedDict):
    country_count: int
    town_count: int
    countries: list[DaysThere]
    transfers: list[DaysThere]
    towns: list[DaysThere]
    days_without_data: int
    journeys: list[Journey]
    nights_away: int
    work_days_by_month: dict[str, int]


class Review(TravelSummary, Figures):
    year: int
    distance_by_month: list[dict[str, float]]  # From January, metres by mode.


def travel(person: Person, dates: DateRange, most_towns: int | None = None) -> TravelSummary:
    found, away = presence(person, dates), journeys(person, dates)
    return {
        "country_count": found.country_count,
        "town_count": found.town_count,
        "countries": found.countries(),
        "transfers": found.transfers(),
        "towns": found.towns(most_towns),
        "days_without_data": found.days_without_data,
        "journeys": away,
        "nights_away": nights_away(away, dates),
        "work_days_by_month": work_days_by_month(person, dates),
    }


def review(person: Person, year: int) -> Review:
    dates = DateRange.year_of(date(year, 1, 1))
    months: list[dict[str, float]] = [{} for _ in range(12)]
    rows = totals.trips_in(person, dates).values_list(ExtractMonth("start_date"), "mode").annotate(Sum("distance_m"))
    for month, mode, distance_m in rows:
        months[month - 1][mode] = distance_m
    return {**travel(person, dates), **figures(person, dates), "year": year, "distance_by_month": months}


def country_rows(person: Person, dates: DateRange) -> Iterator[tuple]:
    found = presence(person, dates)
    stayed, passed = (_by_year(rows) for rows in (found.countries(), found.transfers()))
    yield "year", "country_code", "country", "days", "transfer_days"
    for key in sorted(stayed | passed, key=lambda key: (key[0], -stayed.get(key, 0), key)):
        yield *key, stayed.get(key, 0), passed.get(key, 0)


def town_rows(person: Person, dates: DateRange) -> Iterator[tuple]:
    days = _by_year(presence(person, dates).towns())
    yield "year", "country_code", "country", "town", "days"
    for year, country, town in sorted(days, key=lambda key: (key[0], -days[key], key)):
        yield year, country, country_name(country), town, days[year, country, town]


def _by_year(rows: list[DaysThere]) -> dict[tuple[str, str, str], int]:
    return {(year, row["country"], row["name"]): days for row in rows for year, days in row["by_year"].items()}
