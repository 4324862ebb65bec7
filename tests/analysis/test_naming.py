from dataclasses import replace
from types import SimpleNamespace
from uuid import uuid4

import pytest

from analysis.core.items import Position
from analysis.core.places.categories import category_told_by
from analysis.core.places.items import Reported
from analysis.naming import MapVersions, namer_for
from roads.mercator import Tile
from roads.names import Claimant, NearbyName

FAR_CAFE = NearbyName("Café", "food", 90, Claimant.VENUE)
NEAR_CAFE = NearbyName("Café", "food", 15, Claimant.VENUE)
STREET = NearbyName("High Street", "", 90, Claimant.STREET)
ADDRESS = NearbyName("7 Low Road", "", 9, Claimant.ADDRESS)
BOOKS = NearbyName("Lune rouge", "shop", 60, Claimant.VENUE)
GUESS = NearbyName("7 High Street", "", 2, Claimant.HOUSE_NUMBER)


def named(names, *reported):
    return namer_for(SimpleNamespace(names_near=lambda *_: names))(Position(0, 0), 20, Reported(*reported))


@pytest.mark.parametrize(
    ("names", "text", "near", "address"),
    [
        ([NEAR_CAFE, ADDRESS, STREET], "Café", "High Street", "7 Low Road"),
        ([FAR_CAFE, STREET], "", "High Street", ""),
        ([FAR_CAFE], "", "", ""),
        ([GUESS, NEAR_CAFE, STREET], "", "High Street", ""),
        ([GUESS, NEAR_CAFE, ADDRESS, STREET], "7 Low Road", "High Street", "7 Low Road"),
    ],
)
def test_a_venue_names_a_place_only_from_close_by_and_a_guessed_address_never(names, text, near, address):
    name = named(names)

    assert (name.text, name.near, name.address) == (text, near, address)


@pytest.mark.parametrize(
    ("names", "reported", "category"),
    [
        pytest.param([NEAR_CAFE, BOOKS], ["Lune Rouge - Bastille"], "shop", id="its namesake on the map"),
        pytest.param([NEAR_CAFE], ["Hotel Bristol"], "lodging", id="its name, not the café next door"),
        pytest.param([NEAR_CAFE], ["Acme Ltd"], "", id="nothing, rather than the café next door"),
        pytest.param([replace(NEAR_CAFE, distance_m=0)], ["Chez Paul"], "food", id="what the map has right there"),
        pytest.param([], ["Lune Rouge", "Coffee shop"], "food", id="the file's own word"),
    ],
)
def test_a_place_that_a_file_has_named_gets_its_category_from(names, reported, category):
    assert named(names, *reported).category == category


@pytest.mark.parametrize(
    ("name", "category"),
    [
        ("CAFÉ de la Gare", "food"),
        ("Park Hotel", "lodging"),
        ("Hôtel Restaurant du Lac", "lodging"),
        ("Hôtel de Ville", "services"),
        ("München Hauptbahnhof", "transport"),
        ("Station Road Pharmacy", "health"),
        ("Hyde Park", "outdoors"),
        ("12 Church Street", ""),
        ("4 Rue de la Gare", ""),
        ("Cambridge Science Park", ""),
        ("Barbara", ""),
        ("", ""),
    ],
)
def test_a_name_tells_a_category_only_if_it_is_plain(name, category):
    assert category_told_by(name) == category


def test_only_a_map_near_a_position_changes_its_version():
    perth, fiji = Position(-31.95, 115.86), Position(-16.8, -179.9)
    square = Tile.at(*perth, 11)

    def changed(regions, squares):
        return [at for at in (perth, fiji) if MapVersions(regions, squares).near(at) != MapVersions({}, {}).near(at)]

    assert changed({}, {square: uuid4()}) == [perth]
    assert changed({}, {square._replace(x=square.x + 2): uuid4()}) == []
    assert changed({uuid4(): [177, -19, 182, -16]}, {}) == [fiji]
