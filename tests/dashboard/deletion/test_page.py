import pytest
from playwright.sync_api import expect

from accounts.models import Device, Person
from ingest.writer import write_batch
from tests.dashboard.exports.accounts import rows_of
from tests.ingest.helpers import batch_of, stored
from tests.pages import HOSTILE_NAME, at_both_sizes, check_page, press


def downloaded(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value


def confirm(page, typed, button="Delete for good"):
    page.get_by_label("type your username").fill(typed)
    press(page, button)


@at_both_sizes
def test_ada_exports_a_day_and_then_deletes_it(clinic_day, ada, page_for, viewport):
    page = page_for(ada, viewport)
    page.goto("/data/?from=2026-03-04&to=2026-03-04")
    check_page(page, "data")
    visits = downloaded(page, "Visits as CSV")
    assert visits.suggested_filename == "sojourn-visits-from-2026-03-04-to-2026-03-04.csv"
    assert [row["name"] for row in rows_of(visits.path().read_bytes())] == ["Nest", "Clinic", "Nest"]

    page.get_by_label("First day").fill("2026-03-04")
    page.get_by_label("Last day").fill("2026-03-04")
    press(page, "Review deleting these days")
    expect(page.get_by_text("1,152 points would stay.")).to_be_visible()
    expect(page.get_by_text("backups keep deleted data for up to 7 days")).to_be_visible()
    assert len(rows_of(downloaded(page, "Points as CSV").path().read_bytes())) == 288

    confirm(page, "yes")
    expect(page.get_by_role("alert")).to_have_text("That is not your username, so nothing was deleted.")
    assert "400" in page.faults.pop()
    check_page(page, "data-review")
    confirm(page, "ada")
    expect(page.get_by_text("288 points were deleted.")).to_be_visible()
    assert len(stored(ada)) == 1152


@at_both_sizes
def test_ada_deletes_a_device_sets_a_limit_and_leaves(clinic_day, ada, page_for, viewport):
    Device.objects.update(name=HOSTILE_NAME)
    page = page_for(ada, viewport)
    page.goto(f"/data/?device={clinic_day.phone.pk}")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Delete the points of {HOSTILE_NAME}?")
    confirm(page, "ada")
    expect(page.get_by_text("No history to export yet")).to_be_visible()

    press(page, "Review keeping only recent months")
    confirm(page, "ada", "Turn on and delete")
    expect(page.get_by_text("older than 24 months is deleted")).to_be_visible()
    check_page(page, "data-empty")
    press(page, "Turn off")
    expect(page.get_by_text("From now on, everything is kept.")).to_be_visible()

    page.get_by_role("link", name="Review deleting your account").click()
    assert downloaded(page, "Download archive").path().read_bytes().startswith(b"PK")
    confirm(page, "ada")
    expect(page.get_by_text("Your account and its history have been deleted.")).to_be_visible()
    assert not Person.objects.exists()


def test_dates_in_the_wrong_order_lead_back_with_the_reason(ada, client_for):
    response = client_for(ada).get("/data/?what=range&from=2026-03-05&to=2026-03-04", follow=True)

    assert "Give two dates in order" in response.text


@pytest.mark.parametrize("query", ["what=range&from=2024-06-15&to=2024-06-15", "what=history", "device={}"])
def test_a_form_that_is_sent_twice_deletes_once_and_says_the_same(ada, client_for, query):
    write_batch(ada.pk, batch_of(range(3)))
    client, url = client_for(ada), "/data/?" + query.format(Device.objects.get().pk)
    form = {"confirm": "ada", "ticket": client.get(url).context["ticket"]}

    first = client.post(url, form, follow=True)
    write_batch(ada.pk, batch_of([4]))
    second = client.post(url, form, follow=True)

    assert "3 points were deleted." in first.text
    assert "3 points were deleted." in second.text
    assert len(stored(ada)) == 1
