"""How many hour-long visits to a venue that stands alone get its name, from a phone's points on."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import batched
from random import Random
from statistics import mean
from uuid import uuid4

from numpy.typing import NDArray

from analysis.cli.files import History
from analysis.cli.pipeline import analyse
from base.pieces import Pieces
from roads.atlas import Atlas
from roads.mercator import Tile
from roads.squares.grid import SQUARE_ZOOM, Squares
from simulation.geography import TruePlace
from simulation.phones import Phone, record
from simulation.venue_visits import tour_of

VENUES_A_LIFE = 12


class _WithoutRoads(Atlas):
    """Fitting the trips would take most of the time, and changes no name."""

    def square_network(self, lon_lat_deg: NDArray) -> Pieces[None]:
        yield


def share_named(tiles: Mapping[Tile, bytes], venues: list[TruePlace], phone: Phone, seed: int) -> float:
    return mean(true == given for true, given in _names_given(tiles, venues, phone, seed))


def _names_given(
    tiles: Mapping[Tile, bytes], venues: list[TruePlace], phone: Phone, seed: int
) -> Iterator[tuple[str, str]]:
    """Each venue's true name, and that of the place where the middle of its one visit was put, if any."""
    atlas = _WithoutRoads([], Squares({tile: uuid4() for tile in tiles if tile.zoom == SQUARE_ZOOM}, tiles.get))
    for number, some in enumerate(batched(Random(seed).sample(venues, len(venues)), VENUES_A_LIFE, strict=False)):
        life = tour_of(list(some))
        points = record(life, phone, seed * 1000 + number).points
        found = analyse(History(points, {}, [], [], [], Counter(), []), atlas)
        named = [(found.timeline.visits[row], place) for place in found.places.places for row in place.visits]
        for start_ms, end_ms, venue in life.visits:
            there = (place for visit, place in named if visit.start_ms <= (start_ms + end_ms) / 2 < visit.end_ms)
            yield venue.name, next((place.on_map.text for place in there), "")
