import re

import numpy as np
from django.utils import timezone
from playwright.sync_api import expect

from analysis.models import Correction, Visit
from base.times import MINUTE_MS, from_ms, to_ms
from ingest.batch import Batch
from ingest.columns import Points
from ingest.writer import write_batch
from tests.analysis.core.grid import errand
from tests.dashboard.conftest import LAT, LON
from tests.dashboard.rows import ZURICH, add_visit, ms
from tests.pages import HOSTILE_NAME, at_both_sizes, check_page, press, undo

SELECTED = re.compile("selected")
# In one call, as a refresh draws the pins anew.
PIN_BOXES = "[...document.querySelectorAll('#map .pin')].map((pin) => pin.getBoundingClientRect().toJSON())"


def choose(entry, *buttons):
    """Select an entry of the timeline, and press some of its buttons."""
    if "selected" not in entry.get_attribute("class"):
        entry.locator(".entry-row").click()
    for name in buttons:
        press(entry, name)


@at_both_sizes
def test_a_trips_new_mode_is_offered_for_its_whole_way(transactional_db, ada, page_for, viewport):
    write_batch(ada.pk, Batch(errand(minute=600).points()))
    page = page_for(ada, viewport, reduced_motion="reduce")
    page.goto("/day/2026-03-02/")
    there, back = page.locator(".entry.trip").first, page.locator(".entry.trip").nth(1)

    choose(there, "Change the mode", "Rail")
    expect(page.get_by_role("button", name="Every trip this way…")).to_be_visible()
    check_page(page, "way-offer")
    press(page, "Every trip this way…")
    expect(page.get_by_role("dialog")).to_contain_text("This changes 1 other trip so far.")
    check_page(page, "way-question")
    press(page, "Change them all")
    expect(back).to_contain_text(re.compile(r"Rail.*Edited", re.S))
    undo(page)
    expect(back).not_to_contain_text("Edited")


@at_both_sizes
def test_every_correction_of_a_visit_or_trip_shows_and_can_be_undone(ada, errand_day, page_for, viewport):
    page = page_for(ada, viewport, reduced_motion="reduce")
    page.goto(errand_day)
    visits, trip = page.locator(".entry.visit"), page.locator(".entry.trip").first
    shop = visits.nth(1)

    for edit in ("Delete this visit", "Merge with the visit after"):
        choose(shop, "Edit", edit)
        expect(visits).to_have_count(2)
        undo(page)
        expect(visits).to_have_count(3)

    choose(shop, "Edit", "Split in two")
    page.get_by_label("The second visit starts at").fill("2026-03-04T12:30")
    press(page, "Split")
    expect(page.get_by_role("alert")).to_have_text("Choose a time within the visit.")
    page.get_by_label("The second visit starts at").fill("2026-03-04T10:30")
    press(page, "Split")
    expect(visits.nth(2)).to_contain_text("10:30 –")
    choose(visits.nth(2), "Edit", "Merge with the visit before")
    expect(visits).to_have_count(3)

    choose(shop, "Edit", "Change the times")
    page.get_by_role("dialog").get_by_label("Left").fill("2026-03-04T10:45")
    press(page, "Save")
    expect(shop).to_contain_text("– 10:45")

    choose(shop, "Note")
    page.get_by_label("Your note").fill("=1+1")
    press(page, "Save")
    expect(shop).to_contain_text("=1+1")

    choose(visits.first, "Edit", "Rename this place")
    page.get_by_label("Name", exact=True).fill(HOSTILE_NAME)
    press(page, "Save")
    expect(page.locator("#map").get_by_role("button", name=HOSTILE_NAME)).to_be_attached()

    choose(trip, "Change the mode", "Run")
    expect(trip).to_contain_text(re.compile(r"Run.*Edited", re.S))

    choose(visits.last, "Edit", "I was somewhere else")
    page.get_by_role("dialog").get_by_role("button", name=HOSTILE_NAME).click()
    expect(visits.last).to_contain_text(HOSTILE_NAME)

    choose(page.locator(".entry.gap").last, "Add a visit here")
    page.get_by_role("dialog").get_by_label("Arrived").fill("2026-03-04T19:00")
    press(page, "Choose where")
    press(page, "Pick on the map")
    page.locator("#map").click(position={"x": 60, "y": 200})
    expect(visits.last).to_contain_text("19:00 – 00:00")
    check_page(page, "day")

    page.goto("/corrections/")
    expect(page.get_by_role("button", name="Undo")).to_have_count(8)
    check_page(page, "corrections")
    page.get_by_role("button", name="Undo").first.click()
    expect(page.get_by_text("Undone.")).to_be_visible()
    assert Visit.objects.count() == 3


