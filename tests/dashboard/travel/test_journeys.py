from datetime import UTC, date, datetime

import pytest

from analysis.models import Period
from dashboard.frame.ranges import DateRange
from dashboard.travel.journeys import journeys, nights_away
from dashboard.travel.work import work_by_week, work_days_by_month
from tests.dashboard.rows import add_visit

HOME_LAT, KM_PER_DEGREE = 47.1, 111.195


@pytest.fixture
def home(ada):
    return Period.objects.create(owner=ada, role="home", lat=HOME_LAT, lon=9.5)


def stay(person, start, end, north_km=0, **fields):
    add_visit(person, f"2026-{start}", f"2026-{end}", lat=HOME_LAT + north_km / KM_PER_DEGREE, **fields)


def spans(person):
    return [(str(one["first_date"])[5:], str(one["last_date"])[5:]) for one in journeys(person, DateRange())]


def test_a_journey_runs_from_leaving_home_to_getting_back(ada, home):
    stay(ada, "03-01T08:00", "03-01T21:00")
    stay(ada, "03-02T08:00", "03-03T09:00", 600, town="Kassel", country="DE")
    stay(ada, "03-03T12:00", "03-06T09:00", 900, town="Aarhus", country="DK")
    stay(ada, "03-06T20:00", "03-07T09:00")

    [journey] = journeys(ada, DateRange(date(2026, 3, 5), date(2026, 3, 5)))

    assert (journey["first_date"], journey["last_date"], journey["nights"]) == (date(2026, 3, 1), date(2026, 3, 6), 5)
    assert (journey["towns"], journey["countries"]) == (["Aarhus", "Kassel"], ["Germany", "Denmark"])
    assert journey["furthest_m"] == pytest.approx(900_000, abs=10)
    assert nights_away([journey], DateRange(date(2026, 3, 5))) == 1
    assert journeys(ada, DateRange(date(2026, 3, 7))) == []


@pytest.mark.parametrize(
    ("north_km", "end", "role", "count"),
    [
        (40, "03-03T09:00", "", 0),
        (80, "03-02T18:00", "", 0),
        (80, "03-03T09:00", "", 1),
        (300, "03-02T18:00", "", 1),
        (300, "03-03T06:00", "work", 0),
    ],
    ids=["a night nearby", "an outing", "a night away", "a long day trip", "a far night shift"],
)
def test_what_makes_a_journey(ada, home, north_km, end, role, count):
    stay(ada, "03-02T10:00", end, north_km, role=role)

    assert len(spans(ada)) == count


def test_home_is_where_it_was_at_the_time(ada, home):
    home.end = moved = datetime(2026, 6, 1, tzinfo=UTC)
    home.save()
    Period.objects.create(owner=ada, role="home", lat=HOME_LAT + 500 / KM_PER_DEGREE, lon=9.5, start=moved)
    for month in ("03", "08"):
        stay(ada, f"{month}-01T10:00", f"{month}-02T10:00")
        stay(ada, f"{month}-10T10:00", f"{month}-11T10:00", 500)

    assert spans(ada) == [("08-01", "08-02"), ("03-10", "03-11")]


def test_holidays_with_nothing_recorded_between_them_stay_apart(ada, home):
    stay(ada, "03-01T10:00", "03-02T10:00", 500)
    stay(ada, "07-01T10:00", "07-02T10:00", 500)

    assert spans(ada) == [("07-01", "07-02"), ("03-01", "03-02")]


def test_a_night_shift_is_one_day_at_work_in_the_week_that_it_starts(ada):
    stay(ada, "05-31T22:00", "06-01T06:00", role="work")  # From a Sunday.
    stay(ada, "06-09T08:00", "06-09T12:00", role="work")
    stay(ada, "06-09T13:00", "06-09T16:00", role="work")

    assert work_days_by_month(ada, DateRange()) == {"2026-05": 1, "2026-06": 1}
    assert [week["seconds"] / 3600 for week in work_by_week(ada, DateRange())] == [8, 0, 7]
    ada.week_start = 6
    assert [week["first_date"] for week in work_by_week(ada, DateRange())] == [date(2026, 5, 31), date(2026, 6, 7)]
