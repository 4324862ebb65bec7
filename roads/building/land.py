"""Land and sea under a region's streets. OpenStreetMap has neither as areas: only coastlines, with land on their left.

The region is cut into cells, the coastline cuts those into faces, and the nearest coast says which face is sea.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

CELL_DEG = 0.01
GAP_CELLS = 10  # Mountains and bays up to twice this wide, between roads or coasts, are inside the region.
BLOCK_CELLS = 16  # Faces are joined only within a block, as every tile must clip each polygon that it touches.
FARTHEST_COAST_DEG = 2 * GAP_CELLS * CELL_DEG

type Cell = tuple[int, int]


class Ground:
    def __init__(self) -> None:
        self._road_cells: set[Cell] = set()
        self._coasts: list[shapely.Geometry] = []

    def add_roads(self, roads: NDArray) -> None:
        self._road_cells |= _cells_of(roads)

    def add_coasts(self, coasts: NDArray) -> None:
        self._coasts.extend(coasts)

    def areas(self) -> Iterator[tuple[str, shapely.Geometry]]:
        """Pieces of "land" and of "sea"."""
        coasts = shapely.STRtree(self._coasts)
        for block in _blocks(self._road_cells | _cells_of(coasts.geometries)):
            faces = np.array(list(_faces(_squares(block), coasts)), dtype=object)
            is_sea = _are_sea(shapely.point_on_surface(faces), coasts)
            for kind, chosen in (("land", faces[~is_sea]), ("sea", faces[is_sea])):
                if chosen.size:
                    yield kind, shapely.union_all(chosen)


def _cells_of(lines: NDArray) -> set[Cell]:
    corners = shapely.get_coordinates(shapely.segmentize(lines, CELL_DEG / 2))
    return {(x, y) for x, y in np.floor(corners / CELL_DEG).astype(int).tolist()}


def _squares(cells: list[Cell], size: float = CELL_DEG) -> NDArray:
    x, y = np.array(cells).reshape(-1, 2).T
    return shapely.box(x * size, y * size, (x + 1) * size, (y + 1) * size)


def _blocks(cells: set[Cell]) -> Iterator[list[Cell]]:
    """The cells and those in the gaps between them, a block at a time."""
    outline = shapely.union_all(_squares(list(cells), size=1))
    outline = outline.buffer(GAP_CELLS, join_style="mitre").buffer(-GAP_CELLS, join_style="mitre")
    blocks: dict[Cell, list[Cell]] = defaultdict(list)
    for part in shapely.get_parts(outline):
        west, south, east, north = map(round, part.bounds)
        xs, ys = np.mgrid[west:east, south:north]
        inside = shapely.contains_xy(part, xs + 0.5, ys + 0.5)
        for x, y in zip(xs[inside].tolist(), ys[inside].tolist(), strict=True):
            blocks[x // BLOCK_CELLS, y // BLOCK_CELLS].append((x, y))
    return iter(blocks.values())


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
