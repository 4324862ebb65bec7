"""Where positions crowd together, found on a grid of cubes."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

# Far-off cubes may share a key. That only makes a search consider more than it needs to.
KEY_OF_STEP = np.array([1, 2**21, 2**42])
AROUND = np.array(list(product((-1, 0, 1), repeat=3))) @ KEY_OF_STEP
MOST_CUBES_TRIED = 200


def cube_keys(xyz_m: NDArray, side_m: float) -> NDArray[np.int64]:
    return np.floor(xyz_m.astype(float) / side_m).astype(np.int64) @ KEY_OF_STEP


def may_be_near(xyz_m: NDArray, others_m: NDArray, within_m: float) -> NDArray[np.bool_]:
    """False only for positions that have none of the others within that distance."""
    return np.isin(cube_keys(xyz_m, within_m), np.unique(cube_keys(others_m, within_m))[:, None] + AROUND)


def is_within(xyz_m: NDArray, centre_m: NDArray, radius_m: float) -> NDArray[np.bool_]:
    offsets_m = xyz_m - centre_m
    return np.einsum("ij,ij->i", offsets_m, offsets_m) <= radius_m**2


def crowds(xyz_m: NDArray, radius_m: float, apart_m: float, at_least: float) -> Iterator[NDArray[np.float64]]:
    """The centres of the balls that hold at least so many positions, roughly the fullest first."""
    keys = cube_keys(xyz_m, radius_m)
    cubes, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    centres_m: list[NDArray] = []

    def is_clear(point_m: NDArray) -> bool:
        return all(np.linalg.norm(point_m - centre_m) > apart_m for centre_m in centres_m)

    for cube in np.argsort(-counts, kind="stable")[:MOST_CUBES_TRIED]:
        if counts[cube] < at_least / 4:  # A crowd on a corner is split among four cubes or so.
            return
        if is_clear(xyz_m[firsts[cube]]):
            centre_m = xyz_m[keys == cubes[cube]].mean(axis=0, dtype=float)
            if (is_inside := is_within(xyz_m, centre_m, radius_m)).any():
                centre_m = xyz_m[is_inside].mean(axis=0, dtype=float)
            if is_clear(centre_m) and is_within(xyz_m, centre_m, radius_m).sum() >= at_least:
                centres_m.append(centre_m)
                yield centre_m
