"""Correcting home and work by their pins, with a finger and with a mouse."""

import pytest
from playwright.sync_api import expect

from analysis.models import Correction, Period
from tests.conftest import DESKTOP, PHONE
from tests.dashboard.rows import add_place, add_visit
from tests.pages import HOSTILE_NAME, check_page, press

HOME, WORK, FLAT = (47.1, 9.5), (47.1, 9.56), (47.1, 9.53)  # In a row, 2.3 km apart.


class Hand:
    """Real input events, as a finger's pass through more of the browser than a script's."""

    def __init__(self, page, is_finger):
        self.page, self.is_finger = page, is_finger
        self.session = page.context.new_cdp_session(page)

    def pin(self, name):
        box = self.page.locator("#map").get_by_role("button", name=name, exact=True).bounding_box()
        return complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def swipe(self, start, end):
        first, *rest = (start + (end - start) * step / 6 for step in range(7))
        if self.is_finger:
            for kind, spots in [("Start", [first]), *(("Move", [spot]) for spot in rest), ("End", [])]:
                points = [{"x": spot.real, "y": spot.imag} for spot in spots]
                self.session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        else:
            self.page.mouse.move(first.real, first.imag)
            self.page.mouse.down()
            self.page.mouse.move(end.real, end.imag, steps=6)
            self.page.mouse.up()

    def drag_pin(self, name, to):
        """`to` gives where to drop it, from where the pins of home and work are."""
        if self.is_finger:
            self.page.locator("#map").get_by_role("button", name=name, exact=True).tap()
            expect(self.page.get_by_text("Drag the pin to correct it.")).to_be_visible()
            expect(self.page.locator(".leaflet-pan-anim")).to_have_count(0)
        self.swipe(self.pin(name), to(self.pin("Home"), self.pin("Work")))


@pytest.fixture
def open_map(ada, page_for):
    for day, (name, role, where) in enumerate([("", "home", HOME), ("", "work", WORK), (HOSTILE_NAME, "", FLAT)], 1):
        place = add_place(ada, name, *where, role=role)
        add_visit(ada, f"2026-03-0{day}T08:00", f"2026-03-0{day}T18:00", place=place, role=role)
        if role:
            Period.objects.create(owner=ada, role=role, lat=where[0], lon=where[1])

    def open_with(is_finger):
        page = page_for(ada, PHONE if is_finger else DESKTOP, has_touch=is_finger, is_mobile=is_finger)
        page.goto("/")
        return page, Hand(page, is_finger)

    return open_with


by_finger_and_mouse = pytest.mark.parametrize("is_finger", [True, False], ids=["finger", "mouse"])


def test_a_swipe_that_starts_on_a_pin_pans_the_map(open_map):
    page, hand = open_map(is_finger=True)
    home, work = hand.pin("Home"), hand.pin("Work")

    hand.swipe(home, home + 60j)

    expect(page.locator(".leaflet-pan-anim")).to_have_count(0)
    assert hand.pin("Work").imag > work.imag + 30
    assert hand.pin("Work") - hand.pin("Home") == pytest.approx(work - home, abs=1)
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert not Correction.objects.exists()


@by_finger_and_mouse
def test_a_pin_dropped_at_the_rim_of_a_circle_takes_that_place_once_confirmed(open_map, is_finger):
    page, hand = open_map(is_finger)

    hand.drag_pin("Work", lambda home, work: (home + work) / 2 + 25j)

    expect(page.get_by_role("dialog")).to_contain_text(f"To {HOSTILE_NAME}, 2.3 km away. This changes all of your")
    check_page(page, "move-pin")
    assert not Correction.objects.exists()
    press(page, "Move work")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert list(Correction.objects.values_list("edit", flat=True)) == ["set_work"]
    assert Correction.objects.get().at.coords == FLAT[::-1]
    expect(page.locator(".roles li").last).to_contain_text("Set by you")


@by_finger_and_mouse
def test_home_is_not_made_the_workplace_unasked_and_the_pin_goes_back(open_map, is_finger):
    page, hand = open_map(is_finger)
    apart = hand.pin("Work") - hand.pin("Home")

    hand.drag_pin("Work", lambda home, work: home + 10)

    expect(page.get_by_role("dialog")).to_contain_text("Make your home your workplace?")
    check_page(page, "both-roles")
    press(page, "Cancel")
    expect(page.locator(".leaflet-tooltip")).to_have_count(0)
    assert hand.pin("Work") - hand.pin("Home") == pytest.approx(apart, abs=1)
    assert not Correction.objects.exists()


def test_a_nudge_within_its_own_circle_changes_nothing(open_map):
    page, hand = open_map(is_finger=False)
    home = hand.pin("Home")

    hand.swipe(home, home + 20j)

    assert hand.pin("Home") == home
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_picking_the_workplaces_circle_as_home_asks_first(open_map):
    page, hand = open_map(is_finger=False)
    rim = hand.pin("Work") + 30j

    press(page, "Change Home")
    press(page, "Pick on the map")
    page.mouse.click(rim.real, rim.imag)
    press(page, "Make it home")

    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert Correction.objects.get().at.coords == WORK[::-1]


def test_a_double_click_in_a_dialog_does_not_reach_the_map_beneath(open_map):
    page, _ = open_map(is_finger=False)
    press(page, "Change Home")
    page.evaluate("""() => {
        window.reached = [];
        const map = document.getElementById("map");
        for (const type of ["click", "dblclick"]) map.addEventListener(type, () => reached.push(type));
    }""")

    page.get_by_role("dialog").get_by_role("button", name=HOSTILE_NAME).dblclick()

    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert page.evaluate("reached") == []
