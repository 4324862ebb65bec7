import pytest
from playwright.sync_api import expect

from analysis.models import Correction, Place
from ingest.batch import Batch
from ingest.columns import Points
from ingest.writer import write_batch
from tests.dashboard.rows import add_place, add_visit
from tests.pages import HOSTILE_NAME, at_both_sizes, check_page
from tests.squares import give_squares

HOUSES = [(-31.95335, 115.82005), (-31.9504, 115.8301), (-32.056, 115.745)]  # The last is off the map.


def test_the_fewest_places_that_bring_the_named_time_to_nine_tenths_are_listed(ada, client_for):
    minutes = {"Gym": 300, "a": 400, "b": 210, "c": 60, "d": 30}
    for day, (word, length) in enumerate(minutes.items(), 1):
        place = add_place(ada, word * (word == "Gym"), 47 + day / 10, near=word)
        add_visit(ada, f"2026-03-0{day}T00:00", f"2026-03-0{day}T{length // 60:02}:{length % 60:02}", place=place)
    for day, fields in enumerate([{"role": "home"}, {"hidden": True}], 7):
        add_visit(ada, f"2026-03-0{day}T00:00", f"2026-03-0{day}T23:00", place=add_place(ada, "", 48 + day, **fields))

    def inbox(query=""):
        reply = client_for(ada).get(f"/api/v1/unnamed-places/?{query}").json()
        return [place["name"] for place in reply["places"]], reply["count"], reply["named_share"], reply["share_after"]

    assert inbox() == (["near a", "near b"], 4, 0.3, 0.91)
    assert inbox("skip=1") == (["near b", "near c", "near d"], 4, 0.3, 0.6)
    assert inbox("all=true") == (["near a", "near b", "near c", "near d"], 4, 0.3, 1)


@pytest.fixture
def in_perth(transactional_db, ada, shared):
    give_squares(ada, shared / "data/tiles/perth.pmtiles")
    stays = [(0, 3), (1, 2), (0, 3), (2, 1.5)]
    rows = [
        (1_772_438_400_000 + 7 * 86_400_000 * week + 120_000 * step, *HOUSES[house])
        for week, (house, hours) in enumerate(stays)
        for step in range(int(hours * 30) + 1)
    ]
    write_batch(ada.pk, Batch(Points.of(*zip(*rows, strict=True), accuracy_m=8)))


def test_places_are_named_skipped_and_taken_back_from_the_keyboard(ada, in_perth, page_for):
    page = page_for(ada)
    title, field = page.locator(".naming h2"), page.get_by_label("Name", exact=True)
    page.goto("/places/")
    check_page(page, "places-unnamed")
    page.get_by_role("link", name="Name places").click()
    expect(page.get_by_text("Name these 3 places, and 100% of your time")).to_be_visible()
    field.click()  # A test keeps the page hidden while it loads, and so the field could not take the focus.
    first = title.inner_text()

    page.keyboard.type(HOSTILE_NAME)
    page.keyboard.press("Enter")
    expect(page.get_by_text("63% named")).to_be_visible()
    expect(field).to_be_focused()
    expect(field).to_be_empty()
    second, venue = title.inner_text(), page.locator(".suggestions button:not([data-category=''])").first
    for _ in range(venue.evaluate("button => [...button.closest('ul').children].indexOf(button.parentNode)") + 1):
        page.keyboard.press("ArrowDown")
    chosen = venue.get_attribute("data-name"), venue.get_attribute("data-category")
    check_page(page, "inbox-choosing")
    page.keyboard.press("Enter")
    expect(page.get_by_text("84% named")).to_be_visible()
    assert chosen in Place.objects.values_list("name", "category")
    page.keyboard.press("Escape")
    expect(page.get_by_text("You skipped one place.")).to_be_visible()

    page.keyboard.press("Control+z")
    expect(title).to_be_visible()
    for earlier in (second, first):
        page.keyboard.press("Control+z")
        expect(title).to_have_text(earlier)
    assert not Correction.objects.exists()


@at_both_sizes
def test_naming_every_place_by_touch(ada, in_perth, page_for, viewport):
    page = page_for(ada, viewport)
    page.goto("/places/unnamed/")
    check_page(page, "inbox")
    page.locator(".naming h2 a").click()
    page.get_by_role("button", name="Open in maps").click()
    assert "mlat=-31.95335&mlon=115.82005" in page.get_by_role("link", name="OpenStreetMap").first.get_attribute("href")
    check_page(page, "place-open-in-maps")
    page.go_back()

    for percent in (63, 84):
        page.locator(".suggestions button").first.click()
        expect(page.get_by_text(f"{percent}% named")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("Gran's")
    page.get_by_role("button", name="Save").click()

    expect(page.get_by_role("heading", name="Every place has a name")).to_be_visible()
    check_page(page, "inbox-done")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Name this place, and 100%")).to_be_visible()


def test_without_places_there_is_nothing_to_name(ada, page_for):
    page = page_for(ada)
    page.goto("/places/unnamed/")

    expect(page.get_by_role("heading", name="Nothing to show yet")).to_be_visible()
    check_page(page, "inbox-empty")
