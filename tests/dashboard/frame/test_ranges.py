from datetime import date

import pytest

from dashboard.frame.ranges import DateRange, picker, presets


def dates(first, last):
    return DateRange(date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize(("week_start", "first"), [(0, 2), (5, 7), (6, 1)])
def test_a_week_begins_on_the_persons_first_day(week_start, first):
    assert presets(date(2026, 3, 7), week_start)["This week"].first == date(2026, 3, first)


@pytest.mark.parametrize(
    ("chosen", "earlier"),
    [
        (dates("2024-03-01", "2024-03-31"), dates("2024-02-01", "2024-02-29")),
        (dates("2025-01-01", "2025-12-31"), dates("2024-01-01", "2024-12-31")),
        (dates("2026-03-09", "2026-03-15"), dates("2026-03-02", "2026-03-08")),
    ],
)
def test_a_step_keeps_the_kind_of_range(chosen, earlier):
    assert chosen.step(-1) == earlier
    assert earlier.step(1) == chosen


@pytest.mark.parametrize("chosen", [DateRange(), dates("1900-01-01", "2999-12-31"), dates("1900-01-01", "1900-01-31")])
def test_there_is_no_step_off_the_end(chosen):
    assert chosen.step(-1) is None


def test_dates_given_the_wrong_way_round_are_swapped(rf):
    assert DateRange.of(rf.get("/?from=2026-03-09&to=2026-03-01")) == dates("2026-03-01", "2026-03-09")


@pytest.mark.parametrize("path", ["/", "/api/v1/time-spent/", "/api/v1/days/"])
@pytest.mark.parametrize("query", ["from=yesterday", "to=9999-12-31"])
def test_a_bad_date_is_refused(ada, client_for, path, query):
    assert client_for(ada).get(f"{path}?{query}").status_code == 400


def test_the_picker_keeps_filters_and_drops_the_page(rf):
    request = rf.get("/places/?q=caf%C3%A9&page=3&from=2026-03-01&to=2026-03-31")

    shown = picker(request, DateRange.of(request), {})

    assert shown["label"] == "March 2026"
    assert shown["later"] == "/places/?q=caf%C3%A9&from=2026-04-01&to=2026-04-30"
