import errno
import io
import shutil
import zipfile
from datetime import timedelta

import pytest
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone
from rest_framework.test import APIClient

from accounts.credentials import create_api_token
from accounts.deletion import delete_account
from accounts.models import Device, Person
from ingest.imports.receiving import SpoolingHandler
from ingest.models import Import
from ingest.upkeep import remove_stale_uploads
from tests.ingest.helpers import (
    NOON_MS,
    csv_of,
    kept_uploads,
    queue_import,
    stored,
    stored_seconds,
    traffic_counts,
)


@pytest.fixture
def post(ada, client_for, wakes, django_capture_on_commit_callbacks):
    """Post as Ada, and let the work that this starts finish."""

    def send(url, data=None):
        with django_capture_on_commit_callbacks(execute=True):
            return client_for(ada).post(url, data)

    return send


@pytest.fixture
def upload(ada, client_for, post):
    def send(content, name="walk.csv", **fields):
        reply = post(reverse("api-imports"), {"file": SimpleUploadedFile(name, content), **fields})
        assert reply.status_code == 201, reply.content
        return client_for(ada).get(reverse("api-import", args=[reply.json()["id"]])).json()

    return send


@pytest.fixture
def spooled(monkeypatch):
    chunks = []
    monkeypatch.setattr(SpoolingHandler, "receive_data_chunk", lambda self, data, start: chunks.append(data))
    return chunks


def test_an_import_tells_its_dates_and_counts_and_removes_its_file(ada, upload):
    upload(csv_of([0]))

    result = upload(csv_of([0, 60, 60, 120]) + b"1718452999,,\n1718452999,91,1\n")

    assert (result["state"], result["added"], result["duplicates"], result["skipped"]) == ("done", 2, 2, 2)
    assert result["skipped_by_reason"] == {"no position": 1, "invalid position": 1}
    assert (result["first"], result["last"]) == ("2024-06-15T12:00:00Z", "2024-06-15T12:02:00Z")
    assert stored_seconds(ada) == [0, 60, 120]
    assert kept_uploads() == []
    assert traffic_counts() == {"import received": 5}


def test_times_without_a_zone_are_read_in_the_one_given(ada, upload):
    result = upload(b"time,lat,lon\n2024-06-15 14:00:00,1,1\n", time_zone="Europe/Paris")

    assert stored(ada).time_ms.tolist() == [NOON_MS]
    assert "Europe/Paris" in result["message"]


@pytest.mark.parametrize("fields", [{"time_zone": "Mars/Olympus"}, {"time_zone": "../x"}, {"file": "text"}])
def test_a_bad_form_is_refused(post, fields):
    assert post(reverse("api-imports"), {"file": SimpleUploadedFile("a.csv", b"x"), **fields}).status_code == 400
    assert not Import.objects.exists()


def test_a_second_file_in_one_request_is_not_silently_ignored(post):
    files = [SimpleUploadedFile(name, csv_of([1])) for name in ("a.csv", "b.csv")]
    assert post(reverse("api-imports"), {"file": files}).status_code == 400


def test_a_valid_file_with_nothing_to_take_says_why(upload):
    result = upload(b'<gpx><rte><rtept lat="1" lon="1"/></rte></gpx>', "plan.gpx")
    assert (result["state"], result["added"], result["first"]) == ("done", 0, None)
    assert result["message"]


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"\x89PNG\r\n\x1a\n\0\0\0", "unknown_format")])
def test_an_unreadable_upload_fails_with_its_cause(upload, content, cause):
    result = upload(content)
    assert (result["state"], result["cause"]) == ("failed", cause)
    assert result["message"]


def test_a_failed_upload_can_be_retried_for_a_week(upload, post, django_capture_on_commit_callbacks):
    retry = reverse("api-import-retry", args=[upload(b"")["id"]])
    remove_stale_uploads()
    assert post(retry).status_code == 202

    Import.objects.update(updated_at=timezone.now() - timedelta(days=7, minutes=1))
    with django_capture_on_commit_callbacks(execute=True):
        remove_stale_uploads()

    assert kept_uploads() == []
    assert post(retry).status_code == 409


def test_undo_keeps_what_another_import_also_supplied(ada, upload, post):
    first, second = (reverse("api-import-undo", args=[upload(csv_of(part))["id"]]) for part in ([1, 2], [2, 3]))

    assert post(first).status_code == 202
    assert stored_seconds(ada) == [2, 3]
    assert (post(first).status_code, stored_seconds(ada)) == (202, [2, 3])

    post(second)
    assert (stored_seconds(ada), Device.objects.count()) == ([], 0)
    assert set(Import.objects.values_list("state", flat=True)) == {"undone"}


def test_a_waiting_import_is_cancelled_at_once(ada, post):
    row = queue_import(ada, csv_of([1]))
    assert post(reverse("api-import-cancel", args=[row.pk])).json()["state"] == "cancelled"
    assert kept_uploads() == []


def test_nobody_else_sees_or_touches_an_import(ada, stranger, admin, client_for):
    row = queue_import(ada, csv_of([1]))
    assert client_for(ada).get(reverse("api-imports")).json()["count"] == 1
    for other in map(client_for, (stranger, admin)):
        assert other.get(reverse("api-imports")).json()["results"] == []
        assert other.get(reverse("api-import", args=[row.pk])).status_code == 404
        for action in ("cancel", "undo", "retry"):
            assert other.post(reverse(f"api-import-{action}", args=[row.pk])).status_code == 404


