"""Joins each tile's roads to its neighbours'."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from roads.network.junctions import EDGES, TOUCH
from roads.network.lines import SIDE

# Two tiles disagree on where a road crosses their edge, the more the flatter it does. In units:
SEAM = 48.0
FLAT_SEAM = 600.0
APART = 2.0**28  # Further than any place along an edge.


def sewn(inside: NDArray, corners: NDArray, kinds: NDArray) -> NDArray[np.int32]:
    """The node that stands for each, given its position in its tile, that tile's corner, and a kind of road there."""
    merged = np.arange(len(inside), dtype=np.int32)
    ones, others = np.concatenate(list(_pairs(inside, corners, kinds)), axis=1)
    while (merged[ones] != merged[others]).any():
        np.minimum.at(merged, ones, merged[others])
        np.minimum.at(merged, others, merged[ones])
    return merged


def _pairs(inside: NDArray, corners: NDArray, kinds: NDArray) -> Iterator[NDArray]:
    """A road goes on in the nearest of its kind. A junction on the very edge may be drawn in halves, of any kinds."""
    for across, along in ((np.real, np.imag), (np.imag, np.real)):
        off_edges = [np.abs(across(inside) - edge) for edge in EDGES]
        near = [np.flatnonzero(off_edge <= TOUCH / 2) for off_edge in off_edges]
        cut = [rows[off_edge[rows] == 0] for rows, off_edge in zip(near, off_edges, strict=True)]
        is_loose = np.ones(len(inside), bool)
        for sides, by_kind, within in ((near, 0, TOUCH), (cut, 1, SEAM), (cut, 1, FLAT_SEAM)):
            if within == FLAT_SEAM:
                sides = [rows[is_loose[rows]] for rows in sides]
            spots = [inside[rows] + corners[rows] for rows in sides]
            # One number for the edge, the kind and the place along it, so that only the like are near.
            keys = [
                (np.round(across(at) / SIDE) * 256 + by_kind * kinds[rows]) * APART + along(at)
                for rows, at in zip(sides, spots, strict=True)
            ]
            for own, other in ((0, 1), (1, 0)):
                wanted, nearest = _nearest(keys[own], keys[other], within)
                is_loose[sides[own][wanted]] = False
                yield np.array([sides[own][wanted], sides[other][nearest]])


def _nearest(wanted: NDArray, offered: NDArray, within: float) -> tuple[NDArray, NDArray]:
    """The rows that have an offer near enough, and the row of that."""
    offered = np.r_[offered, np.inf]
    order = np.argsort(offered)
    around = order[(np.searchsorted(offered[order], wanted)[:, None] + (-1, 0)).clip(0)]
    nearest = around[np.arange(len(wanted)), np.abs(offered[around] - wanted[:, None]).argmin(axis=1)]
    rows = np.flatnonzero(np.abs(offered[nearest] - wanted) <= within)
    return rows, nearest[rows]
