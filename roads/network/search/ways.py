"""The cheapest way past a row of points, each of which may be met on any of several roads.

It is Viterbi's method, with one A* search from all the roads of one point to all those of the next.
"""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from roads.network.search.graph import Graph, Prices, spot_on, step_of

type Trail = list[tuple[complex, int, int]]  # A corner, the row of the one before, and the point met there or -1.
type State = tuple[float, int, float, int]  # The cost so far, an arc, the share of it behind, and a row of the trail.
type Entry = tuple[float, float, int, int]  # The least cost in all, that so far, the next arc, a row of the trail.


class Stops(NamedTuple):
    """For each point, where it may be met, and at what price."""

    positions: NDArray[np.complex128]
    reaches_m: NDArray[np.float64]
    missing: NDArray[np.float64]  # The price of not meeting it at all.
    jumping: NDArray[np.float64]  # The price of getting to it without a road.
    first_choices: NDArray[np.int64]  # For each point and one more, a row of the following.
    segments: NDArray[np.int64]
    shares: NDArray[np.float64]
    prices: NDArray[np.float64]


@njit(cache=True)
def cheapest_way(graph: Graph, prices: Prices, stops: Stops, beam: float) -> tuple[NDArray, NDArray]:
    """Its corners, and the point met at each or -1. What costs `beam` more than the best way so far is given up."""
    trail = [(0j, -1, -1)]
    states = sorted(_entered(graph, prices, stops, 0, 0.0, -1, trail))
    settled_for, choices = np.zeros(len(graph.tails), np.int32), np.full(len(graph.tails) // 2, -1, np.int32)
    for point in range(1, len(stops.positions)):
        if not states:
            break
        rows = np.arange(stops.first_choices[point], stops.first_choices[point + 1])
        choices[stops.segments[rows]], first_new = rows, len(trail)
        met = _meet(graph, prices, stops, beam, point, states, trail, settled_for, choices)
        choices[stops.segments[rows]] = -1
        if stops.jumping[point] < np.inf:
            met += _entered(graph, prices, stops, point, states[0][0] + stops.jumping[point], states[0][3], trail)
        if stops.missing[point] < np.inf:
            met += [(cost + stops.missing[point], arc, share, row) for cost, arc, share, row in states]
        states = _pruned(_best(graph, prices, met, stops.positions[point], beam), trail, first_new)
    corners, points, row = [0j][:0], [0][:0], min(states)[3] if states else -1
    while row >= 0:
        corner, row, point = trail[row]
        corners.append(corner)
        points.append(point)
    return np.array(corners[::-1]), np.array(points[::-1])


@njit(cache=True)
def _entered(
    graph: Graph, prices: Prices, stops: Stops, point: int, cost: float, row: int, trail: Trail
) -> list[State]:
    """The states in which a point is met from off the roads."""
    states = []
    for choice in range(stops.first_choices[point], stops.first_choices[point + 1]):
        for arc in (2 * stops.segments[choice], 2 * stops.segments[choice] + 1):
            if prices.metres[arc] < np.inf:
                share = _share(stops, choice, arc)
                states.append(_met(graph, point, (cost + stops.prices[choice], arc, share, row), trail))
    return states


@njit(cache=True)
def _meet(
    graph: Graph,
    prices: Prices,
    stops: Stops,
    beam: float,
    point: int,
    states: list[State],
    trail: Trail,
    settled_for: NDArray,
    choices: NDArray,
) -> list[State]:
    """The states in which a point is met by road."""
    met, heap, goal, reach_m = states[:0], [(0.0, 0.0, 0, 0)][:0], stops.positions[point], stops.reaches_m[point]
    limit = states[0][0] + stops.jumping[point]
    for cost, arc, share, row in states + _turned_back(graph, prices, states, trail):
        whole = abs(step_of(graph, arc)) * prices.metres[arc]
        choice = choices[arc >> 1]
        if choice >= 0:  # A point that seems to lie behind is met by standing still.
            ahead = _share(stops, choice, arc) - share
            total = cost + abs(ahead) * whole + stops.prices[choice]
            met.append(_met(graph, point, (total, arc, share + max(ahead, 0.0), row), trail))
            limit = min(limit, total + beam)
        _go_on(graph, prices, heap, settled_for, point, goal, reach_m, arc, cost + (1 - share) * whole, row)
    while heap and heap[0][0] <= limit:
        _, cost, arc, row = heappop(heap)
        if settled_for[arc] == point:
            continue
        settled_for[arc] = point
        trail.append((graph.nodes[graph.tails[arc]], row, -1))
        row, whole = len(trail) - 1, abs(step_of(graph, arc)) * prices.metres[arc]
        choice = choices[arc >> 1]
        if choice >= 0:
            share = _share(stops, choice, arc)
            total = cost + share * whole + stops.prices[choice]
            met.append(_met(graph, point, (total, arc, share, row), trail))
            limit = min(limit, total + beam)
        _go_on(graph, prices, heap, settled_for, point, goal, reach_m, arc, cost + whole, row)
    return met


@njit(cache=True)
def _met(graph: Graph, point: int, state: State, trail: Trail) -> State:
    cost, arc, share, row = state
    trail.append((spot_on(graph, arc, share), row, point))
    return cost, arc, share, len(trail) - 1


@njit(cache=True)
def _turned_back(graph: Graph, prices: Prices, states: list[State], trail: Trail) -> list[State]:
    turned = states[:0]
    for cost, arc, share, row in states:
        if prices.metres[arc ^ 1] < np.inf:
            trail.append((spot_on(graph, arc, share), row, -1))
            turned.append((cost + prices.turning_back, arc ^ 1, 1 - share, len(trail) - 1))
    return turned


@njit(cache=True)
def _go_on(
    graph: Graph,
    prices: Prices,
    heap: list[Entry],
    settled_for: NDArray,
    point: int,
    goal: complex,
    reach_m: float,
    arc: int,
    cost: float,
    row: int,
) -> None:
    """From the end of an arc into each that leaves there."""
    node = graph.tails[arc ^ 1]
    first, end = graph.first_exits[node], graph.first_exits[node + 1]
    at_least = max(abs(goal - graph.nodes[node]) - reach_m, 0.0) * prices.cheapest_metre
    for index in range(first, end):
        onward = graph.exits[index] + 0  # As wide as the other arcs.
        if onward != arc ^ 1 and settled_for[onward] != point and prices.metres[onward] < np.inf:
            bend = step_of(graph, onward) * step_of(graph, arc).conjugate()
            turn = prices.right_angle * (1 - bend.real / abs(bend)) if end - first > 2 and bend != 0 else 0.0
            heappush(heap, (cost + turn + at_least, cost + turn, onward, row))


@njit(cache=True)
def _best(graph: Graph, prices: Prices, states: list[State], goal: complex, beam: float) -> list[State]:
    """One for each arc, the best first. Those that lag are compared as if they had caught up."""
    ranked = sorted(
        [
            (cost + abs(goal - spot_on(graph, arc, share)) * prices.cheapest_metre, index)
            for index, (cost, arc, share, _) in enumerate(states)
        ]
    )
    kept, arcs = states[:0], {-1}
    for cost, index in ranked:
        if cost <= ranked[0][0] + beam and states[index][1] not in arcs:
            arcs.add(states[index][1])
            kept.append(states[index])
    return kept


@njit(cache=True)
def _pruned(states: list[State], trail: Trail, first: int) -> list[State]:
    """Takes out of the trail, from a row on, what leads to none of the states. A long trip would fill the memory."""
    is_kept = np.zeros(len(trail) - first, np.bool_)
    for _, _, _, row in states:
        while row >= first and not is_kept[row - first]:
            is_kept[row - first] = True
            row = trail[row][1]
    moved_to = first + is_kept.cumsum() - 1
    for index in np.flatnonzero(is_kept):
        corner, row, point = trail[first + index]
        trail[moved_to[index]] = (corner, moved_to[row - first] if row >= first else row, point)
    del trail[first + is_kept.sum() :]
    return [(cost, arc, share, moved_to[row - first] if row >= first else row) for cost, arc, share, row in states]


@njit(cache=True)
def _share(stops: Stops, choice: int, arc: int) -> float:
    return 1 - stops.shares[choice] if arc & 1 else stops.shares[choice]
