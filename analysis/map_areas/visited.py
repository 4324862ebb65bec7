"""The squares that a history lies in."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from analysis.core.items import Mode
from roads.mercator import Tile, project
from roads.squares.grid import SQUARE_ZOOM, WIDE_ZOOM, as_downloaded, squares_along

LOCAL_TRIP_M = 100_000  # A longer one gets only the rivers, main roads and towns along its way.


def visited_squares(visits_deg: NDArray, crossed: Iterable[Tile]) -> set[Tile]:
    """Visits are rows of longitude and latitude."""
    cells = np.unique(np.floor(project(visits_deg.reshape(-1, 2)) * 2**SQUARE_ZOOM).astype(int), axis=0)
    return as_downloaded({*crossed, *(Tile(SQUARE_ZOOM, x % 2**SQUARE_ZOOM, y) for x, y in cells.tolist())})


def squares_crossed(mode: Mode, distance_m: float, unfitted_path: NDArray) -> set[Tile]:
    """A fitted path will not do: it depends on the squares, which could then come and go for ever."""
    if mode == Mode.FLIGHT:
        return set()
    return squares_along(unfitted_path, SQUARE_ZOOM if distance_m <= LOCAL_TRIP_M else WIDE_ZOOM)


def line_of(track: NDArray) -> NDArray[np.float64]:
    return np.column_stack([np.unwrap(track["lon_deg"], period=360), track["lat_deg"]])
