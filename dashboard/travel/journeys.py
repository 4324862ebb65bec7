"""Journeys: runs of visits far from the home of that time, with a night away or a long way for one day."""

from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple, TypedDict

import numpy as np
from django.db import connection

from accounts.models import Person
from analysis.core.geo import EARTH_RADIUS_M, distance_m
from analysis.core.places.items import Role
from analysis.geodata.countries import country_name
from analysis.models import Period
from dashboard.frame.ranges import ONE_DAY, DateRange

AWAY_M = 50_000
FAR_FOR_A_DAY_M = 200_000
LONGEST_SILENCE = timedelta(days=7)  # After a longer one, the person may have been home meanwhile.
MOST_TOWNS = 3

# The sum of the differences in degrees is never less than the distance, so it drops only visits that are near.
POSSIBLY_AWAY = """
    SELECT number, lat, lon, home_lat, home_lon, start_date, end_date, day_before, day_after,
        date_part('epoch', "end" - start), town, country, role, airport
    FROM (
        SELECT *, row_number() OVER by_time AS number,
            lag(end_date) OVER by_time AS day_before, lead(start_date) OVER by_time AS day_after,
            (%(lats)s::float8[])[width_bucket(start, %(moves)s::timestamptz[]) + 1] AS home_lat,
            (%(lons)s::float8[])[width_bucket(start, %(moves)s::timestamptz[]) + 1] AS home_lon
        FROM analysis_visit WHERE owner_id = %(owner)s WINDOW by_time AS (ORDER BY start)
    ) AS visit
    WHERE role <> 'home' AND abs(lat - home_lat) + abs(lon - home_lon) > %(away_deg)s
    ORDER BY start
"""


class Journey(TypedDict):
    first_date: date
    last_date: date
    nights: int
    towns: list[str]  # Where most of its time went.
    countries: list[str]
    furthest_m: int  # From home.


class Away(NamedTuple):
    number: int  # Among all the person's visits.
    from_home_m: float
    start_date: date
    end_date: date
    day_before: date | None  # When the visit before it ended.
    day_after: date | None
    seconds: float
    town: str
    country: str
    role: str
    airport: str


def journeys(person: Person, dates: DateRange) -> list[Journey]:
    """Those that touch the range, whole, the latest first."""
    runs: list[list[Away]] = []
    for visit in _visits_away(person):
        if not runs or not _follows(runs[-1][-1], visit):
            runs.append([])
        runs[-1].append(visit)
    first, last = dates.bounds
    found = [_journey(run) for run in reversed(runs) if _is_journey(run)]
    return [journey for journey in found if journey["first_date"] <= last and journey["last_date"] >= first]


def nights_away(found: list[Journey], dates: DateRange) -> int:
    """The nights that begin in the range."""
    first, last = dates.bounds
    return sum((min(one["last_date"], last + ONE_DAY) - max(one["first_date"], first)).days for one in found)


def _visits_away(person: Person) -> list[Away]:
    homes = list(Period.objects.filter(owner=person, role=Role.HOME).order_by("end").values_list("lat", "lon", "start"))
    if not homes:
        return []
    lats, lons, starts = map(list, zip(*homes, strict=True))
    away_deg = float(np.degrees(AWAY_M / EARTH_RADIUS_M))
    with connection.cursor() as cursor:
        cursor.execute(
            POSSIBLY_AWAY, {"owner": person.pk, "lats": lats, "lons": lons, "moves": starts[1:], "away_deg": away_deg}
        )
        rows = cursor.fetchall()
    distances_m = distance_m(*np.reshape([row[1:5] for row in rows], (-1, 4)).T).tolist()
    return [Away(row[0], far_m, *row[5:]) for row, far_m in zip(rows, distances_m, strict=True) if far_m > AWAY_M]


def _follows(earlier: Away, later: Away) -> bool:
    return later.number == earlier.number + 1 and later.start_date - earlier.end_date <= LONGEST_SILENCE


def _is_journey(run: list[Away]) -> bool:
    """A long commute is none, even with lunch beside the office; nor is a wait at an airport."""
    has_night = run[-1].end_date > run[0].start_date
    if any(visit.role == Role.WORK for visit in run):
        return any(visit.end_date > visit.start_date and visit.role != Role.WORK for visit in run)
    is_far = any(visit.from_home_m > FAR_FOR_A_DAY_M for visit in run)
    return (has_night or is_far) and not all(visit.airport for visit in run)


def _journey(run: list[Away]) -> Journey:
    # It takes in the way there and back, which may be overnight.
    left, back = run[0].day_before, run[-1].day_after
    first = left if left and run[0].start_date - left == ONE_DAY else run[0].start_date
    last = back if back and back - run[-1].end_date == ONE_DAY else max(run[-1].end_date, first)
    stays = [visit for visit in run if not visit.airport]
    towns: Counter[str] = Counter()
    for visit in stays:
        towns[visit.town] += round(visit.seconds)
    return {
        "first_date": first,
        "last_date": last,
        "nights": (last - first).days,
        "towns": [town for town, _ in towns.most_common() if town][:MOST_TOWNS],
        "countries": [country_name(code) for code in dict.fromkeys(visit.country for visit in stays) if code],
        "furthest_m": round(max(visit.from_home_m for visit in run)),
    }
