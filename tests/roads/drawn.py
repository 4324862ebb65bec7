"""Squares whose tiles are drawn here, cut and simplified as the real ones are."""

import gzip
from uuid import uuid4

import mapbox_vector_tile
import numpy as np
import shapely

from roads.mercator import Tile, project
from roads.squares.grid import LAST_ZOOM, SQUARE_ZOOM, Squares
from tests.roads.town import at

CORNER = Tile(SQUARE_ZOOM, 1080, 695).bounds[3::-3]  # Where four squares meet.


def road(*spots_m, kind="residential", **properties):
    return spots_m, {"kind_detail": kind, **properties}


def squares_with(*roads, origin=CORNER):
    side = 2**LAST_ZOOM
    lines = [(project(np.array([at(*spot, origin)[::-1] for spot in spots])) * side, tags) for spots, tags in roads]

    def tile_at(tile):
        features = []
        for line, properties in lines:
            inside = line - (tile.x, tile.y)
            inside[:, 0] += tile.wrap(inside[:1, 0])
            cut = shapely.clip_by_rect(shapely.LineString(inside * 4096).simplify(1.6), -64, -64, 4160, 4160)
            features += [] if cut.is_empty else [{"geometry": cut, "properties": properties}]
        layer = {"name": "roads", "features": features}
        return gzip.compress(mapbox_vector_tile.encode(layer, default_options={"y_coord_down": True}))

    near = {Tile.at(*at(east, north, origin), SQUARE_ZOOM) for east in (-3000, 3000) for north in (-3000, 3000)}
    return Squares({square: uuid4() for square in near}, tile_at)
