"""What places are called, from the import to the API."""

import csv
import gzip
import io
import subprocess
import sys
import zipfile
from uuid import uuid4

import pytest

from analysis import naming
from analysis.schedule import News, tell
from analysis.store import places as stored_places
from benchmarks.venue_names import share_named
from roads.atlas import Atlas
from roads.mercator import Tile
from roads.models import Square
from roads.names import Claimant
from roads.squares import stored
from roads.squares.grid import Squares
from simulation.phones import MIXED
from simulation.venue_visits import lone_venues
from tests.lifecycle.account import Account, then_jobs
from tests.squares import give_squares, squares_in, tiles_in

GOLF, HOUSE = (-31.926, 115.779), (-31.95335, 115.82005)
KREUZBERG, NEUKOELLN, POTSDAM = (52.499, 13.405), (52.478, 13.432), (52.399, 13.065)


@pytest.fixture
def perth(shared):
    return shared / "data/tiles/perth.pmtiles"


def visitor(name, *positions):
    account = Account(name)
    rows = [
        f"{1_767_254_400 + 3 * number * 86_400 + second},{lat},{lon}"
        for number, (lat, lon) in enumerate(positions)
        for second in range(0, 3600, 120)
    ]
    with then_jobs():
        account.upload("days.csv", "\n".join(["time,lat,lon", *rows]).encode())
    return account


def listed(account, query=""):
    """The earliest first."""
    return account.get(f"places/?sort=new&{query}")["places"][::-1]


def names_of(account):
    with then_jobs():
        tell(account.person.pk, News.BACKLOG_DONE)
    return [place["name"] for place in listed(account)]


@pytest.mark.parametrize("town", ["perth", "monaco"])
def test_nine_in_ten_hours_at_a_venue_that_stands_alone_get_its_name(shared, town):
    tiles = tiles_in(shared / f"data/tiles/{town}.pmtiles")
    venues = lone_venues(tiles)

    assert len(venues) > 30
    assert share_named(tiles, venues, MIXED, seed=0) >= 0.9


def test_grounds_have_their_name_in_tiles_that_lack_their_point(perth):
    atlas = Atlas([], squares_in(perth))
    corners = [(-31.923, 115.773), (-31.932, 115.788)]

    assert len({Tile.at(*corner, 15) for corner in corners}) == 2
    assert {atlas.names_near(*corner, 5)[0].text for corner in corners} == {"Wembley Golf Course"}


@pytest.mark.parametrize("content", [b"no gzip", gzip.compress(b"\x1a\x7fno tile"), gzip.compress(b"")])
def test_a_damaged_tile_names_nothing(content):
    squares = Squares({Tile.at(*HOUSE, 11): uuid4()}, lambda tile: content)

    assert Atlas([], squares).names_near(*HOUSE, 100) == []


def test_names_come_and_go_with_their_squares_and_nothing_else_is_asked_again(db, perth, monkeypatch):
    ada, asked = visitor("ada", GOLF, HOUSE, POTSDAM), []

    def counting(atlas):
        return lambda at, *rest: asked.append(round(at.lat_deg)) or naming.namer_for(atlas)(at, *rest)

    monkeypatch.setattr(stored_places, "namer_for", counting)
    before = names_of(ada)
    give_squares(ada.person, perth)

    assert names_of(ada) == names_of(ada) == ["Wembley Golf Course", "near Redfern Street", "Potsdam"]
    assert [place["name"] for place in listed(ada, "kind=sport")] == ["Wembley Golf Course"]
    assert [place["name"] for place in listed(ada, "q=redfern")] == ["near Redfern Street"]
    assert asked == [-32, -32]

    stored.drop(Square.objects.all())

    assert names_of(ada) == before


def test_no_two_places_bear_the_bare_name_of_their_town(db):
    ada = visitor("ada", KREUZBERG, NEUKOELLN, POTSDAM)

    assert [(place["name"], place["town"]) for place in listed(ada)] == [
        ("A place in Kreuzberg", "Berlin"),
        ("A place in Neukölln", "Berlin"),
        ("Potsdam", "Potsdam"),
    ]


def test_house_numbers_are_suggested_only_from_ones_own_squares(db, perth):
    ada, bo, path = Account("ada"), Account("bo"), f"names/?lat={HOUSE[0]}&lon={HOUSE[1]}"
    give_squares(ada.person, perth)
    numbers = [
        name for name in Atlas([], squares_in(perth)).names_near(*HOUSE, 150) if name.kind is Claimant.HOUSE_NUMBER
    ]

    assert numbers[0].text in [name["text"] for name in ada.get(path)["names"]]
    assert bo.get(path) == {"names": []}


def test_reading_names_from_squares_loads_no_engine(perth, settings):
    script = f"""
import sys, pathlib, django
django.setup()
import roads.urls, roads.atlas, tests.squares
assert roads.atlas.Atlas([], tests.squares.squares_in(pathlib.Path({str(perth)!r}))).names_near(*{HOUSE}, 50)
print(*{{"valhalla", "osmium", "shapely", "numba"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=settings.BASE_DIR, text=True).split() == []


def test_a_takeouts_places_keep_their_addresses_and_get_categories(db, shared):
    ada, bo = Account("ada"), Account("bo")
    takeout = shared / "data/formats/google-takeout/hestialabs_google-takeout-france.zip"
    with then_jobs():
        ada.upload("takeout.zip", takeout.read_bytes())
    with then_jobs():
        bo.upload("archive.zip", ada.archive())

    for account in (ada, bo):
        cafes = {place["name"]: place["key"] for place in listed(account, "kind=food")}
        exported = b"".join(account.client.get("/api/v1/export/places.csv").streaming_content).decode("utf-8-sig")
        addresses = {row["name"]: row["address"] for row in csv.DictReader(io.StringIO(exported))}

        assert set(cafes) == {"Café Le PC", "Indiana Café - Saint-Cloud"}
        assert account.get(f"places/{cafes['Café Le PC']}/")["address"] == "12 Bd Victor, 75015 Paris, France"
        assert addresses["Café Le PC"] == "12 Bd Victor, 75015 Paris, France"
        assert [place["name"] for place in listed(account, "q=bd victor")] == ["Café Le PC"]

    day = ada.get(f"places/{listed(ada, 'q=bd victor')[0]['key']}/")
    with then_jobs():
        ada.delete(what="range", **{"from": day["first_date"], "to": day["last_date"]})

    assert listed(ada, "q=bd victor") == []
    with zipfile.ZipFile(io.BytesIO(ada.archive())) as archive:
        assert b"Bd Victor" not in archive.read("reports.jsonl")


def test_googles_kml_tells_a_category_and_an_address(db):
    ada = Account("ada")
    kml = """<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Placemark>
        <name>Lune Rouge</name><address>3 Rue Haute</address>
        <ExtendedData><Data name="Category"><value>Coffee shop</value></Data></ExtendedData>
        <Point><coordinates>2.35,48.85,0</coordinates></Point>
        <TimeSpan><begin>2026-03-01T10:00:00Z</begin><end>2026-03-01T11:00:00Z</end></TimeSpan>
    </Placemark></Document></kml>"""
    with then_jobs():
        ada.upload("history.kml", kml.encode())

    [place] = listed(ada, "kind=food&q=rue haute")

    assert place["name"] == "Lune Rouge"
