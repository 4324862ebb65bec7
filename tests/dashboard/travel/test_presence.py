import csv
from datetime import date

import pytest

from analysis.geodata.airports import airports
from dashboard.frame.ranges import DateRange
from dashboard.travel.presence import presence
from tests.analysis.core.grid import Track
from tests.analysis.core.timeline.test_flights import airport
from tests.analysis.stored import send
from tests.dashboard.rows import add_trip, add_visit

PARIS, DUBAI, SYDNEY = "Europe/Paris", "Asia/Dubai", "Australia/Sydney"


def fly(person, origin, destination, start, end):
    ends = airports()[origin], airports()[destination]
    trip = add_trip(person, start, end, "flight", zones=[airport.zone for airport in ends])
    trip.from_airport, trip.to_airport = origin, destination
    trip.save()


def days(rows):
    return {row["name"]: row["days"] for row in rows}


@pytest.fixture
def via_dubai(ada):
    add_visit(ada, "2026-03-01T08:00", "2026-03-02T09:00", PARIS, country="FR", town="Paris")
    fly(ada, "CDG", "DXB", "2026-03-02T14:00", "2026-03-02T23:00")
    fly(ada, "DXB", "SYD", "2026-03-03T09:00", "2026-03-04T06:00")
    add_visit(ada, "2026-03-04T08:00", "2026-03-05T09:00", SYDNEY, country="AU", town="Sydney")


def test_a_travel_day_counts_for_both_countries(ada):
    add_visit(ada, "2026-03-01T08:00", "2026-03-02T09:00", country="CH", town="Chur")
    add_visit(ada, "2026-03-02T12:00", "2026-03-04T00:00", country="AT", town="Graz")

    found = presence(ada, DateRange())

    assert days(found.countries()) == {"Switzerland": 2, "Austria": 2}
    assert days(found.towns()) == {"Chur": 2, "Graz": 2}
    assert found.days_without_data == 0


def test_a_change_of_planes_is_counted_apart(ada, via_dubai):
    add_visit(ada, "2026-03-02T23:00", "2026-03-03T09:00", DUBAI, country="AE", town="Dubai", airport="DXB")

    found = presence(ada, DateRange())

    assert days(found.countries()) == {"France": 2, "Australia": 2}
    assert days(found.transfers()) == {"United Arab Emirates": 2}
    assert (found.country_count, found.town_count, found.days_without_data) == (2, 2, 0)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("hours", "is_transfer"), [(13, True), (23, True), (26, False)])
def test_points_of_a_long_change_of_planes_are_a_transfer_for_up_to_a_day(ada, hours, is_transfer):
    track = Track(600, origin=airport("LHR")).stay(90).silence(90, origin=airport("FRA")).stay(hours * 60)
    send(ada, track.silence(170, origin=airport("LIS")).stay(90).points())

    assert ("Germany" in days(presence(ada, DateRange()).countries())) != is_transfer


def test_a_transfer_is_known_when_the_range_cuts_it(ada, via_dubai):
    found = presence(ada, DateRange(date(2026, 3, 3), date(2026, 3, 3)))

    assert (found.countries(), days(found.transfers())) == ([], {"United Arab Emirates": 1})


def test_leaving_the_airport_makes_a_stopover_count(ada, via_dubai):
    add_visit(ada, "2026-03-03T01:00", "2026-03-03T06:00", DUBAI, country="AE", town="Dubai")

    found = presence(ada, DateRange())

    assert days(found.countries())["United Arab Emirates"] == 2
    assert found.transfers() == []


def test_a_flight_over_the_date_line_lands_the_day_before(ada):
    fly(ada, "AKL", "HNL", "2026-03-02T00:30", "2026-03-01T10:00")

    assert days(presence(ada, DateRange(last=date(2026, 3, 1))).countries()) == {"United States": 1}
    assert days(presence(ada, DateRange(date(2026, 3, 2))).countries()) == {"New Zealand": 1}


def test_days_without_data_count_nowhere_and_a_day_of_only_trips_counts(ada):
    add_visit(ada, "2026-03-01T08:00", "2026-03-01T09:00", country="CH")
    add_trip(ada, "2026-03-05T08:00", "2026-03-05T18:00", zones=("Europe/Zurich", "Europe/Rome"))
    add_visit(ada, "2026-03-06T08:00", "2026-03-06T09:00", "Etc/GMT-1")

    found = presence(ada, DateRange())

    assert days(found.countries()) == {"Switzerland": 2, "Italy": 1}
    assert found.days_without_data == 3


def test_the_export_splits_years_and_keeps_text_as_text(ada, stranger, client_for):
    add_visit(ada, "2025-12-30T08:00", "2026-01-01T09:00", country="CH", town="=1+1")

    def table(person, name):
        reply = client_for(person).get(f"/api/v1/travel/{name}.csv", HTTP_ACCEPT="text/csv")
        return list(csv.reader(reply.getvalue().decode().splitlines()))[1:]

    assert table(ada, "countries") == [["2025", "CH", "Switzerland", "2", "0"], ["2026", "CH", "Switzerland", "1", "0"]]
    assert table(ada, "towns")[0] == ["2025", "CH", "Switzerland", "'=1+1", "2"]
    assert table(stranger, "countries") == []