@at_both_sizes
def test_points_can_be_restored_and_rejected(ada, errand_day, page_for, viewport):
    page = page_for(ada, viewport, reduced_motion="reduce")
    page.goto(errand_day)
    points = page.get_by_role("region", name="Points")
    page.locator(".entry.trip .entry-row").first.click()

    press(page, "Points")
    expect(points).to_contain_text(re.compile(r"301 points, 1 rejected.*10:00:00"))
    press(points, "Restore")
    expect(points).to_contain_text("0 rejected")
    undo(page)
    expect(points).to_contain_text("1 rejected")

    # The walk runs due north, with a point every 75 m.
    start, end, *_ = page.evaluate(PIN_BOXES)
    page.mouse.click(start["x"] + start["width"] / 2, (start["y"] + end["y"] + start["height"]) / 2)
    expect(page.locator(".leaflet-popup")).to_contain_text("± 8 m")
    press(page, "Reject")
    expect(points).to_contain_text("Rejected by you")

    for key in ("End", "ArrowLeft"):
        page.get_by_role("slider", name="Point").press(key)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(points).to_contain_text("3 rejected")
    expect(page.get_by_role("slider", name="Point")).to_be_focused()
    expect(page.get_by_role("button", name="Restore this point")).to_be_visible()


def test_the_list_the_map_the_slider_and_the_url_follow_each_other(ada, errand_day, page_for):
    page = page_for(ada, color_scheme="dark")
    page.goto(errand_day)
    pin = page.locator("#map .leaflet-marker-icon[role=button]").nth(1)

    pin.click()
    expect(page.locator(".entry.visit").nth(1)).to_have_class(SELECTED)
    page.reload()
    expect(pin).to_have_class(SELECTED)

    page.get_by_label("Time of day").fill(str(9 * 60 + 10))
    expect(page.locator(".entry.trip").first).to_have_class(SELECTED)
    expect(page.get_by_label("Time of day")).to_have_attribute("aria-valuetext", "09:10")
    expect(page.locator(".traveller")).to_be_attached()

    page.get_by_label("Time of day").fill(str(12 * 60 + 55))
    press(page, "Replay the day")
    expect(page.locator(".replay-clock")).to_have_text("23:59")
    expect(page.get_by_role("button", name="Replay the day")).to_have_attribute("aria-pressed", "false")

    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Nothing on this day")).to_be_visible()
    expect(page).to_have_url("/day/2026-03-05/")
    press(page, "Calendar")
    expect(page.locator(".has-data")).to_have_text(["4"])
    check_page(page, "calendar-dark")
    press(page, "Previous month")
    page.get_by_role("link", name="14 Feb 2026, no data").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("14 Feb 2026")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("5 Mar 2026")
    press(page, "Calendar")
    page.get_by_label("Go to a date").fill("2014-07-09")
    page.keyboard.press("Enter")
    expect(page).to_have_url("/day/2014-07-09/")


def test_times_are_typed_on_the_clock_of_the_place_even_as_it_changes(ada, page_for):
    write_batch(ada.pk, Batch(Points.of(ms("2026-10-25T01:00") + np.arange(241) * MINUTE_MS, LAT, LON, accuracy_m=8)))
    page = page_for(ada)
    page.goto("/day/2026-10-25/")

    choose(page.locator(".entry.visit"), "Edit", "Change the times")
    page.get_by_role("dialog").get_by_label("Arrived").fill("2026-10-25T02:15")
    page.get_by_role("dialog").get_by_label("Left").fill("2026-10-25T02:10")
    press(page, "Save")

    expect(page.locator(".entry.visit")).to_contain_text("02:15 CEST – 02:10 CET")
    made = Correction.objects.get()
    assert (made.new_end - made.new_start).total_seconds() == 55 * 60


def add_on_the_page(page, arrived, left, place):
    choose(page.locator(".entry.gap").last, "Add a visit here")
    page.get_by_role("dialog").get_by_label("Arrived").fill(arrived)
    page.get_by_role("dialog").get_by_label("Left").fill(left)
    press(page, "Choose where")
    page.get_by_role("dialog").get_by_role("button", name=place).first.click()


def test_a_visit_added_in_another_zone_has_the_times_that_were_typed(ada, errand_day, page_for):
    write_batch(ada.pk, Batch(Points.of(ms("2026-02-01T18:00") + np.arange(120) * MINUTE_MS, 40.71, -74.0)))
    page = page_for(ada)
    page.goto(errand_day)

    add_on_the_page(page, "2026-03-04T19:00", "2026-03-04T21:30", "New York")

    expect(page.locator(".entry.visit").last).to_contain_text("19:00 – 21:30 EST")


