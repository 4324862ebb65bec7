"""Land and sea under a region's streets. OpenStreetMap has neither as areas: only coastlines, with land on their left.

The region is cut into cells, the coastline cuts those into faces, and the nearest coast says which face is sea.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

CELL_DEG = 0.01
GAP_CELLS = 10  # Mountains and bays up to twice this wide, between roads or coasts, are inside the region.
BLOCK_CELLS = 16  # Faces are joined only within a block, as every tile must clip each polygon that it touches.
LINES_AT_ONCE = 500
FARTHEST_COAST_DEG = 2 * GAP_CELLS * CELL_DEG

type Block = tuple[int, int]


class Ground:
    """Works a block at a time, so that a wide and empty land takes no more memory than a town."""

    def __init__(self) -> None:
        self._reached: dict[Block, NDArray[np.bool_]] = defaultdict(lambda: np.zeros((BLOCK_CELLS,) * 2, bool))
        self._coasts: list[shapely.Geometry] = []

    def add_roads(self, roads: NDArray) -> None:
        for first in range(0, len(roads), LINES_AT_ONCE):
            corners = shapely.get_coordinates(shapely.segmentize(roads[first:][:LINES_AT_ONCE], CELL_DEG / 2))
            for x, y in np.unique(np.floor(corners / CELL_DEG).astype(int), axis=0).tolist():
                self._reached[x // BLOCK_CELLS, y // BLOCK_CELLS][x % BLOCK_CELLS, y % BLOCK_CELLS] = True

    def add_coasts(self, coasts: NDArray) -> None:
        self._coasts.extend(coasts)
        self.add_roads(coasts)

    def areas(self) -> Iterator[tuple[str, shapely.Geometry]]:
        """Pieces of "land" and of "sea"."""
        coasts = shapely.STRtree(self._coasts)
        for block in sorted({near for reached in self._reached for row in _around(reached, 1) for near in row}):
            x, y = (np.argwhere(self._inside(block)) + np.multiply(block, BLOCK_CELLS)).T
            squares = shapely.box(x * CELL_DEG, y * CELL_DEG, (x + 1) * CELL_DEG, (y + 1) * CELL_DEG)
            faces = np.array(list(_faces(squares, coasts)), dtype=object)
            is_sea = _are_sea(shapely.point_on_surface(faces), coasts)
            for kind, chosen in (("land", faces[~is_sea]), ("sea", faces[is_sea])):
                if chosen.size:
                    yield kind, shapely.union_all(chosen)

    def _inside(self, block: Block) -> NDArray[np.bool_]:
        """A block's cells that a road or coast reaches, and those in the gaps between: grown, and shrunk again."""
        none = np.zeros((BLOCK_CELLS,) * 2, bool)
        cells = np.block([[self._reached.get(near, none) for near in row] for row in _around(block, 2)])
        for combine in (np.any, np.all):
            for axis in (0, 1):
                cells = combine(sliding_window_view(cells, 2 * GAP_CELLS + 1, axis), axis=-1)
        margin = (len(cells) - BLOCK_CELLS) // 2
        return cells[margin:-margin, margin:-margin]


def _around(block: Block, reach: int) -> list[list[Block]]:
    steps = range(-reach, reach + 1)
    return [[(block[0] + east, block[1] + north) for north in steps] for east in steps]


def _faces(squares: NDArray, coasts: shapely.STRtree) -> Iterator[shapely.Geometry]:
    for square in squares:
        near = coasts.geometries[coasts.query(square)]
        if not near.size:
            yield square
            continue
        # Clipped with a margin, so that each coast truly crosses the square's edge.
        pieces = shapely.clip_by_rect(near, *square.buffer(CELL_DEG / 10).bounds)
        edges = shapely.union_all([square.exterior, *pieces])
        faces, _, loose_ends, _ = shapely.polygonize_full(shapely.get_parts(edges))
        for face in shapely.get_parts(faces):
            # Where the extract's edge cuts the coast short, land and sea cannot be told apart: draw neither.
            if square.contains(face.point_on_surface()) and not face.relate_pattern(loose_ends, "T********"):
                yield face


def _are_sea(positions: NDArray, coasts: shapely.STRtree) -> NDArray[np.bool_]:
    nearest: dict[int, list[shapely.Geometry]] = defaultdict(list)
    for index, coast in coasts.query_nearest(positions, max_distance=FARTHEST_COAST_DEG).T.tolist():
        nearest[index].append(coasts.geometries[coast])
    return np.array(
        [i in nearest and _is_on_the_right(position, nearest[i]) for i, position in enumerate(positions)], dtype=bool
    )


def _is_on_the_right(position: shapely.Point, lines: list[shapely.Geometry]) -> bool:
    """The side of the nearest segment. Off a headland two are nearest and may disagree, so their sides are added."""
    paths = [(shapely.get_coordinates(line) - (position.x, position.y)) @ (1, 1j) for line in lines]
    starts = np.concatenate([path[:-1] for path in paths])
    steps = np.concatenate([np.diff(path) for path in paths])
    lengths = np.maximum(np.abs(steps), 1e-12)
    seen = -starts * steps.conj() / lengths  # From each segment's start: along it, and to its left.
    distances = np.abs(seen - np.clip(seen.real, 0, lengths))
    return bool(seen.imag[distances <= distances.min() + 1e-12].sum() < 0)
