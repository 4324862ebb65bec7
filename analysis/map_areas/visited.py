"""The squares that a history lies in."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from analysis.core.items import Mode
from roads.mercator import Tile, project
from roads.squares.grid import SQUARE_ZOOM, WIDE_ZOOM, as_downloaded, squares_along

LOCAL_TRIP_M = 100_000  # A longer one gets only the rivers, main roads and towns along its way.
OFF_THE_MAP = (Mode.FLIGHT,)


def visited_squares(visits_deg: NDArray, local_tracks: Iterable[NDArray], long_paths: Iterable[NDArray]) -> set[Tile]:
    """Visits and paths are rows of longitude and latitude.

    Local trips count by their tracks, since a path depends on the squares that it was fitted to.
    """
    cells = np.unique(np.floor(project(visits_deg.reshape(-1, 2)) * 2**SQUARE_ZOOM).astype(int), axis=0)
    squares = {Tile(SQUARE_ZOOM, x % 2**SQUARE_ZOOM, y) for x, y in cells.tolist()}
    for track in local_tracks:
        squares |= squares_along(line_of(track), SQUARE_ZOOM)
    for path in long_paths:
        squares |= squares_along(path, WIDE_ZOOM)
    return as_downloaded(squares)


def line_of(track: NDArray) -> NDArray[np.float64]:
    return np.column_stack([np.unwrap(track["lon_deg"], period=360), track["lat_deg"]])
