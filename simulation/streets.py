"""The street network: which sides of the grid's blocks are roads, of what class, shape and name."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from simulation.landscape import EDGE_BLOCKS, RAILWAY_ROW, RING_BLOCKS, Landscape
from simulation.names import MAIN_STREETS, SIDE_STREETS, draw_names

VERTICES = 7  # Along each link, both junctions included.
SIDE_STREET_BLOCKS = 6  # How far a side street keeps its name.


class Highway(IntEnum):
    TRUNK = 0
    PRIMARY = 1
    SECONDARY = 2
    TERTIARY = 3
    RESIDENTIAL = 4


SPEED_LIMIT_KMH = np.array([90, 60, 50, 50, 40])


@dataclass(frozen=True)
class Streets:
    """One row for each link between two junctions. All are connected, and open both ways."""

    ends: NDArray[np.int64]  # (n, 2) junction numbers
    blocks: NDArray[np.float64]  # (n, VERTICES, 2) on the grid
    shape_m: NDArray[np.float64]  # (n, VERTICES, 2) east and north
    highway: NDArray[np.int64]
    is_bridge: NDArray[np.bool_]
    street: NDArray[np.int64]  # Index into names.
    names: list[str]


def lay_streets(land: Landscape, rng: np.random.Generator) -> Streets:
    corners, is_column = _block_sides()
    line = np.where(is_column, corners[:, 0, 0], corners[:, 0, 1])
    along = np.where(is_column, corners[:, 0, 1], corners[:, 0, 0]) + 0.5
    highway = _classify(line, along, is_column)
    ends = (corners + EDGE_BLOCKS) @ np.array([2 * EDGE_BLOCKS + 1, 1])
    blocks = _shapes(corners, ends, highway, rng)
    kept = _is_built(land, blocks, highway, is_column, rng)
    kept[kept] = _is_connected(ends[kept], start=ends[highway == Highway.PRIMARY][0, 0])
    street, names = _name(highway[kept], is_column[kept], line[kept], along[kept], rng)
    blocks = blocks[kept]
    is_bridge = land.is_by_river(blocks, 0.25).any(axis=1)
    return Streets(ends[kept], blocks, land.metres(blocks), highway[kept], is_bridge, street, names)


def _block_sides() -> tuple[NDArray, NDArray]:
    line, along = np.mgrid[-EDGE_BLOCKS : EDGE_BLOCKS + 1, -EDGE_BLOCKS:EDGE_BLOCKS].reshape(2, -1)
    columns = np.stack([np.stack([line, along], axis=-1), np.stack([line, along + 1], axis=-1)], axis=1)
    return np.concatenate([columns, columns[..., ::-1]]), np.repeat([True, False], len(columns))


def _classify(line: NDArray, along: NDArray, is_column: NDArray) -> NDArray:
    inside_ring = np.abs(along) < RING_BLOCKS
    rules = [
        (np.abs(line) == RING_BLOCKS) & inside_ring,
        line == 0,
        (np.abs(line) == 9) & inside_ring,
        (np.isin(line, (-14, -4, 14)) | (is_column & (line == 5))) & inside_ring,
    ]
    return np.select(rules, list(Highway)[:-1], Highway.RESIDENTIAL)


def _shapes(corners: NDArray, ends: NDArray, highway: NDArray, rng: np.random.Generator) -> NDArray:
    """Nudge the junctions and bow the links of side streets; main roads stay smooth."""
    nudges = rng.uniform(-0.17, 0.17, (ends.max() + 1, 2))
    nudges[ends[highway < Highway.RESIDENTIAL]] = 0
    start, end = np.moveaxis(corners + nudges[ends], 1, 0)[:, :, None]
    share = np.linspace(0, 1, VERTICES)[:, None]
    bow = (rng.normal(0, 0.045, len(ends)) * (highway == Highway.RESIDENTIAL))[:, None, None]
    return start + (end - start) * share + (end - start)[..., ::-1] * bow * np.sin(np.pi * share)


def _is_built(
    land: Landscape, blocks: NDArray, highway: NDArray, is_column: NDArray, rng: np.random.Generator
) -> NDArray[np.bool_]:
    middle = blocks[:, VERTICES // 2]
    is_dry = ~land.is_open(blocks).any(axis=1)
    is_barred = land.is_by_river(blocks, 0.5).any(axis=1) | (is_column & (np.abs(middle[:, 1] - RAILWAY_ROW) < 0.4))
    is_chosen = rng.random(len(blocks)) > 0.1 + 0.012 * np.minimum(np.linalg.norm(middle, axis=1), 16)
    is_side_street = land.is_built_up(middle) & ~is_barred & is_chosen
    return (highway <= Highway.SECONDARY) | (is_dry & ((highway == Highway.TERTIARY) | is_side_street))


def _is_connected(ends: NDArray, start: int) -> NDArray[np.bool_]:
    is_reached = np.arange(ends.max() + 1) == start
    while (is_frontier := is_reached[ends].sum(axis=1) == 1).any():
        is_reached[ends[is_frontier]] = True
    return is_reached[ends[:, 0]]


def _name(
    highway: NDArray, is_column: NDArray, line: NDArray, along: NDArray, rng: np.random.Generator
) -> tuple[NDArray, list[str]]:
    stretch = np.where(highway == Highway.RESIDENTIAL, (along + 2 * line) // SIDE_STREET_BLOCKS, along > 0)
    keys = np.stack([highway, is_column, line, stretch], axis=-1) * (highway != Highway.TRUNK)[:, None]
    distinct, street = np.unique(keys, axis=0, return_inverse=True)
    side_count = int((distinct[:, 0] == Highway.RESIDENTIAL).sum())
    main_names = draw_names(rng, MAIN_STREETS, len(distinct) - side_count - 1)
    return street, ["Ring Road", *main_names, *draw_names(rng, SIDE_STREETS, side_count)]
