"""The simulator's own router, so that true routes owe nothing to the router they are used to judge."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import distance_m, path_length_m, to_degrees, to_xyz_m
from analysis.core.items import Mode
from simulation.streets import SPEED_LIMIT_KMH, VERTICES, Highway, Streets

SPEED_MPS = {
    Mode.WALK: np.full(len(Highway), 1.35),
    Mode.CYCLE: np.full(len(Highway), 4.6),
    Mode.DRIVE: SPEED_LIMIT_KMH / 3.6 * 0.95,
}
RING_DISLIKE = 3.0  # On foot or by bicycle.

type Door = tuple[int, int]  # A link, and a vertex on it.
type Line = tuple[NDArray[np.float64], NDArray[np.float64]]  # (n, 2) latitudes and longitudes; n - 1 speeds in m/s.


@dataclass(frozen=True, eq=False)
class Route:
    """A way from one place to another. Its line is drawn only on demand, which keeps itineraries cheap."""

    usual_s: float
    draw: Callable[[], Line]
    links: frozenset[int] = frozenset()

    @cached_property
    def _line(self) -> Line:
        return self.draw()

    @property
    def path_deg(self) -> NDArray[np.float64]:
        """(n, 2) latitudes and longitudes."""
        return self._line[0]

    @cached_property
    def distance_m(self) -> float:
        return path_length_m(*self.path_deg.T)

    @cached_property
    def progress(self) -> NDArray[np.float64]:
        """The share of the moving time that has passed at each vertex."""
        path_deg, speed_mps = self._line
        elapsed_s = np.cumsum(distance_m(*path_deg[:-1].T, *path_deg[1:].T) / speed_mps + 1e-3)
        return np.append(0.0, elapsed_s / elapsed_s[-1])

    def backwards(self) -> "Route":
        return Route(self.usual_s, lambda: (self._line[0][::-1], self._line[1][::-1]), self.links)

    def then(self, onward: "Route") -> "Route":
        def draw() -> Line:
            return np.vstack([self.path_deg, onward.path_deg[1:]]), np.append(self._line[1], onward._line[1])

        return Route(self.usual_s + onward.usual_s, draw, self.links | onward.links)


def cross_country(
    start_deg: tuple[float, float], end_deg: tuple[float, float], speed_mps: float, winding: float
) -> Route:
    """A route where there is no map: the great circle, with bends of `winding` times its length."""

    def draw() -> Line:
        start_m, end_m = to_xyz_m(*start_deg), to_xyz_m(*end_deg)
        share = np.linspace(0, 1, 80)[:, None]
        aside_m = np.cross(end_m - start_m, start_m / np.linalg.norm(start_m))
        bends = winding * (np.sin(2 * np.pi * share) + 0.3 * np.sin(7 * np.pi * share))
        path_deg = np.stack(to_degrees(start_m + (end_m - start_m) * share + aside_m * bends), axis=-1)
        return path_deg, np.full(len(share) - 1, speed_mps)

    return Route(float(distance_m(*start_deg, *end_deg)) / speed_mps, draw)


class Router:
    """Dijkstra's algorithm, with the tree of ways to each destination kept for everyone who goes there."""

    def __init__(self, streets: Streets) -> None:
        self._streets = streets
        self._ends: list[list[int]] = streets.ends.tolist()
        length_m = np.linalg.norm(np.diff(streets.shape_m, axis=1), axis=-1).sum(axis=1)
        self._link_s = {mode: (length_m / speeds[streets.highway]).tolist() for mode, speeds in SPEED_MPS.items()}
        self._neighbours: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for link, (first, last) in enumerate(self._ends):
            self._neighbours[first].append((last, link))
            self._neighbours[last].append((first, link))
        self._trees: dict[tuple[Door, Mode, int], dict[int, tuple[float, int]]] = {}

    def find(self, start: Door, end: Door, mode: Mode, taste: int = 0) -> list[tuple[int, int, int]]:
        """Return (link, from vertex, to vertex) steps. Taste 0 is the quickest; others like some streets better."""
        if start[0] == end[0]:
            return [(start[0], start[1], end[1])]
        if (end, mode, taste) not in self._trees:
            self._trees[end, mode, taste] = self._grow_tree(end, mode, taste)
        tree = self._trees[end, mode, taste]
        _, junction = min((cost + tree[junction][0], junction) for cost, junction in self._exits(start, mode))
        steps = [(start[0], start[1], self._vertex_at(start[0], junction))]
        while (link := tree[junction][1]) != end[0]:
            entry = self._vertex_at(link, junction)
            steps.append((link, entry, VERTICES - 1 - entry))
            junction = sum(self._ends[link]) - junction
        return [*steps, (link, self._vertex_at(link, junction), end[1])]

    def duration_s(self, steps: list[tuple[int, int, int]], mode: Mode) -> float:
        link_s = self._link_s[mode]
        return sum(link_s[link] * abs(last - first) for link, first, last in steps) / (VERTICES - 1)

    def _vertex_at(self, link: int, junction: int) -> int:
        return 0 if self._ends[link][0] == junction else VERTICES - 1

    def _exits(self, door: Door, mode: Mode) -> list[tuple[float, int]]:
        link, vertex = door
        link_s, share = self._link_s[mode][link], vertex / (VERTICES - 1)
        return [(link_s * share, self._ends[link][0]), (link_s * (1 - share), self._ends[link][1])]

    def _grow_tree(self, end: Door, mode: Mode, taste: int) -> dict[int, tuple[float, int]]:
        """For each junction, the cost of reaching the door and the link to take next."""
        costs = self._costs(mode, taste)
        tree: dict[int, tuple[float, int]] = {}
        best: dict[int, float] = {}
        queue = sorted((cost, junction, end[0]) for cost, junction in self._exits(end, mode))
        while queue:
            cost, junction, link = heapq.heappop(queue)
            if junction in tree:
                continue
            tree[junction] = (cost, link)
            for neighbour, link in self._neighbours[junction]:
                if (onward := cost + costs[link]) < best.get(neighbour, math.inf):
                    best[neighbour] = onward
                    heapq.heappush(queue, (onward, neighbour, link))
        return tree

    def _costs(self, mode: Mode, taste: int) -> list[float]:
        streets = self._streets
        liking = np.random.default_rng(taste).lognormal(0, 0.5 if taste else 0, len(streets.names))[streets.street]
        is_unpleasant = (streets.highway == Highway.TRUNK) & (mode != Mode.DRIVE)
        return (liking * self._link_s[mode] * np.where(is_unpleasant, RING_DISLIKE, 1)).tolist()
