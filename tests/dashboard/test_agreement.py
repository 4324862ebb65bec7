"""Every page and export gives the same distance, time and country count for the same range."""

import csv
import re
from datetime import date

import pytest
from django.utils.html import strip_tags

from dashboard.frame import units
from tests.dashboard.travelled import travel_for_six_weeks

RANGES = {"cutting a journey": "from=2026-03-28&to=2026-04-10", "a year": "from=2026-01-01&to=2026-12-31"}


@pytest.mark.parametrize("dates", RANGES.values(), ids=RANGES)
def test_pages_api_and_exports_agree(transactional_db, ada, client_for, dates):
    travel_for_six_weeks(ada)
    client = client_for(ada)

    def api(path):
        return client.get(f"/api/v1/{path}?{dates}").json()

    def table(path):
        return list(csv.DictReader(client.get(f"/api/v1/{path}?{dates}").getvalue().decode("utf-8-sig").splitlines()))

    def text(path):
        return re.sub(r"\s+", "", strip_tags(client.get(f"{path}?{dates}").text))

    overview, spent, travel = api("overview/"), api("time-spent/"), api("travel/")
    at_visits_s = overview["home_s"] + overview["work_s"] + overview["elsewhere_s"]
    review = ["/travel/2026/"] if dates == RANGES["a year"] else []

    trips = table("export/trips.csv")
    assert sum(float(trip["distance_m"]) for trip in trips) == pytest.approx(overview["distance_m"], abs=len(trips))
    flown_m = next(total["distance_m"] for total in overview["modes"] if total["mode"] == "flight")
    assert api("flights/")["distance_m"] == pytest.approx(flown_m, abs=2)
    for page in ("/overview/", "/history/", *review):
        assert units.distance(overview["distance_m"], ada).replace(" ", "") in text(page)

    assert [overview[f"{role}_s"] for role in ("home", "work")] == [spent["home_s"], spent["work_s"]]
    assert sum(week["seconds"] for week in overview["work_weeks"]) == pytest.approx(spent["work_s"])
    assert api("places/")["places"][0]["seconds"] == spent["places"][0]["seconds"] == pytest.approx(spent["home_s"])
    assert sum(spot[2] for spot in api("history/tiles/0/0/0/")["heat"]) == pytest.approx(at_visits_s, abs=5)
    for page in ("/", "/overview/", "/places/", *review):
        assert units.duration(spent["home_s"]).replace(" ", "") in text(page)

    assert travel["country_count"] == len(table("travel/countries.csv")) == 2
    assert [journey["first_date"] for journey in travel["journeys"]] == [str(date(2026, 4, 9))]
    for page in ("/travel/", "/history/", *review):
        assert "Countries2Towns" in text(page)
