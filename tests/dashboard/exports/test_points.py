import io
import json

import numpy as np
import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from accounts.models import Device
from ingest.batch import Batch, DeviceLabel
from ingest.columns import Points
from ingest.exports.cells import _decimals, _shortened
from ingest.exports.points import POINT_FORMATS
from ingest.formats.files import read_file
from ingest.writer import write_batch
from tests.analysis.stored import results
from tests.dashboard.exports.accounts import (
    add_history,
    add_reporting_phone,
    device_of_each_point,
    fetch,
    rows_of,
    upload,
)
from tests.dashboard.rows import add_visit, ms
from tests.ingest.helpers import NOON_MS, assert_same_points, batch_of, stored, walk
from tests.pages import HOSTILE_NAME

every_format = pytest.mark.parametrize("extension", POINT_FORMATS)
AWKWARD_NAMES = [
    "=1+1",
    "'=1+1",
    HOSTILE_NAME,
    'a,b;"c" & ]]>',
    "Zoë\uffff\x01",
    "x" * 100,
    "x" * 100,
    "Pixel",
    "Pixel ",
]


def read_back(content):
    (batch,) = read_file(io.BytesIO(content), "export")
    return batch


@every_format
def test_export_delete_import_gives_the_same_points_and_the_same_timeline(transactional_db, ada, client_for, extension):
    add_history(ada, days=2)
    client = client_for(ada)
    points, before, software = stored(ada), results(ada), device_of_each_point(ada, "software")
    exported = fetch(client, f"points.{extension}")

    client.post("/api/v1/deletion/", {"what": "history", "confirm": "ada"})
    assert not stored(ada)
    assert not any(results(ada).values())
    upload(ada, exported)

    assert_same_points(stored(ada), points)
    assert len(set(zip(stored(ada).device, points.device, strict=True))) == len(set(stored(ada).device)) == 2
    assert device_of_each_point(ada, "software") == software
    assert before["trips"]
    assert results(ada) == before


@every_format
def test_every_value_reads_back_exactly(ada, client_for, extension):
    points = Points.of(
        [0, NOON_MS, NOON_MS + 1, NOON_MS + 999],
        [1e-7, -90, 0, 47.1234567],
        [-3e-6, 180, -179.9999999, 0],
        accuracy_m=[np.nan, 12.3, 1e-5, 1e7],
        altitude_m=[0, np.nan, -412.3456, 1 / 3],
        speed_mps=[0, 0.1, np.nan, 2e-30],
        battery_percent=[0, 100, 1, np.nan],
        activity=[0, 1, 5, 7],
        source=[0, 1, 2, 3],
        kind=[0, 1, 2, 0],
    )
    write_batch(ada.pk, Batch(points))

    batch = read_back(fetch(client_for(ada), f"points.{extension}"))

    assert_same_points(batch.points, points)
    assert list(batch.devices) == [DeviceLabel("")]


@given(st.lists(st.floats(-1e7, 1e7, width=32), min_size=1))
def test_a_measure_is_printed_without_an_exponent_and_without_loss(values):
    cells = _decimals(_shortened(np.array(values, np.float32)))

    assert "e" not in "".join(cells)
    assert np.array(list(map(float, cells)), np.float32).tolist() == values


@every_format
def test_devices_stay_apart_whatever_they_are_called(ada, client_for, extension):
    for second, name in enumerate(AWKWARD_NAMES):
        add_reporting_phone(ada, name, walk([second]))

    exported = fetch(client_for(ada), f"points.{extension}")

    batch = read_back(exported)
    tags = [batch.devices[number].tag for number in batch.points.device]
    assert len(set(tags)) == len(AWKWARD_NAMES)
    assert {"=1+1", HOSTILE_NAME, 'a,b;"c" & ]]>', "Zoë", "Pixel", "Pixel (2)"} < set(tags)


