"""Simulated hours at the real venues of a map archive, to see how many get their names."""

import gzip
from collections.abc import Mapping
from itertools import pairwise

import mapbox_vector_tile
import numpy as np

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
    """Those with no other venue within 50 m."""
    venues, kinds = {}, set(VENUE_KINDS.split())
    for tile in (tile for tile in tiles if tile.zoom == LAST_ZOOM):
        pois = mapbox_vector_tile.decode(gzip.decompress(tiles[tile]), default_options={"y_coord_down": True}).get("pois")
        for poi in pois["features"] if pois else ():
            at, tags = np.divide(poi["geometry"]["coordinates"], pois["extent"]), poi["properties"]
            if tags["kind"] in kinds and "name" in tags and at.min() >= 0 and at.max() < 1:
                [[lon, lat]] = unproject(np.add([at], (tile.x, tile.y)) / 2**tile.zoom).tolist()
                venues[poi["id"]] = TruePlace(tags["name"], lat, lon)
    lat_deg, lon_deg = np.transpose([venue[1:3] for venue in venues.values()])
    return [one for one in venues.values() if (distance_m(*one[1:3], lat_deg, lon_deg) < ALONE_M).sum() == 1]


def tour_of(venues: list[TruePlace]) -> Life:
    """One hour at each, in turn."""
    visits, trips = [TrueVisit(BEGINS_MS, BEGINS_MS + HOUR_MS, venues[0])], []
    for left, venue in pairwise(venues):
        route = cross_country(left[1:3], venue[1:3], DRIVING_MPS, winding=0.05)
        arrives_ms = visits[-1].end_ms + round(1000 * route.usual_s)
        trips.append(TrueTrip(visits[-1].end_ms, arrives_ms, Mode.DRIVE, left, venue, route))
        visits.append(TrueVisit(arrives_ms, arrives_ms + HOUR_MS, venue))
    return Life(visits, trips, homes=[], works=[])
