from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from functools import partial

import pytest
from django.core.files.storage import default_storage
from django.db import transaction
from rest_framework.test import APIClient

from accounts.models import Device
from analysis import models
from analysis.rebuild import rebuild
from base.locks import ANALYSIS_LOCK, lock
from base.times import DAY_MS, from_ms, to_ms
from ingest.admission import lock_history
from ingest.batch import Batch
from ingest.columns import Points
from ingest.formats.errors import nothing_readable
from ingest.formats.files import read_file
from ingest.models import Import, PlaceReport, VisitReport
from ingest.reports import ReportedPlace, ReportedVisit
from ingest.writer import write_batch
from tests.accounts.test_deletion import in_own_connection
from tests.analysis.stored import results, send, simulated
from tests.dashboard.deletion.conftest import CLINIC_LAT, HOME_LAT, LON
from tests.dashboard.deletion.remains import tables_with_rows
from tests.dashboard.exports.accounts import add_reporting_phone, correct, fill_account
from tests.dashboard.rows import ms
from tests.ingest.helpers import batch_of, csv_of, kept_uploads, queue_import, stored
from together import examples
from together.models import Comparison

THE_FOURTH = {"what": "range", "from": "2026-03-04", "to": "2026-03-04"}


def texts():
    return sorted(models.Correction.objects.values_list("text", flat=True))


def assert_as_if_rebuilt(person):
    found = results(person)
    rebuild(person.pk)
    assert found["visits"]
    assert found == results(person)


def test_a_preview_counts_what_would_go_and_takes_nothing(clinic_day, ada, client_for):
    preview = client_for(ada).get("/api/v1/deletion/", THE_FOURTH).json()

    assert preview == {
        **{"points": 288, "points_left": 4 * 288, "first": "2026-03-04", "last": "2026-03-04"},
        **{"visits": 3, "trips": 2, "places": 1, "reports": 0, "corrections": 2, "backup_days": 7},
        **{"points_handed_over": 0, "corrections_cut": 0},
    }
    assert len(stored(ada)) == 5 * 288


def test_a_day_goes_with_all_that_tells_of_it_even_with_no_worker(clinic_day, ada, delete, workers):
    visit = ReportedVisit(to_ms(clinic_day.clinic.start), to_ms(clinic_day.clinic.end), CLINIC_LAT, LON, "Clinic")
    places = [ReportedPlace(CLINIC_LAT, LON, "Clinic"), ReportedPlace(HOME_LAT, LON, "Flat")]
    write_batch(ada.pk, replace(Batch.empty(), visits=[visit], places=places))
    workers.stop()

    assert delete(**THE_FOURTH).json() == {"points": 288}

    time_ms = stored(ada).time_ms
    assert not ((ms("2026-03-04T00:00") <= time_ms) & (time_ms < ms("2026-03-05T00:00"))).any()
    assert len(time_ms) == 4 * 288
    assert texts() == ["Nest"]
    assert list(PlaceReport.objects.values_list("name", flat=True)) == ["Flat"]
    assert not VisitReport.objects.exists()
    assert not models.Trip.objects.exists()
    assert not any(model.objects.filter(lat__gt=HOME_LAT + 0.01) for model in (models.Visit, models.Place))
    workers.start()
    assert list(models.Place.objects.values_list("name", flat=True)) == ["Nest"]
    assert_as_if_rebuilt(ada)


@pytest.mark.parametrize("what", ["range", "device"])
def test_a_name_stays_if_the_visits_that_keep_it_are_still_to_be_worked_out(clinic_day, ada, delete, workers, what):
    workers.stop()
    add_reporting_phone(ada, "Old phone", Points.of(clinic_day.time_ms[:30] - 7 * DAY_MS, CLINIC_LAT, LON))

    delete(**THE_FOURTH if what == "range" else {"what": "device", "device": clinic_day.phone.pk})
    workers.start()

    assert models.Place.objects.filter(name="Clinic").exists()
    assert "Results" not in texts()


def test_deleting_days_in_the_middle_spares_the_rest_and_ends_as_a_rebuild_would(
    transactional_db, ada, delete, workers
):
    send(ada, simulated(12)[1])
    first_visit = models.Visit.objects.earliest("start")
    workers.stop()

    delete(**{"what": "range", "from": "2026-03-26", "to": "2026-03-27"})

    assert models.Visit.objects.filter(pk=first_visit.pk).exists()
    for model in (models.Visit, models.Trip, models.Commute):
        assert not model.objects.filter(start_date__range=("2026-03-26", "2026-03-27")).exists()
    assert not models.Day.objects.filter(utc_date="2026-03-26").exists()
    workers.start()
    assert models.Commute.objects.exists()
    assert_as_if_rebuilt(ada)


def test_a_home_that_was_set_for_the_deleted_days_goes_and_one_set_for_always_stays(clinic_day, ada, delete):
    start, end = from_ms(ms("2026-03-04T01:00")), from_ms(ms("2026-03-04T23:00"))
    correct(ada, "set_home", clinic_day.home, start=start, end=end)
    always = correct(ada, "set_home", clinic_day.home)
    correct(ada, "set_work", clinic_day.clinic)

    delete(**THE_FOURTH)

    assert list(models.Correction.objects.filter(edit__startswith="set_")) == [always]


