import json
from datetime import date

import pytest

from analysis.models import Commute
from dashboard import totals
from dashboard.frame.ranges import DateRange
from tests.analysis.stored import send, simulated
from tests.dashboard.exports.accounts import fetch, rows_of
from tests.dashboard.rows import add_place, add_trip, add_visit
from tests.pages import HOSTILE_NAME


def properties_of(content):
    return [feature["properties"] for feature in json.loads(content)["features"]]


def test_totals_agree_with_the_pages_in_both_formats(transactional_db, ada, stranger, client_for, monkeypatch):
    monkeypatch.setattr("accounts.holdings.PAGE_ROWS", 4)
    send(ada, simulated(12)[1])
    dates, client = DateRange(date(2026, 3, 25), date(2026, 3, 30)), client_for(ada)
    commutes = Commute.objects.filter(start_date__range=dates.bounds)
    expected = {
        ("visits", "seconds_in_range"): sum(totals.time_by_role(ada, dates)),
        ("places", "seconds_in_range"): sum(place["seconds"] for place in totals.time_by_place(ada, dates)),
        ("trips", "distance_m"): sum(total.distance_m for total in totals.distance_by_mode(ada, dates).values()),
        ("commutes", "distance_m"): sum(commutes.values_list("distance_m", flat=True)),
    }

    for (table, column), total in expected.items():
        assert total > 0
        for extension, parse in (("csv", rows_of), ("geojson", properties_of)):
            rows = parse(fetch(client, f"{table}.{extension}", **dates.query))
            assert sum(float(row[column]) for row in rows) == pytest.approx(total)
            assert parse(fetch(client_for(stranger), f"{table}.{extension}")) == []


def test_a_visit_keeps_its_local_times_and_counts_only_what_is_in_the_range(ada, client_for):
    add_visit(ada, "2026-03-01T18:00", "2026-03-02T08:00")

    (visit,) = rows_of(fetch(client_for(ada), "visits.csv", to="2026-03-01"))

    assert (visit["start"], visit["end"]) == ("2026-03-01T18:00:00+01:00", "2026-03-02T08:00:00+01:00")
    assert float(visit["seconds_in_range"]) == 6 * 3600


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-2", "'-2"),
        ('a,"b"\nc', 'a,"b"\nc'),
        (HOSTILE_NAME, HOSTILE_NAME),
    ],
)
def test_a_name_stays_text(ada, client_for, name, cell):
    add_visit(ada, "2026-03-01T18:00", "2026-03-01T19:00", place=add_place(ada, name, lon=-9.5, hidden=True), note=name)
    client = client_for(ada)

    (visit,), (place,) = rows_of(fetch(client, "visits.csv")), rows_of(fetch(client, "places.csv"))

    assert visit["name"] == visit["note"] == place["name"] == cell
    assert (place["longitude"], place["hidden"]) == ("-9.5", "true")
    assert properties_of(fetch(client, "places.geojson"))[0]["name"] == name


@pytest.mark.parametrize("side", [1, -1])
def test_a_trip_is_cut_at_the_date_line(ada, client_for, side):
    add_trip(ada, "2026-03-01T18:00", "2026-03-01T19:00", ends=((-16.8, 179.9 * side), (-16.8, -179.9 * side)))

    (trip,) = json.loads(fetch(client_for(ada), "trips.geojson"))["features"]

    assert trip["geometry"]["type"] == "MultiLineString"
    longitudes = [[lon * side for lon, _ in part] for part in trip["geometry"]["coordinates"]]
    assert longitudes == [[179.9, 180], [-180, -179.9]]
