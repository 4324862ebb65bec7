"""The question about downloading maps, in a browser, against a stand-in for their host."""

from datetime import date, timedelta

import numpy as np
import pytest
from django.utils import timezone
from playwright.sync_api import expect

from analysis.map_areas.wanted import answer
from analysis.schedule import SQUARES
from base.pieces import finish
from dashboard.templatetags.maps import rough_size
from jobs.models import Job
from roads.atlas import Atlas
from roads.mercator import Tile
from roads.models import MapChoice, Square
from simulation import LOGGER, Person, live, record, write_csv
from simulation.geography import Site, TruePlace
from simulation.people import Appointment
from simulation.real_streets import RealStreets
from tests.conftest import PHONE
from tests.dashboard.maps.looking import SUBIACO_HOTEL, WHITE_ROAD, shows
from tests.dashboard.rows import add_place, add_visit
from tests.pages import check_page, press
from tests.squares import give_squares, squares_in

QUESTION = "Download maps of the areas where I have been?"
NEW_YEAR_S = 1_767_225_600
WEMBLEY = Site("Wembley", -31.935, 115.812, "Australia/Perth", TruePlace("PER", -31.94, 115.967))


def morning_at_the_hotel():
    rows = [f"{NEW_YEAR_S + second},{SUBIACO_HOTEL[0]},{SUBIACO_HOTEL[1]}" for second in range(0, 6 * 3600, 300)]
    return {"name": "days.csv", "mimeType": "text/csv", "buffer": "\n".join(["time,lat,lon", *rows]).encode()}


@pytest.fixture
def life_in_perth(perth, tmp_path):
    """A simulated working week on the real streets, with one evening at the hotel."""
    across = np.array([[115.78, -31.95], [115.835, -31.92]])
    town = RealStreets(1, WEMBLEY, 1500, finish(Atlas([], squares_in(perth)).square_network(across)).route)
    evening = Appointment(2, 19.5, 21.5, TruePlace("Subiaco Hotel", *SUBIACO_HOTEL))
    life = live(town, Person(3, appointments=(evening,)), date(2026, 3, 2), 6)
    write_csv(record(life, LOGGER, 1).points, tmp_path / "life.csv")
    return tmp_path / "life.csv"


def upload(page, file):
    page.get_by_role("link", name="Import a file").click()
    page.wait_for_url("**/imports/")
    with page.expect_response(
        lambda response: response.request.method == "POST", timeout=180_000
    ):  # With the analysis.
        page.locator("#files").set_input_files(file)


@pytest.fixture
def in_perth(ada):
    add_visit(ada, "2026-03-01T10:00", "2026-03-01T11:00", place=add_place(ada, "Arcade", *SUBIACO_HOTEL))
    return ada


def test_one_yes_on_a_blank_map_brings_streets_names_and_fitted_commutes(ada, page_for, host, workers, life_in_perth):
    def routes():
        return page.request.get("/api/v1/commutes/").json()["routes"]

    page = page_for(ada)
    page.goto("/")
    upload(page, life_in_perth)
    assert {route["fitted"] for route in routes()} == {False}
    page.goto("/")
    page.evaluate("window.isSamePage = true")
    expect(page.locator(".ranked", has_text="A place in Subiaco")).to_be_visible()
    press(page, "Get maps…")
    dialog = page.get_by_role("dialog", name=QUESTION)
    expect(dialog).to_contain_text("127.0.0.1 sees this server's address and squares of 10 to 20 km, never a position")
    expect(dialog).to_contain_text("MB of this server's disk")
    check_page(page, "maps-question")
    assert host.ranges == []

    workers.stop()
    press(page, "Download maps")
    expect(page.get_by_text("Downloading maps…").first).to_be_visible()
    workers.start()

    assert shows(page, WHITE_ROAD)
    expect(page.locator("#map-areas-notice")).to_have_text("")
    expect(page.locator(".leaflet-control-attribution")).to_contain_text("Protomaps, © OpenStreetMap")
    expect(page.locator(".ranked", has_text="Subiaco Hotel")).to_be_visible()
    assert page.evaluate("window.isSamePage")
    check_page(page, "maps-downloaded")
    assert ada.place_set.get(name="Subiaco Hotel").category
    assert {(route["direction"], route["fitted"]) for route in routes()} == {("to_work", True), ("to_home", True)}
    page.goto("/commutes/")
    assert shows(page, WHITE_ROAD)
    check_page(page, "maps-commutes")


