"""What a position could be called, from the indexes of the regions and from the squares, by one scorer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roads import shapes
from roads.layout import select


class Claimant(IntEnum):
    """How something on the map competes for a position's name. The numbers are stored in the index."""

    STATION = 1
    LANDMARK = 2  # A school, hospital or mall: one is there, whatever small thing is nearer.
    VENUE = 3
    PREMISES = 4  # An office, a workshop or a named building.
    ADDRESS = 5
    PARK = 6
    MINOR = 7  # A bus stop or a car park.
    STREET = 8
    HOUSE_NUMBER = 9  # From a square, which leaves its street to be guessed.


class Feature(NamedTuple):
    text: str
    category: str
    kind: Claimant
    area_m2: float  # Zero for points and lines.
    is_building: bool
    shape: NDArray  # See `roads.shapes`.


@dataclass(frozen=True, slots=True)
class NearbyName:
    text: str
    category: str  # Empty for addresses, streets and plain buildings.
    distance_m: float
    kind: Claimant


# Each kind's claim to a position right on it, and the distance in metres at which that claim has halved.
# So a café 15 m off beats the nearest house number, and one 40 m off loses even to the street.
CLAIMS = {
    Claimant.STATION: (2.6, 50.0),
    Claimant.LANDMARK: (2.5, 30.0),
    Claimant.VENUE: (2.0, 20.0),
    Claimant.PREMISES: (1.2, 15.0),
    Claimant.ADDRESS: (1.0, 25.0),
    Claimant.HOUSE_NUMBER: (0.95, 25.0),
    Claimant.PARK: (0.9, 30.0),
    Claimant.MINOR: (0.45, 15.0),
    Claimant.STREET: (0.3, 60.0),
}
OUTSIDE_OUTLINE = 0.5  # An outline says exactly where something ends, so its neighbours are not part of it.
OUTLINE_HALVING_M = 15.0
OTHER_BUILDING = 0.4  # For what lies outside the building that the position is in.
VAST_PARK_M2 = 4e6  # A larger one has villages in it, and says less than their streets.
VAST_PARK_CLAIM = 0.2

NEARBY = """
    SELECT text, category, kind, area_m2, is_building, shape FROM boxes JOIN features USING (id)
    WHERE east >= ? AND west <= ? AND north >= ? AND south <= ?
"""
ANY_ROAD = "SELECT 1 FROM roads WHERE east >= ? AND west <= ? AND north >= ? AND south <= ? LIMIT 1"


class _Candidate(NamedTuple):
    feature: Feature
    distance_m: float
    shape_m: NDArray


def names_near(
    indexes: Iterable[Path], lat: float, lon: float, radius_m: float, in_squares: Iterable[Feature] = ()
) -> list[NearbyName]:
    """The names within the radius, best first, each once."""
    features = [*(feature for index in indexes for feature in _indexed(index, lat, lon, radius_m)), *in_squares]
    measured = shapes.measured(lat, lon, [feature.shape for feature in features])
    candidates = [
        _Candidate(feature, distance_m, shape_m)
        for feature, shape_m, to_edge_m, is_inside in zip(features, *measured, strict=True)
        if (distance_m := 0.0 if feature.area_m2 and is_inside else round(to_edge_m, 1)) <= radius_m
    ]
    buildings = [each.shape_m for each in candidates if each.feature.is_building and each.distance_m == 0]
    candidates.sort(key=lambda each: (-_claim(each, buildings), each.feature.area_m2, each.feature.text))
    best: dict[str, NearbyName] = {}
    for (text, category, kind, *_), distance_m, _ in candidates:
        best.setdefault(text.casefold(), NearbyName(text, category, distance_m, kind))
    return list(best.values())


def has_road_near(index: Path, lat: float, lon: float, radius_m: float) -> bool:
    return any(select(index, ANY_ROAD, *box) for box in _boxes(lat, lon, radius_m))


def _boxes(lat: float, lon: float, radius_m: float) -> Iterator[tuple[float, float, float, float]]:
    """West, east, south and north around a position: twice where that reaches over the date line."""
    lat, lon = float(lat), float(lon)
    lon_deg, lat_deg = (float(radius_m) / metres for metres in shapes.metres_per_degree(lat))
    for middle in (lon, lon - 360, lon + 360):
        if abs(middle) - lon_deg <= 180:
            yield middle - lon_deg, middle + lon_deg, lat - lat_deg, lat + lat_deg


def _indexed(index: Path, lat: float, lon: float, radius_m: float) -> Iterator[Feature]:
    for box in _boxes(lat, lon, radius_m):
        for text, category, kind, area_m2, is_building, packed in select(index, NEARBY, *box):
            shape = np.frombuffer(packed, shapes.STORED_AS).reshape(-1, 2)
            yield Feature(text, category, Claimant(kind), area_m2, is_building, shape)


def _claim(candidate: _Candidate, buildings: list[NDArray]) -> float:
    """How well a name fits a position that lies within these buildings' outlines."""
    feature, distance_m, shape_m = candidate
    claim, halving_m = CLAIMS[feature.kind]
    if feature.kind is Claimant.PARK and feature.area_m2 > VAST_PARK_M2:
        claim = VAST_PARK_CLAIM
    if distance_m == 0:
        return claim
    if feature.area_m2:
        claim, halving_m = claim * OUTSIDE_OUTLINE, OUTLINE_HALVING_M
    if buildings and not any(shapes.surrounds_origin(outline - shape_m[0]) for outline in buildings):
        claim *= OTHER_BUILDING
    return claim / (1 + (distance_m / halving_m) ** 3)
