import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from accounts.devices import set_paused
from accounts.models import Device, Person
from ingest.models import Import
from tests.dashboard.exports.test_archive import VERSION_1, members_of
from tests.ingest.helpers import csv_of, stored_seconds
from tests.pages import HOSTILE_NAME, at_both_sizes, check_page

pytestmark = pytest.mark.usefixtures("wakes")


def file_named(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


@at_both_sizes
def test_ada_uploads_files_and_undoes_one(page_for, ada, viewport, settings):
    settings.MAX_UPLOAD_BYTES = 10_000
    page = page_for(ada, viewport)
    page.goto(reverse("imports"))
    check_page(page, "imports-empty")

    files = [(HOSTILE_NAME, csv_of([1, 2]) + b"5,,\n"), ("photo.png", b"\x89PNG\0\0"), ("huge.csv", bytes(20_000))]
    page.get_by_label("Choose files").set_input_files([file_named(*file) for file in files])

    imported = page.get_by_role("listitem").filter(has_text=HOSTILE_NAME)
    expect(page.get_by_role("button", name="Try again")).to_be_visible()
    expect(imported).to_contain_text("15 Jun 2024")
    expect(imported).to_contain_text("no position (1)")
    expect(page.get_by_role("alert")).to_contain_text("larger than the limit")
    check_page(page, "imports")

    imported.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Undo import").click()
    expect(imported).to_contain_text("Undone")
    assert stored_seconds(ada) == []

    page.get_by_role("button", name="Remove photo.png").click()
    expect(page.locator("#quota")).to_contain_text(re.compile(r"Files0\sbytes"))
    expect(page.get_by_text("photo.png")).to_have_count(0)


def test_a_dropped_file_is_followed_until_it_is_cancelled(page_for, ada, workers):
    workers.stop()
    page = page_for(ada)
    page.goto(reverse("imports"))
    page.get_by_text("My file gives local times").click()
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    dropped = page.evaluate_handle("{const t = new DataTransfer(); t.items.add(new File(['1234'], 'a.csv')); t}")

    page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    row = page.locator("#imports").get_by_role("listitem")
    expect(row).to_contain_text("Asia/Tokyo")
    Import.objects.update(state="running", batches_done=1, read_bytes=1, added=12_345)

    expect(row.get_by_role("progressbar")).to_have_attribute("value", "0.250")
    check_page(page, "imports-running")
    row.get_by_role("button", name="Cancel").click()
    expect(row).to_contain_text("Taking back")


@at_both_sizes
def test_ada_adds_a_phone_and_watches_its_first_point_arrive(page_for, ada, viewport, settings, client):
    settings.PUBLIC_URL = "http://192.168.1.20:8000"
    page = page_for(ada, viewport)
    page.goto(reverse("devices"))
    expect(page.get_by_text("This address is not encrypted")).to_be_visible()
    check_page(page, "devices-empty")

    page.get_by_label("Name", exact=True).fill(HOSTILE_NAME)
    page.get_by_role("button", name="Add phone").click()
    expect(page.get_by_alt_text("QR code for OwnTracks")).to_be_visible()
    expect(page.get_by_text("Waiting for the first point")).to_be_visible()
    check_page(page, "devices-setup")

    page.get_by_role("dialog").get_by_text("Traccar Client").click()
    address = page.locator("details[open] code").inner_text()
    client.post(f"{address}?lat=1&lon=1&timestamp=1930367167")
    expect(page.get_by_text("The first point has arrived")).to_be_visible()

    page.get_by_role("button", name="Done").click()
    expect(page.get_by_role("listitem").filter(has_text=HOSTILE_NAME)).to_contain_text("1 point")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    check_page(page, "devices")


def test_ada_renames_a_phone_revokes_and_replaces_its_token_and_removes_it(page_for, ada, token):
    page = page_for(ada)
    page.goto(reverse("devices"))

    def choose(action):
        page.get_by_role("button", name="Actions for").click()
        page.get_by_role("button", name=action).click()
        return page.get_by_role("dialog")

    choose("Rename").get_by_label("New name").fill("Pixel")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("button", name="Actions for Pixel")).to_be_visible()
    choose("Revoke token").get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("Token revoked")).to_be_visible()

    choose("New token").get_by_role("button", name="Replace token").click()
    expect(page.get_by_role("dialog")).to_contain_text("A phone cannot reach this address")
    expect(page.get_by_alt_text("QR code")).to_have_count(0)
    expect(page.get_by_text("Token revoked")).to_have_count(0)
    with page.expect_response(f"**{reverse('devices')}"):
        page.get_by_role("button", name="Done").click()
    expect(page.locator("#devices.htmx-request")).to_have_count(0)

    choose("Remove").get_by_role("button", name="Remove device").click()
    expect(page.get_by_text("No phone yet")).to_be_visible()
    assert not Device.objects.exists()


def test_every_page_says_so_while_recording_is_paused(ada, client_for):
    assert "Recording is paused" not in client_for(ada).get(reverse("imports")).text
    set_paused(ada, True)
    assert "Recording is paused" in client_for(ada).get(reverse("imports")).text


@pytest.mark.parametrize("name", ["imports", "devices"])
def test_without_consent_a_page_leads_to_opting_in(ada, client_for, name):
    Person.objects.update(opted_in_at=None)
    text = client_for(ada).get(reverse(name)).text
    assert "See what would be kept" in text
    assert "Choose files" not in text
    assert "Add phone" not in text


def test_the_files_of_an_unpacked_archive_are_one_import(page_for, ada):
    page = page_for(ada)
    page.goto(reverse("imports"))

    page.get_by_label("Choose files").set_input_files([file_named(*member) for member in members_of(VERSION_1).items()])

    expect(page.get_by_role("listitem").filter(has_text="Account archive")).to_contain_text("5 corrections")
    check_page(page, "imports-archive")
    assert Import.objects.count() == 1
