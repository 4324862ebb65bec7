import re

from playwright.sync_api import expect

from analysis.models import Place
from tests.conftest import PHONE
from tests.pages import HOSTILE_NAME, at_both_sizes, check_page


@at_both_sizes
def test_from_the_routes_to_when_to_leave_to_one_commute(town_roads, commuter, page_for, viewport):
    page = page_for(commuter, viewport)
    page.goto("/commutes/")
    expect(page.get_by_text("Monday 20 April")).to_be_visible()
    expect(page.get_by_text("Not fitted")).to_have_count(0)
    expect(page.get_by_label("to arrive by")).to_have_value(re.compile("^0[89]:"))
    assert page.locator("#leave-by").inner_text() < page.get_by_label("to arrive by").input_value()
    check_page(page, "commutes")

    page.get_by_label("to arrive by").fill("10:59")
    page.get_by_role("button", name="Update").click()
    expect(page.locator("#leave-by")).to_have_text(re.compile("^10:[1-5]"))
    page.get_by_role("button", name="Route B").click()
    expect(page.get_by_role("button", name="Route B")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("link", name="Apr 2026").first.click()

    expect(page.get_by_text("Fitted to roads")).to_be_visible()
    expect(page.get_by_text(re.compile(r"\d waypoints?"))).to_be_visible()
    check_page(page, "commute")


def test_between_two_places_without_roads(commuter, page_for):
    Place.objects.filter(role="work").update(name=HOSTILE_NAME, town="")
    page = page_for(commuter)
    page.goto("/commutes/")

    page.get_by_role("link", name="Other places").click()
    page.get_by_label("Origin").select_option(label=HOSTILE_NAME)
    page.get_by_label("Destination").select_option(index=1)
    page.get_by_role("button", name="Show trips").click()

    expect(page.locator("#panel").get_by_role("button", name="Get maps…")).to_be_visible()
    page.get_by_role("button", name=HOSTILE_NAME).click()
    expect(page.locator(".leaflet-popup")).to_contain_text(HOSTILE_NAME)
    check_page(page, "commutes-between")


def test_running_late(ada, set_out, page_for):
    set_out(12)
    page = page_for(ada, color_scheme="dark")
    page.goto("/commutes/")

    expect(page.get_by_role("heading", name=re.compile(r"Running \d+ min late"))).to_be_visible()
    expect(page.get_by_text("Your best other route")).to_be_visible()
    check_page(page, "commutes-late")


def test_with_no_history_it_says_what_a_commute_needs(ada, page_for):
    page = page_for(ada, PHONE)
    page.goto("/commutes/")

    expect(page.get_by_role("link", name="Set home and work")).to_be_visible()
    check_page(page, "commutes-empty")
    page.get_by_role("link", name="Other places", exact=True).click()
    expect(page.get_by_text("Not enough places yet")).to_be_visible()
