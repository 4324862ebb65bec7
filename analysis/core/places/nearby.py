"""Finds the points within a radius of a position, at a cost that does not depend on how many lie elsewhere."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

TOLERANCE = 1 + 1e-6  # "Within a radius" includes the radius, whatever rounding does to it.
CELLS_PER_AXIS = 2**21  # So a cell's number fits in 63 bits...
LEAST_CELL_M = 8.0  # ...and the earth fits in the grid.


class Grid(NamedTuple):
    """Points sorted by the cube that each lies in."""

    cells: NDArray[np.int64]
    rows: NDArray[np.intp]
    xyz_m: NDArray[np.float64]
    cell_m: float
    radius_m: float


def grid_of(xyz_m: NDArray, radius_m: float) -> Grid:
    cell_m = max(2.0 * radius_m, LEAST_CELL_M)
    x, y, z = np.floor(xyz_m / cell_m).astype(np.int64).T
    cells = (x * CELLS_PER_AXIS + y) * CELLS_PER_AXIS + z
    rows = np.argsort(cells, kind="stable")
    return Grid(cells[rows], rows, np.ascontiguousarray(xyz_m[rows], float), float(cell_m), float(radius_m * TOLERANCE))


@njit(cache=True)
def around(grid: Grid, position_m: NDArray, room: NDArray[np.intp]) -> NDArray[np.intp]:
    """The rows within the grid's radius, written into `room`, which must be able to hold them all."""
    (first_x, last_x), (first_y, last_y) = _cells_along(grid, position_m[0]), _cells_along(grid, position_m[1])
    first_z, last_z = _cells_along(grid, position_m[2])
    count = 0
    for x in range(first_x, last_x + 1):
        for y in range(first_y, last_y + 1):
            column = (x * CELLS_PER_AXIS + y) * CELLS_PER_AXIS
            index = np.searchsorted(grid.cells, column + first_z)
            while index < len(grid.cells) and grid.cells[index] <= column + last_z:
                if squared_m2(grid.xyz_m[index], position_m) <= grid.radius_m**2:
                    room[count] = grid.rows[index]
                    count += 1
                index += 1
    return room[:count]


@njit(cache=True)
def _cells_along(grid: Grid, at_m: float) -> tuple[int, int]:
    return int(np.floor((at_m - grid.radius_m) / grid.cell_m)), int(np.floor((at_m + grid.radius_m) / grid.cell_m))


@njit(cache=True)
def squared_m2(one_m: NDArray, other_m: NDArray) -> float:
    """The squared distance."""
    return (one_m[0] - other_m[0]) ** 2 + (one_m[1] - other_m[1]) ** 2 + (one_m[2] - other_m[2]) ** 2


def nearest_each(positions_m: NDArray, xyz_m: NDArray, within_m: float) -> tuple[NDArray[np.intp], NDArray]:
    """For each position the nearest point's row and its distance, which is infinite if none is within reach."""
    return _nearest_each(grid_of(xyz_m, within_m), xyz_m, positions_m)


@njit(cache=True)
def _nearest_each(grid: Grid, xyz_m: NDArray, positions_m: NDArray) -> tuple[NDArray[np.intp], NDArray]:
    rows, least_m2 = np.zeros(len(positions_m), np.intp), np.full(len(positions_m), np.inf)
    room = np.empty(len(xyz_m), np.intp)
    for index in range(len(positions_m)):
        for row in around(grid, positions_m[index], room):
            apart_m2 = squared_m2(xyz_m[row], positions_m[index])
            if apart_m2 < least_m2[index]:
                rows[index], least_m2[index] = row, apart_m2
    return rows, np.sqrt(least_m2)
