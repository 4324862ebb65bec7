import re

import pytest
from playwright.sync_api import expect

from analysis.models import Correction, Period, Place
from ingest.models import Import
from tests.conftest import PASSWORD, PHONE, make_person
from tests.dashboard.rows import MOVE, add_place, add_visit, move_house
from tests.pages import HOSTILE_NAME, at_both_sizes, check_page, press, undo

BLANK_TILE = '<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256"/>'


def drag(page, marker, right_px, down_px):
    marker.hover()
    box = marker.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + right_px, box["y"] + box["height"] / 2 + down_px, steps=3)
    page.mouse.up()


@pytest.mark.parametrize(
    ("file", "home", "work", "places"),
    [
        ("lives/office-mixed.csv.gz", "Vaduz", "Change", 10),
        ("formats/google-takeout/hestialabs_google-takeout-france.zip", "Not enough to tell", "Not enough to tell", 10),
        ("formats/gpx/reitti_20250617.gpx", "Not enough to tell", "Not enough to tell", 1),
    ],
    ids=["simulated life", "real takeout", "real day"],
)
def test_from_signing_in_to_places_on_the_map(page_for, shared, file, home, work, places):
    make_person("newcomer", opted_in_at=None)
    page = page_for()
    page.goto("/")
    page.get_by_label("Username").fill("newcomer")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    press(page, "Turn on location history")
    page.get_by_role("link", name="Import a file").click()
    page.wait_for_url("/imports/")  # And so for its script.
    page.locator("[type=file]").set_input_files(shared / "data" / file)
    expect(page.get_by_text("Imported", exact=True)).to_be_visible(timeout=60_000)

    page.get_by_role("link", name="Map", exact=True).click()

    roles = page.get_by_role("list", name="Home and work").get_by_role("listitem")
    expect(roles).to_contain_text([home, work])
    expect(page.locator(".ranked").nth(places - 1)).to_be_visible()
    expect(page.locator(".town").first).to_be_attached()


@at_both_sizes
def test_correcting_home_and_work(ada, errand_day, page_for, viewport):
    place = Place.objects.order_by("lat").first()
    Place.objects.filter(pk=place.pk).update(name=HOSTILE_NAME)
    page = page_for(ada, viewport)
    page.goto("/")
    home, work = page.locator(".roles li").first, page.locator(".roles li").last

    page.get_by_role("button", name=HOSTILE_NAME).click()
    expect(page.locator(".leaflet-popup")).to_contain_text(HOSTILE_NAME)
    press(page, "Set Home")
    page.get_by_role("searchbox").fill("<img")
    expect(page.locator(".choices li")).to_have_count(1)
    page.get_by_role("dialog").get_by_role("button", name=HOSTILE_NAME).click()
    expect(home).to_contain_text("Set by you")
    assert Period.objects.get(role="home").lat == pytest.approx(place.lat)
    check_page(page, "map")

    press(page, "Set Work")
    page.get_by_label("First day").fill("2026-03-02")
    press(page, "Pick on the map")
    page.locator("#map").click(position={"x": 60, "y": 200})
    expect(work).to_contain_text("Since 2 Mar 2026")

    page.get_by_role("button", name="Change Work").click()
    page.get_by_label("For all of my history").check()
    press(page, "No workplace")
    expect(work).to_contain_text("No workplace")
    undo(page)
    expect(work).to_contain_text("Since 2 Mar 2026")


def test_a_dragged_pin_corrects_only_its_own_period(ada, page_for):
    move_house(ada)
    page = page_for(ada)
    page.goto("/")

    drag(page, page.locator("#map").get_by_role("button", name="Home, Until"), 80, 0)
    expect(page.get_by_role("dialog")).to_contain_text("none of your places. This changes these dates: Until")
    press(page, "Move home")

    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    made = Correction.objects.get()
    assert (made.edit, made.start, made.end) == ("set_home", None, MOVE)
    assert made.at.x > 9.51
    assert made.at.y == pytest.approx(47.1, abs=1e-3)


def test_a_range_has_its_own_url_and_back_works(ada, page_for):
    move_house(ada)
    page = page_for(ada, PHONE, color_scheme="dark")
    page.goto("/")

    press(page, "All time")
    page.get_by_label("From", exact=True).fill("2026-03-11")
    check_page(page, "range-dark")
    press(page, "Show these dates")
    expect(page.locator(".ranked")).to_contain_text(["New flat"])
    expect(page).to_have_url("/?from=2026-03-11")

    page.go_back()
    expect(page.locator(".ranked")).to_have_count(2)


def test_the_page_fills_in_by_itself_during_an_import(ada, page_for):
    running = Import.objects.create(owner=ada, state="running")
    page = page_for(ada)
    page.goto("/")
    expect(page.get_by_text("Working through your history")).to_be_visible()
    check_page(page, "welcome")

    move_house(ada)
    running.delete()

    expect(page.locator(".ranked")).to_have_count(2, timeout=15_000)
    expect(page.get_by_text("Working through your history")).to_be_hidden()


def test_places_across_the_date_line_lie_together_and_the_online_map_is_in_the_menu(ada, page_for, live_server):
    for hour, lon in ((10, 179.99), (12, -179.99)):
        add_visit(ada, f"2026-03-01T{hour}:00", f"2026-03-01T{hour}:30", place=add_place(ada, "Beach", -16.8, lon))
    page, referers = page_for(ada), []

    def stub_tile(route):
        referers.append(route.request.headers["referer"])
        route.fulfill(content_type="image/svg+xml", body=BLANK_TILE)

    page.route("https://tile.openstreetmap.org/**", stub_tile)
    page.goto("/?from=2026-03-01")
    expect(page.locator(".leaflet-control-scale")).to_have_text(re.compile(r"^\d+ m$"))
    press(page, "Base map")
    expect(page.get_by_text("would see your IP address")).to_be_visible()
    assert referers == []

    press(page, "Use the online map")

    expect(page.locator(".online-tiles .leaflet-tile-loaded").first).to_be_attached()
    expect(page.locator(".leaflet-control-attribution")).to_have_text("© OpenStreetMap contributors")
    assert set(referers) == {f"{live_server.url}/"}
    ada.refresh_from_db()
    assert ada.base_map == "openstreetmap"
