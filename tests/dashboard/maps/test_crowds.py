"""Pins that crowd merge with a count."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from analysis.models import Period
from tests.conftest import PHONE
from tests.dashboard.rows import add_place, add_visit
from tests.pages import HOSTILE_NAME, check_page

SCATTER = """async (positions) => {
  const { Crowd, dot } = await import(new URL("map.js", document.querySelector("script[src$='js/frame.js']").src));
  const dots = positions.map((at) => dot(at, { tone: "place", title: "Speck" }));
  new Crowd(theMap, (count) => `${count} specks`).show(dots);
}"""


@pytest.fixture
def town(ada):
    """Home and work 4 km apart, two shops in one building near home, and a café 100 m from those."""
    spots = [
        ("", {"role": "home"}, 47.1, 9.5, 600),
        ("Baker", {"category": "shop"}, 47.1005, 9.5, 10),
        (HOSTILE_NAME, {"category": "shop"}, 47.1005, 9.5, 10),
        ("Café", {"category": "food"}, 47.1014, 9.5, 10),
        ("", {"role": "work"}, 47.1, 9.55, 400),
    ]
    minute = 0
    for name, fields, lat, lon, minutes in spots:
        start, end = (f"2026-03-01T{at // 60:02}:{at % 60:02}" for at in (minute, minute + minutes))
        minute += minutes
        role = fields.get("role", "")
        add_visit(ada, start, end, place=add_place(ada, name, lat, lon, **fields), role=role)
        if role:
            Period.objects.create(owner=ada, role=role, lat=lat, lon=lon)
    return ada


def on_map(page, name):
    return page.locator("#map").get_by_role("button", name=name)


@pytest.mark.parametrize(("path", "things"), [("/", "places"), ("/places/", "places"), ("/day/2026-03-01/", "visits")])
def test_a_badge_opens_by_keyboard_down_to_a_list_of_those_in_one_spot(town, page_for, path, things):
    page = page_for(town, reduced_motion="reduce")
    page.goto(path)
    expect(on_map(page, f"3 {things}")).to_have_text("3")
    on_map(page, "Home").hover()  # Nothing covers it.
    check_page(page, f"crowd{path.replace('/', '-')}")

    on_map(page, f"3 {things}").press("Enter")
    expect(on_map(page, f"3 {things}")).to_have_count(0)
    expect(page.locator(".leaflet-zoom-anim")).to_have_count(0)
    on_map(page, f"2 {things}").press("Enter")
    expect(page.locator(".crowd-list button").first).to_be_focused()
    check_page(page, f"crowd-list{path.replace('/', '-')}")
    page.locator(".crowd-list").get_by_role("button", name=HOSTILE_NAME).press("Enter")

    expect(page.locator(".crowd-list")).to_have_count(0)
    expect(page.locator(".entry.selected, .leaflet-popup")).to_contain_text(HOSTILE_NAME)


def test_a_finger_opens_a_badge_and_a_row_takes_its_place_out_of_one(town, page_for):
    page = page_for(town, PHONE, has_touch=True, is_mobile=True)
    page.goto("/")

    on_map(page, "3 places").tap()
    expect(on_map(page, "2 places")).to_be_visible()
    page.locator(".ranked", has_text="Baker").tap()

    expect(page.locator(".leaflet-popup")).to_contain_text("Baker")
    expect(on_map(page, "2 places")).to_have_count(0)


def test_thousands_across_the_date_line_are_all_counted_in_few_badges(ada, map_page_for):
    page = map_page_for(ada)
    page.goto("/day/2026-03-01/")
    page.evaluate("void theMap.setView([-17, 180], 8, {animate: false})")
    centres = np.repeat([(-17, 179.2), (-17, 180), (-17, 180.8)], 2000, axis=0)

    page.evaluate(SCATTER, (centres + np.random.default_rng(1).uniform(-0.03, 0.03, centres.shape)).tolist())

    expect(on_map(page, re.compile("^2000 specks$"))).to_have_count(3)
    for badge in page.locator(".crowd").all():
        expect(badge).to_be_in_viewport()
