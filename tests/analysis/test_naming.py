from types import SimpleNamespace
from uuid import uuid4

import pytest

from analysis.core.items import Position
from analysis.naming import MapVersions, namer_for
from roads.mercator import Tile
from roads.names import Claimant, NearbyName

FAR_CAFE = NearbyName("Café", "food", 90, Claimant.VENUE)
NEAR_CAFE = NearbyName("Café", "food", 15, Claimant.VENUE)
STREET = NearbyName("High Street", "", 90, Claimant.STREET)
ADDRESS = NearbyName("7 Low Road", "", 9, Claimant.ADDRESS)
GUESS = NearbyName("7 High Street", "", 2, Claimant.HOUSE_NUMBER)


def named(names, reported_name=""):
    return namer_for(SimpleNamespace(names_near=lambda *_: names))(Position(0, 0), 20, reported_name)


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


def test_only_a_map_near_a_position_changes_its_version():
    perth, fiji = Position(-31.95, 115.86), Position(-16.8, -179.9)
    square = Tile.at(*perth, 11)

    def changed(regions, squares):
        return [at for at in (perth, fiji) if MapVersions(regions, squares).near(at) != MapVersions({}, {}).near(at)]

    assert changed({}, {square: uuid4()}) == [perth]
    assert changed({}, {square._replace(x=square.x + 2): uuid4()}) == []
    assert changed({uuid4(): [177, -19, 182, -16]}, {}) == [fiji]