def test_a_yes_in_the_welcome_steps_holds_for_the_history_that_comes_later(ada, page_for, host):
    page = page_for(ada, PHONE)
    page.goto("/")
    expect(page.locator(".steps")).to_contain_text("about 60 MB of this server's disk, and 5 MB more for each area")
    page.get_by_role("button", name="Download maps").scroll_into_view_if_needed()
    check_page(page, "maps-welcome")

    press(page, "Download maps")
    expect(page.get_by_text("as soon as your history is in").first).to_be_visible()
    assert host.ranges == []
    upload(page, morning_at_the_hotel())
    page.goto("/")

    assert shows(page, WHITE_ROAD)
    scale, credits = (page.locator(f".leaflet-control-{part}").bounding_box() for part in ("scale", "attribution"))
    assert scale["x"] + scale["width"] <= credits["x"]
    check_page(page, "maps-downloaded")


def test_a_no_is_not_asked_about_again(in_perth, page_for, host):
    page = page_for(in_perth)
    page.goto("/")

    press(page, "Do not download maps")

    expect(page.get_by_text("Nothing is downloaded.")).to_be_visible()
    page.goto("/day/2026-03-01/")
    expect(page.locator(".map-area.lacks-streets")).to_be_visible()
    expect(page.locator("#map-areas-notice")).to_have_text("")
    assert (host.ranges, MapChoice.objects.get().download) == ([], False)


def test_a_source_that_is_gone_gets_its_message_and_another_try(in_perth, page_for, host, workers):
    answer_with_failure(in_perth, workers)
    page = page_for(in_perth)
    page.goto("/")
    expect(page.get_by_text("The map source has no archive at its address.")).to_be_visible()
    check_page(page, "maps-retrying")

    press(page, "Try again")
    workers.start()

    assert shows(page, WHITE_ROAD)


def answer_with_failure(person, workers):
    workers.stop()
    answer(person.pk, download=True)
    SQUARES.jobs(person.pk).update(failures=1)
    MapChoice.objects.update(problem="gone")


def test_a_new_area_says_when_it_follows_and_can_be_had_now(in_perth, page_for, host, workers):
    workers.stop()
    answer(in_perth.pk, download=True)
    Job.objects.all().delete()
    Square.objects.update(due_at=timezone.now() + timedelta(hours=2))
    page = page_for(in_perth)
    page.goto("/")
    expect(page.locator("#map-areas-notice")).to_contain_text("New areas follow at")

    press(page, "Download now…")
    expect(page.get_by_role("dialog")).to_contain_text("so that 127.0.0.1 cannot tell when you are there")
    press(page, "Download now")
    expect(page.get_by_role("dialog")).to_have_count(0)
    workers.start()

    assert shows(page, WHITE_ROAD)


def test_settings_show_the_size_and_stop_and_remove(ada, page_for, perth, settings, workers):
    settings.MAP_SOURCE = str(perth)
    workers.stop()
    answer(ada.pk, download=True)
    Job.objects.all().delete()
    give_squares(ada, perth)
    page = page_for(ada)
    page.goto("/settings/")
    page.get_by_role("link", name="Maps").click()
    expect(page.locator(".map-holding")).to_contain_text("MB in 6 squares")
    check_page(page, "maps-settings")

    press(page, "Stop downloading")
    expect(page.get_by_text("so nobody learns anything")).to_be_visible()
    assert Square.objects.filter(owner=ada, key=Tile.at(*SUBIACO_HOTEL, 11).key).exists()
    check_page(page, "maps-settings-off")
    press(page, "Remove maps")

    expect(page.locator(".map-holding")).to_have_count(0)
    assert not Square.objects.filter(owner=ada).exists()


@pytest.mark.parametrize("path", ["/", "/day/", "/settings/maps/", "/map-areas/"])
def test_nothing_is_offered_where_an_admin_forbids_it(ada, client_for, settings, path):
    def offers():
        page = client_for(ada).get(path, follow=True).content.decode()
        return "data-map-answer" in page or "data-opens-maps" in page

    assert offers()
    settings.MAP_SOURCE = ""
    assert not offers()


def test_an_estimate_claims_no_precision():
    assert [rough_size(size) for size in (5e6, 73.4e6, 647e6, 1_234e6)] == ["5 MB", "73 MB", "650 MB", "1.2 GB"]
