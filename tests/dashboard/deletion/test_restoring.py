"""The review page says to take a copy first. That copy brings back what the deletion cut, once and whole."""

import numpy as np
import pytest

from analysis import models
from base.times import HOUR_MS
from ingest.columns import Points
from ingest.imports.actions import undo
from tests.analysis.stored import results
from tests.dashboard.deletion.conftest import CLINIC_LAT, HOME_LAT, LON
from tests.dashboard.deletion.test_edges import at, shown
from tests.dashboard.exports.accounts import add_reporting_phone, correct, fetch, upload
from tests.dashboard.rows import ms

pytestmark = pytest.mark.django_db(transaction=True)

HOME = models.Place(lat=HOME_LAT, lon=LON)
DAY = {"what": "range", "from": "2026-03-04", "to": "2026-03-04"}


@pytest.fixture
def week(ada):
    hours_ms = np.arange(ms("2026-03-01T00:00"), ms("2026-03-09T00:00"), HOUR_MS)
    add_reporting_phone(ada, "Phone", Points.of(hours_ms, HOME_LAT, LON))
    visit = models.Visit.objects.get()
    return {"start": visit.start, "end": visit.end}


@pytest.mark.parametrize(
    ("edit", "there", "fields"),
    [
        ("add_visit", models.Place(lat=CLINIC_LAT, lon=LON), {}),
        ("move_visit", None, {"to": f"POINT({LON} {CLINIC_LAT})"}),
        ("note_visit", None, {"text": "Ill"}),
        ("retime_visit", HOME, {"new_start": at("02T09:00"), "new_end": at("03T09:00")}),
        ("set_work", HOME, {"start": at("04T12:00")}),
    ],
)
def test_a_correction_that_was_cut_is_one_again(ada, bo, week, delete, client_for, edit, there, fields):
    client, plain = client_for(ada), shown(ada)
    correct(ada, edit, there, **week | fields)
    whole, archive = results(ada), fetch(client, "archive.zip")
    delete(**DAY)
    cut, parts = shown(ada), client.get("/api/v1/corrections/").json()

    def restore():
        row = upload(ada, archive)
        assert results(ada) == whole
        [listed] = client.get("/api/v1/corrections/").json()
        return row, listed["id"]

    row, _ = restore()
    upload(bo, fetch(client, "archive.zip"))
    assert shown(bo) == shown(ada)
    assert models.Correction.objects.filter(owner=bo).count() == 1
    undo(row)
    assert (shown(ada), client.get("/api/v1/corrections/").json()) == (cut, parts)

    restore()
    delete(**DAY)
    assert (shown(ada), len(client.get("/api/v1/corrections/").json())) == (cut, len(parts))

    client.delete(f"/api/v1/corrections/{restore()[1]}/")
    assert shown(ada) == plain
    assert not models.Correction.objects.filter(owner=ada).exists()


def test_a_home_set_from_a_deleted_day_leaves_no_other_home_before_it(ada, week, delete):
    correct(ada, "set_home", HOME, start=at("01T00:00"))

    delete(what="range", **{"from": "2026-01-01", "to": "2026-03-01"})

    assert list(models.Period.objects.values_list("start", "corrected")) == [(at("02T00:00"), True)]
