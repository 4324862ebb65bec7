"""The three sizes of square. Each is named by the tile that it fills, and holds that tile's parts for some zooms."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from roads.mercator import Tile, project

WORLD = Tile(0, 0, 0)
WIDE_ZOOM = 7  # Some 200 km, for the rivers, main roads and towns between the squares proper.
SQUARE_ZOOM = 11  # 20 km at the equator, and 10 km at 60 degrees.
LAST_ZOOM = 15
ZOOMS = {0: range(WIDE_ZOOM), WIDE_ZOOM: range(WIDE_ZOOM, SQUARE_ZOOM), SQUARE_ZOOM: range(SQUARE_ZOOM, LAST_ZOOM + 1)}
# Nearer the poles a square would say too much, so its neighbours come along: from these latitudes on, four times more.
NARROW_FROM_DEG = (59.0, 75.0)
STEPS_A_SQUARE = 8  # Along a line.


class Squares(NamedTuple):
    """What one person holds."""

    copies: Mapping[Tile, UUID]  # Each square of SQUARE_ZOOM, with an id that changes when its tiles do.
    gzipped_tile: Callable[[Tile], bytes | None]  # At any zoom.


NO_SQUARES = Squares({}, lambda tile: None)


def square_of(tile: Tile) -> Tile:
    """The square that holds a tile."""
    return tile.within(max(zoom for zoom in ZOOMS if zoom <= tile.zoom))


def squares_along(lon_lat_deg: NDArray, zoom: int) -> set[Tile]:
    """Those that a line crosses, or that a single position is in. A longitude may run on past the date line."""
    corners = project(lon_lat_deg) * 2**zoom
    cells = np.floor(corners).astype(int)
    if (cells != cells[0]).any():  # Every stored trip comes here, and most stay in one square.
        along = np.append(0, np.hypot(*np.diff(corners, axis=0).T).cumsum())
        steps = np.append(along, np.arange(0, along[-1], 1 / STEPS_A_SQUARE))
        x, y = (np.floor(np.interp(steps, along, column)).astype(int) for column in corners.T)
    else:
        x, y = cells[:1].T
    return {Tile(zoom, *cell) for cell in set(zip((x % 2**zoom).tolist(), y.tolist(), strict=True))}


def as_downloaded(squares: Iterable[Tile]) -> set[Tile]:
    """These, with all that must be asked for along with them. No more than that: a neighbour would mark an edge."""
    wanted = set()
    for square in squares:
        wanted.add(square.within(WIDE_ZOOM))
        if square.zoom == SQUARE_ZOOM:
            _, south, _, north = square.within(SQUARE_ZOOM - len(NARROW_FROM_DEG)).bounds
            steps_out = sum(max(-south, north) > lat_deg for lat_deg in NARROW_FROM_DEG)
            wanted.update(square.within(SQUARE_ZOOM - steps_out).parts(SQUARE_ZOOM))
    return wanted
