import pytest
from django.utils.html import strip_tags
from playwright.sync_api import expect

from analysis.models import Period, Place
from tests.dashboard.rows import add_place, add_visit, move_house
from tests.pages import HOSTILE_NAME, at_both_sizes, check_page


@at_both_sizes
def test_searching_opening_and_going_back(ada, page_for, viewport):
    for hour, (name, lat) in enumerate([(HOSTILE_NAME, 47.1), ("Café", 47.2)], 10):
        add_visit(ada, f"2026-03-01T{hour}:00", f"2026-03-01T{hour}:30", place=add_place(ada, name, lat), note=name)
    page = page_for(ada, viewport)
    page.goto("/places/")
    page.get_by_title(HOSTILE_NAME).click()
    expect(page.locator(".leaflet-popup")).to_contain_text(HOSTILE_NAME)
    check_page(page, "places")

    page.get_by_role("searchbox").fill("ca")
    expect(page.locator(".found a")).to_have_text(["Café"])
    page.keyboard.type("fe")
    expect(page).to_have_url("/places/?q=cafe&sort=time")
    page.get_by_label("Show", exact=True).select_option("Hidden places")
    expect(page.get_by_role("heading", name="No place matches")).to_be_visible()
    page.go_back()
    page.go_back()
    page.get_by_role("link", name=HOSTILE_NAME).click()

    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE_NAME)
    expect(page.locator("q")).to_have_text(HOSTILE_NAME)
    check_page(page, "place")


@pytest.fixture
def page(ada, errand_day, page_for, viewport):
    page = page_for(ada, viewport)
    page.goto(f"/places/{Place.objects.earliest('lat').key}/")
    return page


def choose(page, item):
    page.get_by_role("button", name="Edit").click()
    page.get_by_role("button", name=item).click()


def save(page):
    page.get_by_role("button", name="Save").click()


def undo(page):
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undone.")).to_be_visible()


@at_both_sizes
def test_naming_and_hiding_a_place_and_undoing_each(page):
    title, facts = page.get_by_role("heading", level=1), page.locator(".place-facts")
    name = title.inner_text()
    nearby = {"names": [{"text": HOSTILE_NAME, "category": "food", "distance_m": 20}]}
    page.route("**/api/v1/names/*", lambda route: route.fulfill(json=nearby))

    choose(page, "Rename")
    page.get_by_role("button", name=HOSTILE_NAME).click()
    save(page)
    expect(title).to_have_text(HOSTILE_NAME)
    undo(page)
    expect(title).to_have_text(name)

    choose(page, "Change the category")
    page.get_by_label("Sport", exact=True).check()
    check_page(page, "place-category")
    save(page)
    expect(facts).to_contain_text("Sport")
    undo(page)
    expect(facts).not_to_contain_text("Sport")

    choose(page, "Hide")
    page.get_by_role("button", name="Show again").click()
    expect(page.get_by_text("The place is shown again.")).to_be_visible()
    assert not Place.objects.filter(hidden=True).exists()


@at_both_sizes
def test_moving_merging_and_giving_a_role_and_undoing_each(page):
    place, visits = Place.objects.earliest("lat"), page.locator(".visits > li")

    choose(page, "Move on the map")
    page.locator("#map").click(position={"x": 100, "y": 150})
    expect(page.get_by_text("Moved a place")).to_be_visible()
    assert Place.objects.get(key=place.key).lon < place.lon
    undo(page)
    assert Place.objects.get(key=place.key).lon == place.lon

    choose(page, "Merge into another place")
    page.locator("#place-picker li button").first.click()
    expect(visits).to_have_count(2)
    undo(page)
    expect(visits).to_have_count(1)

    for role in ("home", "work"):
        choose(page, f"This is {role}")
        page.get_by_role("dialog").get_by_label("From").fill("2026-03-01")
        save(page)
        expect(page.get_by_role("heading", level=1)).to_have_text(role.title())
        assert Period.objects.get(role=role, corrected=True).start.isoformat() == "2026-02-28T23:00:00+00:00"
        undo(page)
        assert not Period.objects.filter(corrected=True).exists()


@pytest.mark.parametrize("url", ["/", "/places/", "/overview/"])
def test_lists_tell_a_former_home_from_the_present_one(ada, client_for, url):
    move_house(ada)
    Place.objects.update(role="home")

    text = strip_tags(client_for(ada).get(url).text)

    assert "Old flat until Mar 2026" in text
    assert "New flat until" not in text
