"""Simulated hours at the real venues of a map archive, to see how many get their names."""

import gzip
from collections.abc import Mapping
from itertools import compress, pairwise
from typing import Any

import mapbox_vector_tile
import numpy as np
import shapely
from shapely.geometry import shape

from analysis.core.geo import distance_m
from analysis.core.items import Mode
from base.times import HOUR_MS
from roads.mercator import Tile, unproject
from roads.squares.grid import LAST_ZOOM
from simulation.geography import TruePlace
from simulation.itinerary import Life, TrueTrip, TrueVisit
from simulation.routing import cross_country

ALONE_M = 50.0
BEGINS_MS = 1_772_442_000_000
DRIVING_MPS = 6.0
# Chosen apart from the product's own rules, and read with another decoder, so that a gap in those shows.
VENUE_KINDS = """
    restaurant cafe bar pub fast_food ice_cream bakery butcher supermarket convenience alcohol clothes shoes books
    furniture hardware doityourself bicycle car car_repair florist gift jewelry electronics department_store mall
    hairdresser beauty massage bank post_office pharmacy clinic doctors dentist hospital veterinary school university
    college kindergarten childcare library museum gallery theatre cinema casino nightclub community_centre arts_centre
    place_of_worship hotel motel hostel guest_house fitness_centre sports_centre stadium fuel police townhall station
"""


def lone_venues(tiles: Mapping[Tile, bytes]) -> list[TruePlace]:
    """Those with no other venue within 50 m, and not in another's building or grounds, as a mall's shops are."""
    venues, outlines, kinds = {}, [], set(VENUE_KINDS.split())
    for tile in (tile for tile in tiles if tile.zoom == LAST_ZOOM):
        layers = mapbox_vector_tile.decode(gzip.decompress(tiles[tile]), default_options={"y_coord_down": True})
        for layer in (layers[name] for name in ("pois", "buildings", "landuse") if name in layers):
            for feature in layer["features"]:
                tags, geometry = feature["properties"], feature["geometry"]
                if "Polygon" in geometry["type"]:
                    outlines.append((feature["id"], tile, layer["extent"], geometry))
                elif tags["kind"] in kinds and "name" in tags:
                    point = _in_degrees(tile, layer["extent"], geometry)
                    west, south, east, north = tile.bounds
                    if west <= point.x < east and south <= point.y < north:
                        venues[feature["id"]] = TruePlace(tags["name"], point.y, point.x)
    ids, (lat_deg, lon_deg) = np.array(list(venues)), np.transpose([venue[1:3] for venue in venues.values()])
    is_alone = np.array([(distance_m(*one[1:3], lat_deg, lon_deg) < ALONE_M).sum() == 1 for one in venues.values()])
    for id_, tile, extent, geometry in outlines:
        if id_ in venues:
            is_alone &= (ids == id_) | ~shapely.contains_xy(_in_degrees(tile, extent, geometry), lon_deg, lat_deg)
    return list(compress(venues.values(), is_alone))


def _in_degrees(tile: Tile, extent: int, geometry: dict[str, Any]) -> Any:
    corner = (tile.x, tile.y)
    return shapely.transform(shape(geometry), lambda xy: unproject((xy / extent + corner) / 2**tile.zoom))


def tour_of(venues: list[TruePlace]) -> Life:
    """One hour at each, in turn."""
    visits, trips = [TrueVisit(BEGINS_MS, BEGINS_MS + HOUR_MS, venues[0])], []
    for left, venue in pairwise(venues):
        route = cross_country(left[1:3], venue[1:3], DRIVING_MPS, winding=0.05)
        arrives_ms = visits[-1].end_ms + round(1000 * route.usual_s)
        trips.append(TrueTrip(visits[-1].end_ms, arrives_ms, Mode.DRIVE, left, venue, route))
        visits.append(TrueVisit(arrives_ms, arrives_ms + HOUR_MS, venue))
    return Life(visits, trips, homes=[], works=[])
