from datetime import date, timedelta

import pytest

from dashboard import totals
from dashboard.frame.ranges import DateRange
from tests.dashboard.rows import add_place, add_trip, add_visit

HOUR_S = 3600


def one_day(text):
    return DateRange(date.fromisoformat(text), date.fromisoformat(text))


@pytest.mark.parametrize(("day", "hours"), [("2026-03-28", 24), ("2026-03-29", 23), ("2026-10-25", 25)])
def test_a_long_visit_is_clipped_to_local_midnights(ada, day, hours):
    add_visit(ada, "2026-01-01T12:00", "2026-12-01T12:00", role="home")

    assert totals.time_by_role(ada, one_day(day)) == (hours * HOUR_S, 0, 0)


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago", "Asia/Kathmandu"])
def test_the_days_add_up_to_the_whole_in_any_zone(ada, zone):
    add_visit(ada, "2026-03-01T00:10", "2026-03-01T00:40", zone)
    add_visit(ada, "2026-03-01T18:00", "2026-03-03T08:00", zone)
    add_visit(ada, "2026-03-03T23:00", "2026-03-04T00:00", zone)
    days = [date(2026, 2, 28) + timedelta(offset) for offset in range(5)]

    hours = [totals.time_by_role(ada, DateRange(day, day)).elsewhere / HOUR_S for day in days]

    assert hours == [0, 6.5, 24, 9, 0]
    assert totals.time_by_role(ada, DateRange()).elsewhere == sum(hours) * HOUR_S


def test_a_trip_counts_whole_on_the_day_it_starts(ada):
    add_trip(ada, "2026-03-01T10:00", "2026-03-01T10:30", "walk", 2_000)
    add_trip(ada, "2026-03-01T23:00", "2026-03-02T01:00", "drive", 150_000)

    first_day = totals.distance_by_mode(ada, one_day("2026-03-01"))

    assert list(first_day.items()) == [("drive", (150_000, 2 * HOUR_S, 1)), ("walk", (2_000, 1800, 1))]
    assert totals.distance_by_mode(ada, one_day("2026-03-02")) == {}


def test_places_are_ranked_by_time_and_a_hidden_one_still_counts_as_time_out(ada, stranger):
    cafe, gym, secret = add_place(ada, "Café"), add_place(ada, "Gym"), add_place(ada, "Secret", hidden=True)
    add_visit(ada, "2026-03-01T08:00", "2026-03-01T09:00", place=cafe)
    add_visit(ada, "2026-03-01T10:00", "2026-03-01T13:00", place=gym)
    add_visit(ada, "2026-03-01T14:00", "2026-03-01T15:00", place=cafe)
    add_visit(ada, "2026-03-01T16:00", "2026-03-01T20:00", place=secret)
    add_visit(stranger, "2026-03-01T08:00", "2026-03-01T20:00", place=add_place(stranger, "Theirs"))

    ranked = [(place["name"], place["seconds"], place["visits"]) for place in totals.time_by_place(ada, DateRange())]

    assert ranked == [("Gym", 3 * HOUR_S, 1), ("Café", 2 * HOUR_S, 2)]
    assert totals.time_by_role(ada, DateRange()).elsewhere == 9 * HOUR_S
