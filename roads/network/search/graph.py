"""Roads as arrays. Segment n has the arcs 2n and 2n + 1, forwards and backwards."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray


class Graph(NamedTuple):
    nodes: NDArray[np.complex128]
    tails: NDArray[np.int32]  # The node that each arc leaves. It leads to that of its twin, `arc ^ 1`.
    first_exits: NDArray[np.int32]  # For each node and one more, a row of `exits`.
    exits: NDArray[np.int32]  # Arcs.


class Prices(NamedTuple):
    metres: NDArray[np.float64]  # For each arc. Infinite if it is closed.
    cheapest_metre: float
    right_angle: float
    turning_back: float


@njit(cache=True)
def graph_of(nodes: NDArray[np.complex128], tails: NDArray[np.int32]) -> Graph:
    first_exits = np.zeros(len(nodes) + 1, np.int32)
    first_exits[1:] = np.bincount(tails, minlength=len(nodes)).cumsum()
    free, exits = first_exits.copy(), np.empty_like(tails)
    for arc, node in enumerate(tails):
        exits[free[node]] = arc
        free[node] += 1
    return Graph(nodes, tails, first_exits, exits)


@njit(cache=True)
def roads_near(
    graph: Graph, prices: Prices, spans: NDArray[np.int64], positions: NDArray[np.complex128], reaches_m: NDArray
) -> NDArray[np.float64]:
    """Rows of a point, an open segment, the share of it before the nearest spot, and that spot's distance.

    Each span is a point, and the first and the end of some segments to try.
    """
    found = [(0.0, 0.0, 0.0, 0.0)]  # Gives the list its type.
    for point, first, end in spans:
        for segment in range(first, end):
            if min(prices.metres[2 * segment], prices.metres[2 * segment + 1]) < np.inf:
                start, step = graph.nodes[graph.tails[2 * segment]], step_of(graph, 2 * segment)
                offset = positions[point] - start
                share = min(max((offset * step.conjugate()).real / max(_square(step), 1e-9), 0.0), 1.0)
                off_m2 = _square(offset - share * step)
                if off_m2 <= reaches_m[point] ** 2:
                    found.append((float(point), float(segment), share, np.sqrt(off_m2)))
    return np.array(found)[1:]


@njit(cache=True)
def step_of(graph: Graph, arc: int) -> complex:
    return graph.nodes[graph.tails[arc ^ 1]] - graph.nodes[graph.tails[arc]]


@njit(cache=True)
def spot_on(graph: Graph, arc: int, share: float) -> complex:
    return graph.nodes[graph.tails[arc]] + share * step_of(graph, arc)


@njit(cache=True)
def _square(step: complex) -> float:
    return step.real**2 + step.imag**2