def test_a_device_name_is_no_formula(ada, client_for):
    add_reporting_phone(ada, "=1+1", walk([0], altitude_m=-3.5))

    (row,) = rows_of(fetch(client_for(ada), "points.csv"))

    assert (
        ",".join(row) == "time,latitude,longitude,accuracy,altitude,speed,battery,source,kind,device,software,activity"
    )
    assert (row["time"], row["altitude"], row["device"]) == ("2024-06-15T12:00:00.000Z", "-3.5", "'=1+1")


@pytest.mark.parametrize(("extension", "parse"), [("gpx", etree.XML), ("kml", etree.XML), ("geojson", json.loads)])
@pytest.mark.parametrize("count", [0, 7])
def test_a_file_of_any_number_of_pages_is_well_formed(ada, client_for, monkeypatch, extension, parse, count):
    monkeypatch.setattr("ingest.reading.PAGE_POINTS", 3)
    monkeypatch.setattr("ingest.exports.cells.CHUNK_POINTS", 2)
    write_batch(ada.pk, batch_of(range(count), tag=HOSTILE_NAME))

    exported = fetch(client_for(ada), f"points.{extension}")

    assert len(parse(exported))
    assert len(read_back(exported).points) == count


def test_a_range_runs_between_local_midnights_on_a_day_of_23_hours(ada, client_for):
    add_visit(ada, "2026-03-28T20:00", "2026-03-30T08:00")
    start_ms, end_ms = ms("2026-03-29T00:00"), ms("2026-03-30T00:00")
    write_batch(ada.pk, Batch(Points.of([start_ms - 1, start_ms, end_ms - 1, end_ms], 47.1, 9.5)))

    rows = rows_of(fetch(client_for(ada), "points.csv", **{"from": "2026-03-29", "to": "2026-03-29"}))

    assert [row["time"] for row in rows] == ["2026-03-28T23:00:00.000Z", "2026-03-29T21:59:59.999Z"]


def test_only_the_owner_gets_points_and_may_pick_a_device(ada, admin, client_for, client):
    write_batch(ada.pk, batch_of(range(3), tag="watch"))
    write_batch(ada.pk, batch_of(range(3, 8), tag="car"))
    watch = Device.objects.get(tag="watch").pk

    assert len(rows_of(fetch(client_for(ada), "points.csv", device=watch))) == 3
    assert rows_of(fetch(client_for(admin), "points.csv")) == []
    assert client_for(admin).get("/api/v1/export/points.csv", {"device": watch}).status_code == 404
    assert client.get("/api/v1/export/points.csv").status_code == 401


@pytest.mark.parametrize("name", ["points.csv", "visits.geojson", "archive.zip"])
@pytest.mark.parametrize("accept", ["text/csv", "text/html", "nonsense"])
def test_the_url_decides_the_format_whatever_is_accepted(ada, client_for, name, accept):
    response = client_for(ada).get(f"/api/v1/export/{name}", headers={"Accept": accept})

    assert response.status_code == 200
    assert response["Content-Disposition"].startswith('attachment; filename="sojourn-')
    assert response["Cache-Control"] == "no-store"


@pytest.mark.parametrize("query", ["from=yesterday", "to=9999-01-01", "device=x", "from=2024-01-01%0d%0aX:1"])
def test_a_bad_query_is_refused_before_anything_is_sent(ada, client_for, query):
    response = client_for(ada).get(f"/api/v1/export/points.csv?{query}", headers={"Accept": "text/csv"})

    assert response.status_code == 400
    assert response.json()


@pytest.mark.parametrize("name", ["points.csv", "archive.zip"])
def test_a_download_that_stalls_holds_no_transaction_or_cursor(transactional_db, ada, client_for, name):
    write_batch(ada.pk, batch_of(range(3)))
    response = client_for(ada).get(f"/api/v1/export/{name}")

    for _ in response:
        assert connection.connection.info.transaction_status.name == "IDLE"
        assert connection.connection.execute("SELECT count(*) FROM pg_cursors").fetchone() == (0,)
