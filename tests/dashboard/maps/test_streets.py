"""Drawing the squares, from a real cut of the planet."""

import re

from django.utils import timezone
from playwright.sync_api import expect

from roads.mercator import Tile
from roads.models import Square
from roads.squares.grid import square_of
from tests.dashboard.maps.looking import (
    DARK_ROAD,
    NOTE_WORDS,
    SUBIACO_HOTEL,
    WATER,
    WHITE_ROAD,
    look_at,
    shows,
    wait_until_drawn,
)
from tests.squares import give_squares
from together import examples
from together.models import Share

SMALL = {"width": 1000, "height": 520}
FREMANTLE_HARBOUR, BERLIN = (-32.05, 115.74), (52.52, 13.4)
EMPTY_DAY = "/day/2026-03-01/"


def test_streets_and_venues_show_close_in_light_and_dark(ada, map_page_for, perth):
    give_squares(ada, perth)
    page = map_page_for(ada, SMALL)
    page.add_init_script(NOTE_WORDS)
    page.goto(EMPTY_DAY)

    look_at(page, SUBIACO_HOTEL, 18)

    assert shows(page, WHITE_ROAD)
    wait_until_drawn(page)
    assert {"Subiaco Hotel", "Koba", "Rokeby Road"} <= set(page.evaluate("[...words]"))
    page.emulate_media(color_scheme="dark")
    assert shows(page, DARK_ROAD)
    expect(page.locator(".street-tiles")).to_have_count(1)


def test_between_the_squares_a_coarser_tile_is_enlarged_and_no_other_is_asked_for(ada, map_page_for, perth):
    give_squares(ada, perth)
    Square.objects.filter(key=Tile.at(*FREMANTLE_HARBOUR, 11).key).delete()
    held = set(map(Tile.of_key, Square.objects.values_list("key", flat=True)))
    page, asked = map_page_for(ada, SMALL), []
    page.on("request", lambda request: asked.extend(re.findall(r"/tiles/(\d+)/(\d+)/(\d+)\.mvt", request.url)))
    page.goto(EMPTY_DAY)

    look_at(page, FREMANTLE_HARBOUR, 14)

    assert shows(page, WHITE_ROAD, 1000)
    assert shows(page, WATER)
    expect(page.locator(".town")).to_have_count(0)  # The tiles name Fremantle themselves.

    look_at(page, BERLIN, 12)

    expect(page.locator(".town", has_text="Berlin").first).to_be_attached()
    assert {square_of(Tile(*map(int, tile))) for tile in asked} <= held
    assert len(asked) == len(set(asked)) < 25


def test_a_friend_who_arrives_in_a_square_brings_its_streets(ada, bo, page_for, perth):
    give_squares(bo, perth)
    examples.share(examples.link(ada, bo), bo, is_exact=True)
    Share.objects.update(lat=BERLIN[0], lon=BERLIN[1], seen_at=timezone.now())
    page = page_for(ada, SMALL)
    page.clock.install()
    page.goto("/together/")
    expect(page.locator(".map-area.lacks-streets")).to_be_visible()
    expect(page.locator(".street-tiles")).to_have_count(0)

    Share.objects.update(lat=SUBIACO_HOTEL[0], lon=SUBIACO_HOTEL[1])
    page.clock.fast_forward(21_000)

    expect(page.locator(".street-tiles")).to_have_count(1)
    page.reload()
    assert shows(page, WHITE_ROAD, 1000)
