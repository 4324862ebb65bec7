"""Days in countries and towns. Every page and export takes its count of countries from `presence`.

A local date counts for each country in which the person had a visit, took off or landed on it. So a travel day counts
for both ends, and a country flown over does not count. A change of planes is a transfer, which is counted apart. On a
date with no visit or flight, the ends of trips count. A date with nothing at all counts for no country.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from accounts.models import Person
from analysis.geodata.countries import country_name
from analysis.models import Trip
from dashboard import totals
from dashboard.frame.ranges import DateRange
from dashboard.travel.days import Days, counts_by, covered, day_numbers, number_of, united
from dashboard.travel.flown import DaysBy, country_at, flown_days


class DaysThere(TypedDict):
    """A country or a town."""

    country: str
    name: str
    days: int
    by_year: dict[str, int]


@dataclass(frozen=True)
class Presence:
    in_countries: dict[str, Days]
    in_towns: dict[tuple[str, str], list[Days]]  # By country and town, not yet united.
    in_transfer: dict[str, Days]  # Only days that do not count for that country anyway.
    days_without_data: int  # Between the first and the last day with any.
    dates: DateRange

    @property
    def country_count(self) -> int:
        return len(self.in_countries)

    @property
    def town_count(self) -> int:
        return len(self.in_towns)

    def countries(self) -> list[DaysThere]:
        return _ranked([(code, country_name(code), days) for code, days in self.in_countries.items()])

    def transfers(self) -> list[DaysThere]:
        return _ranked([(code, country_name(code), days) for code, days in self.in_transfer.items()])

    def towns(self, most: int | None = None) -> list[DaysThere]:
        return _ranked([(*town, united(parts, *self.dates.bounds)) for town, parts in self.in_towns.items()], most)


def presence(person: Person, dates: DateRange) -> Presence:
    countries, transfers = flown_days(person, dates)
    towns: DaysBy[tuple[str, str]] = defaultdict(list)
    visited = totals.visits_in(person, dates).values_list("country", "town", "airport")
    for country, town, airport, *spans in visited.annotate(a=day_numbers("start_date"), b=day_numbers("end_date")):
        days = covered(*spans)
        if airport and country in transfers:
            days = np.setdiff1d(days, np.concatenate(transfers[country]))
        countries[country].append(days)
        if town and not airport:
            towns[country, town].append(days)

    known = united([days for by in (countries, transfers) for parts in by.values() for days in parts], *dates.bounds)
    for country, days in _only_on_trips(person, dates, known):
        countries[country].append(days)
    stayed = {code: united(parts, *dates.bounds) for code, parts in countries.items()}
    passed = {
        code: np.setdiff1d(united(parts, *dates.bounds), stayed.get(code, [])) for code, parts in transfers.items()
    }
    known = united([known, *stayed.values()], *dates.bounds)
    missing = int(known[-1] - known[0] + 1 - len(known)) if len(known) else 0
    return Presence(_real(stayed), dict(towns), _real(passed), missing, dates)


def _only_on_trips(person: Person, dates: DateRange, known: Days) -> list[tuple[str, Days]]:
    trips = totals.overlapping(Trip, person, dates).order_by("start")
    ends = trips.values_list("start_date", flat=True).first(), trips.values_list("end_date", flat=True).last()
    if ends[0] is None or ends[1] is None:
        return []
    unknown = np.setdiff1d(np.arange(number_of(ends[0]), number_of(ends[1]) + 1), known, assume_unique=True)
    if not len(unknown):
        return []
    found = []
    for day, zone in (("start_date", "start_zone"), ("end_date", "end_zone")):
        on_those = trips.filter(**{f"{day}__in": unknown.astype("M8[D]").tolist()}).order_by().values_list(zone)
        found += [(country_at("", name), np.array(days)) for name, days in on_those.annotate(days=day_numbers(day))]
    return found


def _real(days_by_country: dict[str, Days]) -> dict[str, Days]:
    return {code: days for code, days in days_by_country.items() if code and len(days)}


def _ranked(rows: list[tuple[str, str, Days]], most: int | None = None) -> list[DaysThere]:
    return [
        {"country": country, "name": name, "days": len(days), "by_year": counts_by("Y", days)}
        for country, name, days in sorted(rows, key=lambda row: (-len(row[2]), row[1]))[:most]
    ]
