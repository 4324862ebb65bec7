import numpy as np
import pytest
from playwright.sync_api import expect

from analysis.geodata.airports import airports
from base.times import HOUR_MS, MINUTE_MS
from ingest.columns import Points
from tests.analysis.stored import send
from tests.pages import at_both_sizes, check_page

TAKE_OFF_MS = 1_772_344_800_000  # 19:00 on 1 March 2026 in Auckland.


@pytest.fixture
def flyer(transactional_db, ada):
    """From Auckland to Los Angeles in twelve hours, with the phone off."""
    wait_ms = np.arange(0, 2 * HOUR_MS + 1, 2 * MINUTE_MS)
    for code, from_ms in (("AKL", TAKE_OFF_MS - 2 * HOUR_MS), ("LAX", TAKE_OFF_MS + 12 * HOUR_MS)):
        send(ada, Points.of(from_ms + wait_ms, airports()[code].lat_deg, airports()[code].lon_deg, accuracy_m=20))
    return ada


def test_a_flight_has_airports_local_times_and_an_unbroken_arc(flyer, stranger, client_for):
    log = client_for(flyer).get("/api/v1/flights/").json()

    (flight,) = log["flights"]
    assert (flight["from"]["code"], flight["to"]["name"]) == ("AKL", "Los Angeles International Airport")
    assert (flight["start"][:13], flight["start"][-6:]) == ("2026-03-01T19", "+13:00")
    assert (flight["end"][:10], flight["end"][-6:]) == ("2026-03-01", "-08:00")
    assert flight["distance_m"] == log["distance_m"] == pytest.approx(10_480_000, rel=0.01)
    assert 0 < np.diff(np.array(flight["path"])[:, 0]).min() <= np.diff(np.array(flight["path"])[:, 0]).max() < 1
    assert client_for(flyer).get("/api/v1/flights/?from=2026-03-02").json()["flights"] == []
    assert client_for(stranger).get("/api/v1/flights/").json()["flights"] == []


@at_both_sizes
def test_the_page_shows_both_airports_across_the_pacific(flyer, page_for, viewport):
    page = page_for(flyer, viewport)
    page.goto("/flights/")

    page.get_by_role("button", name="Auckland International Airport").click()

    labels = [page.locator(".airport-code", has_text=code) for code in ("AKL", "LAX")]
    for label in labels:
        expect(label).to_be_in_viewport()
    assert labels[0].bounding_box()["x"] < labels[1].bounding_box()["x"]
    expect(page.get_by_role("button", name="AKL 19:0")).to_be_visible()
    check_page(page, "flights")
    page.goto("/flights/?to=2020-01-01")
    expect(page.get_by_text("No flights in these dates")).to_be_visible()
