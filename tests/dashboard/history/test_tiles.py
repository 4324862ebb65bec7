import logging
from datetime import UTC, date, datetime

import numpy as np
import pytest

from accounts.deletion import delete_account
from analysis.events import timeline_changed
from analysis.models import Trip, Visit
from analysis.rebuild import rebuild
from config.log_redaction import RedactingFormatter
from dashboard.frame.ranges import DateRange
from dashboard.history.tiles import outline, tile_view
from dashboard.models import IndexedMonth, IndexedTile
from roads.mercator import Tile, project
from tests.dashboard.rows import add_trip, add_visit

EVER = datetime(1970, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
STREET = (47.1, 9.5), (47.1, 9.51)


def announce(person, start=EVER[0], end=EVER[1]):
    timeline_changed.announce(person.pk, start, end)


def tile_at(zoom, lat, lon):
    x, y = (project(np.array([[lon, lat]]))[0] % 1 * 2**zoom).astype(int).tolist()
    return Tile(zoom, x, y)


def walk(person, day, ends=STREET, mode="walk"):
    return add_trip(person, f"{day}T08:00", f"{day}T09:00", mode, ends=ends)


def indexed_months():
    return [f"{day:%m}" for day in IndexedMonth.objects.order_by("first_day").values_list("first_day", flat=True)]


@pytest.fixture
def spring(ada):
    """The same street and two hours at its start, on the 10th and the 20th of March, April and May."""
    for day in (f"2026-{month:02}-{day}" for month in (3, 4, 5) for day in (10, 20)):
        walk(ada, day)
        add_visit(ada, f"{day}T10:00", f"{day}T12:00")
    announce(ada)


@pytest.mark.parametrize(
    ("dates", "visits"),
    [
        (DateRange(), 6),
        (DateRange(date(2026, 4, 1), date(2026, 4, 30)), 2),
        (DateRange(date(2026, 3, 15), date(2026, 5, 15)), 4),
        (DateRange(date(2026, 3, 11), date(2026, 4, 19)), 2),
        (DateRange(date(2026, 3, 11), date(2026, 3, 19)), 0),
    ],
)
def test_a_range_shows_its_own_days_at_every_zoom(ada, spring, dates, visits):
    for zoom in (0, 7, 14, 15, 18):
        view = tile_view(ada, dates, tile_at(zoom, *STREET[0]))

        assert sum(seconds for *_, seconds in view["heat"]) == visits * 7200
        assert len(view["lines"].get("walk", [])) == (4 if visits and zoom > 0 else 0)


def test_a_street_walked_once_shows_beside_one_walked_daily(ada):
    rare = (47.1005, 9.5), (47.1005, 9.501)
    walk(ada, "2026-03-01", rare)
    noise = np.random.default_rng(1).normal(0, 1e-5, (60, 2, 2))
    for day, offset in zip(np.datetime64("2026-03-02") + np.arange(60), noise, strict=True):
        walk(ada, day, (STREET + offset).tolist())
    walk(ada, "2026-06-01", ((40, 9), (40, 9.1)))
    announce(ada)
    tile = tile_at(14, *rare[0])

    segments = np.reshape(tile_view(ada, DateRange(), tile)["lines"]["walk"], (-1, 4))

    rare_y = round(tile.locate(project(np.array([rare[0][::-1]])))[0, 1] * 1024)
    assert rare_y in segments[:, 1]
    assert len(segments) < 10


@pytest.mark.parametrize("ends", [((-16.8, 179.9), (-16.8, -179.9)), ((-16.8, -179.9), (-16.8, 179.9))])
@pytest.mark.parametrize("is_indexed", [True, False])
def test_a_trip_over_the_date_line_goes_the_short_way(ada, ends, is_indexed):
    walk(ada, "2026-03-01", ends, "boat")
    if is_indexed:
        walk(ada, "2026-05-01")
        announce(ada)
    march = DateRange.month_of(date(2026, 3, 1))

    for zoom in (3, 12, 16):
        assert all(tile_view(ada, march, tile_at(zoom, -16.8, lon))["lines"] for lon in (179.99, -179.99))
        assert not tile_view(ada, march, tile_at(zoom, -16.8, 0))["lines"]
    assert {abs(round(corner["lon"], 1)) for corner in outline(ada, march)} <= {179.9, 180}


def test_the_outline_of_a_wide_history_keeps_every_continent(ada):
    for day, (lat, lon) in enumerate([(48, 2), (45, -73), (35, 139), (-37, 174)], 1):
        add_visit(ada, f"2026-03-0{day}T10:00", f"2026-03-0{day}T12:00", lat=lat, lon=lon)

    assert {round(corner["lon"]) for corner in outline(ada, DateRange())} == {2, -73, 139, 174}


def test_a_flight_shows_at_street_zoom_without_a_row_for_each_tile(ada):
    walk(ada, "2026-03-01", ((0.001, 10), (0.001, 60)), "flight")
    walk(ada, "2026-05-01")
    announce(ada)

    assert list(tile_view(ada, DateRange(), tile_at(14, 0.001, 33))["lines"]) == ["flight"]
    assert not IndexedTile.objects.exists()


def test_a_change_in_the_open_month_costs_a_look_at_the_dates(ada, spring, django_assert_num_queries):
    trip = walk(ada, "2026-05-25")

    with django_assert_num_queries(5):
        announce(ada, trip.start, trip.end)


def test_a_month_is_indexed_when_the_next_begins_and_the_others_are_left(ada, spring):
    before = set(IndexedMonth.objects.values_list("pk", flat=True))
    trip = walk(ada, "2026-08-05")

    announce(ada, trip.start, trip.end)

    assert indexed_months() == ["03", "04", "05"]
    assert before < set(IndexedMonth.objects.values_list("pk", flat=True))


def test_a_changed_trip_is_drawn_afresh(ada, spring):
    trip = Trip.objects.earliest("start")
    Trip.objects.filter(pk=trip.pk).update(mode="run")

    announce(ada, trip.start, trip.end)

    assert set(tile_view(ada, DateRange(), tile_at(12, *STREET[0]))["lines"]) == {"walk", "run"}


def test_the_index_goes_with_deleted_history_and_with_the_account(ada, spring):
    march = datetime(2026, 3, 1, tzinfo=UTC), datetime(2026, 3, 31, tzinfo=UTC)
    for model in (Visit, Trip):
        model.objects.filter(start__range=march).delete()
    announce(ada, *march)
    assert indexed_months() == ["04"]

    delete_account(ada)
    assert not IndexedMonth.objects.exists()
    assert not IndexedTile.objects.exists()


def test_the_index_goes_with_a_rebuild(ada, spring):
    rebuild(ada.pk)

    assert not IndexedTile.objects.exists()


def test_tiles_are_their_owners_alone_and_no_cache_keeps_them(ada, stranger, spring, client_for, client):
    url = "/api/v1/history/tiles/{}/{}/{}/".format(*tile_at(12, *STREET[0]))

    reply = client_for(ada).get(url)

    assert reply.json()["lines"]
    assert reply["Cache-Control"] == "no-store"
    assert client_for(stranger).get(url).json() == {"lines": {}, "heat": []}
    assert client.get(url).status_code == 401


@pytest.mark.parametrize("numbers", ["23/0/0", "3/8/0", "3/0/8", f"{10**30}/0/0"])
def test_a_tile_off_the_map_is_not_found(ada, client_for, numbers):
    assert client_for(ada).get(f"/api/v1/history/tiles/{numbers}/").status_code == 404


def test_a_failing_tile_logs_no_tile_number(ada, client_for, monkeypatch, caplog):
    monkeypatch.setattr("dashboard.history.api.tile_view", lambda *asked: int(str(asked)))
    client = client_for(ada)
    client.raise_request_exception = False
    tile = tile_at(18, *STREET[0])

    with caplog.at_level(logging.DEBUG):
        assert client.get("/api/v1/history/tiles/{}/{}/{}/".format(*tile)).status_code == 500

    logged = "\n".join(map(RedactingFormatter().format, caplog.records))
    assert "ValueError" in logged
    assert str(tile.x) not in logged
    assert str(tile.y) not in logged


def test_a_spot_lists_its_visits_and_the_trips_through_it(ada, spring, client_for):
    def at(lon, **more):
        return client_for(ada).get("/api/v1/history/spot/", {"lat": 47.1, "lon": lon, **more})

    start, midway, beyond = (at(lon, to="2026-03-31").json() for lon in (9.5, 9.505, 9.52))

    assert (start["count"], start["seconds"]) == (2, 4 * 3600)
    assert (midway["count"], [trip["start"][:10] for trip in midway["passes"]]) == (0, ["2026-03-20", "2026-03-10"])
    assert beyond["passes"] == []
    assert at(9.5, lat=90).status_code == 200
    assert [at(lon).status_code for lon in ("nan", 181, "")] == [400] * 3
