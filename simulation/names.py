"""Made-up names for streets, neighbourhoods and venues."""

from itertools import product
from typing import NamedTuple

import numpy as np

STEMS = """Abbey Acorn Alder Amber Anchor Apple Ash Aspen Badger Barley Beacon Beech Bell Birch Bramble Briar Castle
Cedar Chapel Cherry Chestnut Clover Cooper Copper Crown Elder Elm Falcon Fern Finch Forge Fountain Fox Garden Granary
Harvest Hawthorn Hazel Heather Heron Holly Ivy Juniper Kestrel Kiln Lantern Larch Lark Laurel Linden Magpie Maple Mason
Meadow Mill Mulberry Oak Orchard Otter Plover Poplar Poppy Priory Quarry Quince Robin Rose Rowan Saffron Sorrel Sparrow
Spring Swallow Tanner Thistle Vine Walnut Weaver Willow Wren"""
SIDE_STREETS = ("{} Street", "{} Lane", "{} Close", "{} Row", "{} Way", "{} Terrace", "{} Grove", "{} Crescent")
MAIN_STREETS = ("{} Road", "{} Avenue")
NEIGHBOURHOODS = ("{}field", "{} Hill", "{} Green", "{}gate", "{} End")


class VenueKind(NamedTuple):
    tags: dict[str, str]  # As OpenStreetMap has them.
    in_town: int  # How many there are.
    minutes: tuple[int, int]  # The shortest and longest usual visit.
    patterns: tuple[str, ...]


VENUE_KINDS = {
    "cafe": VenueKind({"amenity": "cafe"}, 16, (25, 70), ("Café {}", "{} Coffee House", "{} Tea Room")),
    "restaurant": VenueKind({"amenity": "restaurant"}, 14, (60, 120), ("{} Kitchen", "{} Bistro", "The {} Table")),
    "pub": VenueKind({"amenity": "pub"}, 8, (60, 140), ("The {} Inn", "The {} Arms")),
    "supermarket": VenueKind({"shop": "supermarket"}, 8, (18, 45), ("{} Market", "{} Grocers")),
    "bakery": VenueKind({"shop": "bakery"}, 6, (14, 25), ("{} Bakery",)),
    "bookshop": VenueKind({"shop": "books"}, 4, (20, 50), ("{} Books",)),
    "gym": VenueKind({"leisure": "fitness_centre"}, 4, (55, 90), ("{} Fitness", "{} Gym")),
    "cinema": VenueKind({"amenity": "cinema"}, 2, (110, 150), ("{} Picture House",)),
    "library": VenueKind({"amenity": "library"}, 2, (35, 100), ("{} Library",)),
    "museum": VenueKind({"tourism": "museum"}, 2, (60, 130), ("{} Museum",)),
    "school": VenueKind({"amenity": "school"}, 6, (35, 70), ("{} School", "{} Academy")),
    "hospital": VenueKind({"amenity": "hospital"}, 1, (40, 100), ("{} Hospital",)),
    "office": VenueKind({"office": "company"}, 10, (40, 90), ("{} Engineering", "{} Software", "{} & Partners")),
    "station": VenueKind({"railway": "station"}, 1, (15, 30), ("{} Street Station",)),
}


def draw_names(rng: np.random.Generator, patterns: tuple[str, ...], count: int) -> list[str]:
    """Names that repeat only once every combination is used."""
    names = [pattern.format(stem) for pattern, stem in product(patterns, STEMS.split())]
    return [names[index] for index in np.resize(rng.permutation(len(names)), count)]
