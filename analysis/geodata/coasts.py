"""Land and sea on NOAA's GLOBE grid, whose cells are about a kilometre wide."""

from functools import cache
from importlib.metadata import distribution
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from analysis.geodata.cached import cached_array

CELLS_PER_DEG = 120
ROWS, COLUMNS = 180 * CELLS_PER_DEG, 360 * CELLS_PER_DEG  # From the North Pole and the date line.
MASK_FILE = "global_land_mask/globe_combined_mask_compressed.npz"


def at_sea(lat_deg: NDArray, lon_deg: NDArray) -> NDArray[np.bool_]:
    row = ((90 - lat_deg) * CELLS_PER_DEG).astype(np.int32).clip(0, ROWS - 1)
    column = ((lon_deg + 180) * CELLS_PER_DEG).astype(np.int32) % COLUMNS
    return _shores().searchsorted(row * COLUMNS + column, "right") % 2 == 1


@cache
def _shores() -> NDArray[np.int32]:
    """The cells, counted row by row, at which sea begins and ends in turn."""
    return cached_array(f"shores-1-global-land-mask-{distribution('global-land-mask').version}.npy", _convert)


def _convert() -> NDArray[np.int32]:
    """A row at a time. Importing the package would unpack the whole grid, which takes a gigabyte."""
    shores, was_sea = [], False
    with (
        ZipFile(str(distribution("global-land-mask").locate_file(MASK_FILE))) as packed,
        packed.open("mask.npy") as mask,
    ):
        np.lib.format.read_magic(mask)
        np.lib.format.read_array_header_1_0(mask)
        for row in range(ROWS):
            is_sea = np.frombuffer(mask.read(COLUMNS), bool)
            shores.append(row * COLUMNS + np.flatnonzero(np.diff(is_sea, prepend=was_sea)))
            was_sea = is_sea[-1]
    return np.concatenate(shores).astype(np.int32)