@at_both_sizes
def test_an_edit_that_replaces_days_asks_first(ada, errand_day, page_for, viewport):
    page = page_for(ada, viewport, reduced_motion="reduce")
    page.goto(errand_day)
    visits, question = page.locator(".entry.visit"), page.get_by_role("dialog", name="Replace history on 1 day?")

    add_on_the_page(page, "2026-03-01T19:00", "2026-03-08T10:00", re.compile("visit| m$|km$"))
    expect(question).to_contain_text(re.compile(r"cover 1\W+8 Mar 2026"))
    check_page(page, "replace-days")
    press(question, "Cancel")

    choose(visits.last, "Edit", "Change the times")
    page.get_by_role("dialog").get_by_label("Arrived").fill("2026-03-03T11:20")
    press(page, "Save")
    expect(page.locator("#retime-dialog")).to_have_css("opacity", "0")
    press(question, "Cancel")
    expect(page.locator("#retime-dialog")).to_have_css("opacity", "1")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    assert not Correction.objects.exists()

    press(page, "Save")
    press(question, "Replace")
    expect(visits).to_have_count(1)


def test_a_merge_that_replaces_days_at_another_place_asks_first(ada, page_for):
    add_visit(ada, "2026-03-01T08:00", "2026-03-04T09:00")
    add_visit(ada, "2026-03-04T10:00", "2026-03-04T11:00")
    page = page_for(ada)
    page.goto("/day/2026-03-04/")

    choose(page.locator(".entry.visit").last, "Edit", "Merge with the visit before")

    expect(page.get_by_role("dialog", name="Replace history on 4 days?")).to_be_visible()
    assert not Correction.objects.exists()


@at_both_sizes
def test_an_undo_says_what_it_takes_along(ada, errand_day, page_for, client_for, viewport):
    page = page_for(ada, viewport, reduced_motion="reduce")
    page.goto(errand_day)
    choose(page.locator(".entry.visit").nth(1), "Edit", "Split in two")
    press(page, "Split")
    expect(page.locator(".entry.visit")).to_have_count(4)
    page.locator(".toast").hover()
    half = Visit.objects.order_by("start")[2]
    note = {"edit": "note_visit", "start": half.start, "end": half.end, "text": HOSTILE_NAME}
    client_for(ada).post("/api/v1/corrections/", note, format="json")

    other_tab = page_for(ada, viewport)
    other_tab.goto("/corrections/")
    other_tab.get_by_text("Undo takes along 1 correction that rests on it").click()
    check_page(other_tab, "corrections-resting")

    press(page, "Undo")
    expect(page.get_by_role("dialog")).to_contain_text(HOSTILE_NAME)
    check_page(page, "undo-takes-along")
    press(page, "Undo them all")
    expect(page.get_by_text("Undone, with 1 correction that rested on it.")).to_be_visible()

    other_tab.get_by_role("button", name="Undo").first.click()
    expect(other_tab.get_by_text("No corrections")).to_be_visible()


def test_undoing_what_another_tab_has_undone_is_no_error(ada, errand_day, page_for, client_for):
    page = page_for(ada)
    page.goto(errand_day)
    choose(page.locator(".entry.visit").first, "Edit", "Delete this visit")
    page.locator(".toast").hover()
    client_for(ada).delete(f"/api/v1/corrections/{Correction.objects.get().pk}/")

    press(page, "Undo")

    expect(page.get_by_text("That was already undone.")).to_be_visible()
    expect(page.locator(".entry.visit")).to_have_count(3)
    assert all("404" in fault for fault in page.faults)
    page.faults.clear()


def test_today_updates_by_itself(ada, page_for):
    times_ms = to_ms(timezone.now()) - np.arange(40, 0, -1) * MINUTE_MS
    page = page_for(ada)
    page.clock.install()
    page.goto(f"/day/{from_ms(times_ms[20], ZURICH).date()}/")
    expect(page.get_by_text("Nothing on this day")).to_be_visible()

    write_batch(ada.pk, Batch(Points.of(times_ms, LAT, LON, accuracy_m=8)))
    page.clock.fast_forward("00:20")

    expect(page.locator(".entry.visit")).to_have_count(1)
    expect(page.locator("#map .pin")).to_be_in_viewport()


def test_a_failed_request_says_so_and_keeps_what_was_typed(ada, page_for):
    add_visit(ada, "2026-03-04T08:00", "2026-03-04T09:00")
    page = page_for(ada)
    page.goto("/day/2026-03-04/")
    page.route(re.compile("corrections|2026-03-05"), lambda route: route.abort())

    choose(page.locator(".entry.visit"), "Note")
    page.get_by_label("Your note").fill("A long story")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.get_by_label("Your note")).to_have_value("A long story")

    press(page, "Cancel")
    page.get_by_role("link", name="Next day").click()
    expect(page.locator("#toasts")).to_contain_text("cannot be reached")
    assert all("ERR_FAILED" in fault for fault in page.faults)
    page.faults.clear()