@pytest.mark.parametrize("by_token", [False, True])
def test_nothing_is_spooled_for_someone_who_has_not_opted_in(ada, spooled, by_token):
    client = APIClient(enforce_csrf_checks=True)
    if by_token:
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {create_api_token(ada, 'script')[1]}")
    else:
        client.force_login(ada)
        client.cookies["csrftoken"] = "a" * 32
        client.credentials(HTTP_X_CSRFTOKEN="a" * 32)
    Person.objects.update(opted_in_at=None)

    reply = client.post(reverse("api-imports"), {"file": SimpleUploadedFile("a.csv", csv_of([1]))})

    assert (reply.status_code, spooled) == (403, [])
    assert "Opt in" in reply.json()["detail"]


def test_an_upload_past_the_limit_is_refused_unread(post, settings, spooled):
    settings.MAX_UPLOAD_BYTES = 1000
    reply = post(reverse("api-imports"), {"file": SimpleUploadedFile("a.csv", bytes(100_000))})
    assert (reply.status_code, spooled) == (413, [])


def test_an_upload_that_the_disk_has_no_room_for_is_refused_unread(post, monkeypatch, spooled):
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)

    reply = post(reverse("api-imports"), {"file": SimpleUploadedFile("a.csv", csv_of([1]))})

    assert (reply.status_code, spooled) == (503, [])
    assert "disk" in reply.json()["detail"]


def test_a_disk_that_fills_during_an_upload_is_left_clean(post, monkeypatch):
    save = FileSystemStorage._save

    def save_until_full(storage, name, content):
        save(storage, name, content)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(FileSystemStorage, "_save", save_until_full)

    assert post(reverse("api-imports"), {"file": SimpleUploadedFile("a.csv", csv_of([1]))}).status_code == 503
    assert (kept_uploads(), Import.objects.count()) == ([], 0)


def test_deleting_an_account_removes_its_uploads(ada, bo, workers, django_capture_on_commit_callbacks):
    workers.stop()
    queue_import(ada, csv_of([1]))
    kept = queue_import(bo, csv_of([1]))
    with django_capture_on_commit_callbacks(execute=True):
        delete_account(ada)
    assert [f"imports/{name}" for name in kept_uploads()] == [kept.upload.name]


def test_the_command_imports_what_it_can_and_names_what_it_cannot(ada, tmp_path, capsys):
    (tmp_path / "bad.csv").write_bytes(b"")
    (tmp_path / "good.csv").write_bytes(csv_of([1, 2]))

    with pytest.raises(CommandError, match="1 of 2"):
        call_command("import", "ada", tmp_path / "bad.csv", tmp_path / "good.csv")

    bad, good = capsys.readouterr().out.splitlines()
    assert bad.startswith("bad.csv: failed.")
    assert good.startswith("good.csv: 2 added, 0 already known, 0 skipped, from 2024-06-15T12:00:01+00:00")
    assert (tmp_path / "good.csv").exists()


@pytest.mark.parametrize(("name", "complaint"), [("nobody", "no account"), ("bo", "opted in"), ("ada", "Not a file")])
def test_the_command_checks_before_it_starts(ada, bo, name, complaint):
    Person.objects.filter(pk=bo.pk).update(opted_in_at=None)
    with pytest.raises(CommandError, match=complaint):
        call_command("import", name, "missing.gpx")


def test_a_failed_upload_is_removed_with_its_file_and_a_finished_one_is_not(
    ada, upload, client_for, django_capture_on_commit_callbacks
):
    failed, done = (reverse("api-import", args=[upload(content)["id"]]) for content in (b"\x89PNG\0\0", csv_of([1])))
    assert len(kept_uploads()) == 1

    with django_capture_on_commit_callbacks(execute=True):
        assert [client_for(ada).delete(url).status_code for url in (failed, done)] == [204, 409]

    assert (kept_uploads(), Import.objects.get().state, stored_seconds(ada)) == ([], "done", [1])


@pytest.mark.parametrize(
    ("action", "state", "outcome"),
    [("cancel", "running", "cancelled"), ("undo", "done", "undone"), ("retry", "failed", "queued")],
)
def test_an_action_sent_twice_acts_once(ada, client_for, action, state, outcome):
    row = Import.objects.create(owner=ada, state=state, upload="imports/file", batches_done=1)
    url = reverse(f"api-import-{action}", args=[row.pk])

    first, second = client_for(ada).post(url), client_for(ada).post(url)

    assert (first.status_code, second.status_code, second.json()) == (202, 202, first.json())
    assert Import.objects.get().outcome == outcome


def test_a_stored_message_is_worded_in_the_language_of_whoever_reads_it(upload, monkeypatch):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("100%s.gpx", '<?xml version="1.0"?><!DOCTYPE gpx [<!ENTITY a "b">]><gpx></gpx>')
    upload(packed.getvalue(), "walks.zip")
    row = Import.objects.get()
    english = "The file declares XML entities, which no location file needs."
    assert row.message == f"100%s.gpx: {english}"

    german = {"%(name)s: %(fault)s": "In %(name)s: %(fault)s", english: "Die Datei deklariert XML-Entitäten."}
    monkeypatch.setattr("ingest.models.imports.gettext", german.get)

    assert row.message == "In 100%s.gpx: Die Datei deklariert XML-Entitäten."


@pytest.mark.parametrize("box_bytes", [0x18, 0x20])
def test_a_video_is_told_to_be_no_location_file(upload, box_bytes):
    upload(box_bytes.to_bytes(4) + b"ftypmp42" + bytes(range(1, 256)) * 70_000, "clip.mp4")

    assert Import.objects.get().cause == "unknown_format"
