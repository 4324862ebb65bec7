import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from accounts.devices import add_phone
from ingest.models import Import
from tests.ingest.helpers import csv_of, stored_seconds
from tests.pages import at_both_sizes, check_page

pytestmark = pytest.mark.usefixtures("wakes")

STUDY = b"id,time,lat,lon\n" + b"a,2025-01-01T00:00Z,1,1\n" * 100


@pytest.fixture
def upload(client_for, django_capture_on_commit_callbacks):
    def send(person, content, to="imports"):
        with django_capture_on_commit_callbacks(execute=True):
            return client_for(person).post(f"/api/v1/{to}/", {"file": SimpleUploadedFile("a.csv", content)})

    return send


def test_a_phone_over_quota_keeps_its_point_and_its_owner_and_the_admin_are_told(
    ada, bo, admin, token, client, client_for, settings
):
    def post(token, second):
        return client.get(f"/ingest/osmand/{token}?lat=1&lon=1&timestamp={1774300000 + second}").status_code

    settings.QUOTA_POINTS = 10
    assert [post(token, second) for second in range(9)] == [200] * 9
    assert "nearly used up" in client_for(ada).get(reverse("devices")).text

    assert [post(token, 9), post(token, 10), post(add_phone(bo, "Phone")[1], 10)] == [200, 507, 200]
    assert "new ones are refused" in client_for(ada).get(reverse("devices")).text
    assert "1 account has used up its quota" in client_for(admin).get(reverse("monitoring")).text

    settings.QUOTA_POINTS = 20
    assert (post(token, 10), len(stored_seconds(ada))) == (200, 11)


def test_an_import_that_runs_into_the_quota_fails_and_keeps_nothing(ada, upload, small_batches, settings):
    settings.QUOTA_POINTS = 150

    upload(ada, csv_of(range(3000)))

    row = Import.objects.get()
    assert (row.state, row.cause, row.can_retry, stored_seconds(ada)) == ("failed", "over_quota", True, [])
    assert "quota of 150 points" in row.message


def test_the_same_file_cannot_be_imported_without_end(ada, upload, settings):
    settings.QUOTA_POINTS = 30

    assert [upload(ada, csv_of(range(10))).status_code for _ in range(4)] == [201, 201, 201, 413]


def test_studies_and_failed_uploads_share_the_quota_for_files(ada, bo, upload, client_for, settings, workers):
    settings.QUOTA_FILE_BYTES, video = 7000, b"\x89PNG" + bytes(2996)
    failed = upload(ada, video).json()
    workers.stop()
    upload(ada, STUDY, "studies")

    refused = upload(ada, video)

    assert (refused.status_code, upload(ada, STUDY, "studies").status_code) == (413, 413)
    assert "quota for files" in refused.json()["detail"]
    assert not refused.wsgi_request._read_started
    assert client_for(ada).get("/api/v1/quota/").json()["file_bytes"] == {"used": 3000 + len(STUDY), "quota": 7000}
    assert upload(bo, video).status_code == 201
    client_for(ada).delete(reverse("api-import", args=[failed["id"]]))
    assert upload(ada, video).status_code == 201


@at_both_sizes
def test_the_page_refuses_a_file_that_does_not_fit(page_for, ada, upload, viewport, settings):
    settings.QUOTA_FILE_BYTES, settings.QUOTA_POINTS = 5000, 3
    upload(ada, b"\x89PNG" + bytes(2996)), upload(ada, csv_of([1, 2, 3]))
    page = page_for(ada, viewport)
    page.goto(reverse("imports"))

    page.get_by_label("Choose files").set_input_files({"name": "b.csv", "mimeType": "text/csv", "buffer": bytes(3000)})

    expect(page.get_by_role("alert")).to_contain_text("quota for files")
    check_page(page, "imports-over-quota")