@pytest.mark.parametrize(("which", "left"), [("phone", ["Nest"]), ("tablet", ["Clinic", "Nest", "Results"])])
def test_a_device_takes_along_only_what_no_other_device_saw(clinic_day, ada, delete, which, left):
    tablet = add_reporting_phone(ada, "Tablet", Points.of(clinic_day.time_ms[::6] + 1, HOME_LAT, LON, accuracy_m=20))
    gone, kept = (clinic_day.phone, tablet) if which == "phone" else (tablet, clinic_day.phone)

    delete(what="device", device=gone.pk)

    assert set(stored(ada).device) == {kept.pk}
    assert texts() == left
    assert models.Place.objects.filter(lat__gt=HOME_LAT + 0.01).exists() == (which == "tablet")
    assert_as_if_rebuilt(ada)


def test_all_history_goes_and_the_account_stays_even_with_no_worker(transactional_db, ada, delete, workers):
    fill_account(ada)
    workers.stop()
    queue_import(ada, csv_of(range(3)))

    assert delete(what="history").status_code == 200

    only_times = {"analysis_progress", "ingest_changedspan", "jobs_job"}
    assert {table for table in tables_with_rows() if not table.startswith("accounts_")} <= only_times | {
        "django_session",
        "usersessions_usersession",
    }
    assert kept_uploads() == []
    assert [(phone.has_token, phone.point_count) for phone in Device.objects.all()] == [(True, 0), (True, 0)]


def test_a_running_import_must_end_first_and_an_unrelated_failed_upload_stays(
    ada, delete, django_capture_on_commit_callbacks
):
    row = queue_import(ada, csv_of(range(3)))
    assert delete(**THE_FOURTH).status_code == 409

    Import.objects.update(state="failed")
    with django_capture_on_commit_callbacks(execute=True):
        assert delete(**THE_FOURTH).status_code == 200

    assert default_storage.exists(row.upload.name)


@pytest.mark.parametrize(
    "asked",
    [
        {"what": "history", "confirm": ""},
        {"what": "account", "confirm": "yes"},
        {"what": "history", "from": "2024-06-15"},
        {"what": "range"},
        {"what": "range", "from": "2024-06-15"},
        {"what": "range", "from": "2024-06-16", "to": "2024-06-15"},
        {"what": "range", "from": "0001-01-01", "to": "9999-12-31"},
        {"what": "device"},
        {"what": "older", "keep_months": 0},
        {"what": "everything"},
    ],
    ids=str,
)
def test_nothing_goes_on_a_request_that_is_unclear_or_unconfirmed(ada, delete, asked):
    write_batch(ada.pk, batch_of(range(3)))

    assert delete(**asked).status_code == 400
    assert len(stored(ada)) == 3


def test_a_comparison_goes_with_any_of_its_days(ada, bo, delete):
    examples.proposal(examples.link(ada, bo), bo, last_day=date(2026, 3, 4))

    delete(**{"what": "range", "from": "2026-03-10", "to": "2026-03-11"})
    assert Comparison.objects.exists()
    delete(**THE_FOURTH)
    assert not Comparison.objects.exists()


def test_other_people_are_out_of_reach(ada, bo, delete, client_for):
    for person in (ada, bo):
        write_batch(person.pk, batch_of(range(3)))
    bos_device = Device.objects.get(owner=bo).pk

    assert delete(what="device", device=bos_device).status_code == 404
    assert client_for(ada).get("/data/", {"device": bos_device}).status_code == 404
    assert delete(what="history").json() == {"points": 3}
    assert len(stored(bo)) == 3


def test_a_failed_upload_goes_with_a_day_that_was_read_from_it(transactional_db, ada, delete, monkeypatch):
    def fail_after_reading(*arguments):
        yield from read_file(*arguments)
        raise nothing_readable()

    monkeypatch.setattr("ingest.imports.storing.read_file", fail_after_reading)
    queue_import(ada, csv_of(range(3)))

    delete(**THE_FOURTH)
    assert Import.objects.get().can_retry
    delete(**{"what": "range", "from": "2024-06-15", "to": "2024-06-15"})

    assert (kept_uploads(), Import.objects.count()) == ([], 0)


def test_another_device_takes_over_the_points_that_both_supplied_with_their_corrections(
    clinic_day, ada, delete, client_for
):
    points, before = stored(ada), results(ada)
    write_batch(ada.pk, Batch(replace(points, device=points.device * 0)), import_id=1)
    asked = {"what": "device", "device": clinic_day.phone.pk}

    preview = client_for(ada).get("/api/v1/deletion/", asked).json()
    delete(**asked)

    assert preview["points"] == preview["points_handed_over"] == preview["points_left"] == len(stored(ada)) == 1440
    assert texts() == ["Clinic", "Nest", "Results"]
    assert results(ada) == before


@pytest.mark.parametrize("take", [partial(lock, ANALYSIS_LOCK), lock_history])
@pytest.mark.parametrize("what", ["history", "account"])
def test_a_deletion_gives_up_on_a_lock_that_is_held(transactional_db, ada, workers, monkeypatch, take, what):
    workers.stop()
    write_batch(ada.pk, batch_of(range(3)))
    monkeypatch.setattr("accounts.holdings.LONGEST_LOCK_WAIT_MS", 50)

    with ThreadPoolExecutor() as pool, transaction.atomic():
        take(ada.pk)
        reply = pool.submit(in_own_connection, delete_from_thread, ada, what).result()

    is_closed = take is not lock_history and what == "account"  # The sweep then deletes the rest.
    assert (reply.status_code, len(stored(ada))) == (202 if is_closed else 409, 3)
    assert is_closed or "Try again" in reply.json()["detail"]


def delete_from_thread(person, what):
    client = APIClient()
    client.force_authenticate(person)
    return client.post("/api/v1/deletion/", {"confirm": "ada", "what": what}, format="json")
