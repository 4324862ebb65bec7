import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dashboard.day.points import MOST_DRAWN_POINTS, thinned
from ingest.columns import Points
from tests.dashboard.rows import ZURICH, add_place, add_trip, add_visit

NEW_YORK = "America/New_York"


@pytest.fixture
def get(ada, client_for):
    return client_for(ada).get


def spans(items):
    return [(item["start"], item["end"]) for item in items]


def test_a_day_gives_whole_items_in_local_time_and_the_gaps_between(ada, stranger, client_for, get):
    add_visit(ada, "2026-03-03T18:00", "2026-03-04T08:00", place=add_place(ada, "Flat"))
    add_trip(ada, "2026-03-04T08:00", "2026-03-04T08:30", "cycle", 5000)
    add_visit(ada, "2026-03-04T12:00", "2026-03-04T17:00")

    day = get("/api/v1/days/2026-03-04/").json()

    assert spans(day["visits"])[0] == ("2026-03-03T18:00:00+01:00", "2026-03-04T08:00:00+01:00")
    assert [(visit["lat"], visit["lon"], visit["name"]) for visit in day["visits"]] == [
        (47.1, 9.5, "Flat"),
        (47.1, 9.5, ""),
    ]
    assert [(trip["mode"], trip["distance_m"], trip["path"]) for trip in day["trips"]] == [
        ("cycle", 5000, [[9.5, 47.1], [9.5, 47.2]])
    ]
    assert spans(day["gaps"]) == [
        ("2026-03-04T08:30:00+01:00", "2026-03-04T12:00:00+01:00"),
        ("2026-03-04T17:00:00+01:00", "2026-03-05T00:00:00+01:00"),
    ]
    assert client_for(stranger).get("/api/v1/days/2026-03-04/").json()["visits"] == []


@pytest.mark.parametrize(
    ("day", "zone", "hours"),
    [("2026-03-29", ZURICH, 23), ("2026-10-25", ZURICH, 25), ("2026-09-06", "America/Santiago", 23)],
)
def test_a_day_on_which_the_clocks_change_says_how_long_it_was(ada, get, day, zone, hours):
    add_visit(ada, "2026-01-01T12:00", "2026-12-01T12:00", zone)

    page = get(f"/day/{day}/").text

    assert f"this day had {hours} hours" in page
    assert "No data" not in page


def test_a_visit_over_the_repeated_hour_lasts_an_hour_longer(ada, get):
    add_visit(ada, "2026-10-25T01:00", "2026-10-25T04:00")

    assert [entry["seconds"] for entry in get("/day/2026-10-25/").context["entries"]] == [3600, 4 * 3600, 20 * 3600]


def test_a_day_with_a_flight_runs_from_one_zones_midnight_to_the_others(ada, get):
    add_trip(ada, "2026-03-04T10:00", "2026-03-04T13:00", "flight", zones=(ZURICH, NEW_YORK))

    day = get("/api/v1/days/2026-03-04/").json()

    assert spans([day]) == [("2026-03-04T00:00:00+01:00", "2026-03-05T00:00:00-05:00")]


def test_a_night_flight_shows_on_both_days_and_counts_on_the_first(ada, get):
    add_trip(ada, "2026-03-04T16:00", "2026-03-05T05:00", "flight", 6e6, zones=(NEW_YORK, ZURICH))

    first, second = (get(f"/api/v1/days/2026-03-0{day}/").json() for day in (4, 5))

    assert first["trips"] == second["trips"] != []
    assert (first["distance_m"], second["distance_m"]) == (6e6, 0)
    assert first["end"] == second["start"]


def test_the_calendar_counts_a_silent_day_within_a_visit(ada, get):
    add_visit(ada, "2026-02-27T18:00", "2026-03-02T00:00")
    add_trip(ada, "2026-03-09T08:00", "2026-03-09T09:00")

    assert get("/api/v1/days/?from=2026-02-28").json() == ["2026-02-28", "2026-03-01", "2026-03-09"]


def test_an_empty_day_leads_to_the_nearest_that_are_not(ada, get):
    add_visit(ada, "2026-03-01T08:00", "2026-03-01T09:00")
    add_visit(ada, "2026-03-20T08:00", "2026-03-20T09:00")

    page = get("/day/2026-03-10/")

    assert (str(page.context["earlier"]), str(page.context["later"])) == ("2026-03-01", "2026-03-20")
    assert get("/day/").url == "/day/2026-03-20/"


@pytest.mark.parametrize("day", ["1900-01-01", "2999-12-31"])
def test_the_first_and_last_dates_open(get, day):
    for path in (f"/day/{day}/", f"/day/{day}/month/", f"/api/v1/days/{day}/points/"):
        assert get(path).status_code == 200


def test_more_history_costs_a_day_no_more_queries(ada, get):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            get("/day/2026-03-04/")
        return len(captured)

    add_visit(ada, "2026-03-04T00:00", "2026-03-04T00:30", place=add_place(ada, "First"))
    queries()  # Fills the caches.
    few = queries()
    for hour in range(10, 20):
        add_visit(ada, f"2026-03-04T{hour}:00", f"2026-03-04T{hour}:30", place=add_place(ada, "Another"))
        add_trip(ada, f"2026-02-{hour}T08:00", f"2026-02-{hour}T09:00")

    assert queries() == few


def test_raw_points_carry_the_reason_for_a_rejection(errand_day, get):
    found = get("/api/v1/days/2026-03-04/points/").json()

    rejected = [point for point in found["points"] if point["reason"]]
    assert (found["count"], found["rejected"], len(found["points"])) == (301, 1, 301)
    assert [(point["time"], point["accuracy_m"]) for point in rejected] == [("2026-03-04T09:00:00Z", 8)]
    assert rejected[0]["explanation"]


def test_thinning_keeps_a_stray_point():
    lat_deg = 47 + np.random.default_rng(1).normal(0, 1e-3, 20_000)
    lat_deg[12_345] = 47.1

    rows = thinned(Points.of(np.arange(20_000), lat_deg, np.roll(lat_deg, 1).clip(max=47.01)))

    assert MOST_DRAWN_POINTS / 5 < len(rows) <= MOST_DRAWN_POINTS
    assert 12_345 in rows
