"""Numbered buildings along the streets, and which of them are venues."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulation.landscape import RAILWAY_ROW, Landscape
from simulation.names import VENUE_KINDS
from simulation.streets import VERTICES, Highway, Streets

SETBACK_M = 17.0
VENUE_SPACING_M = 230.0  # So that a phone can tell any two venues apart, and the truth about places is fair.


@dataclass(frozen=True)
class Buildings:
    link: NDArray[np.int64]
    vertex: NDArray[np.int64]  # Where on the link its door opens.
    number: NDArray[np.int64]
    corners_m: NDArray[np.float64]  # (n, 4, 2) east and north

    @property
    def centre_m(self) -> NDArray[np.float64]:
        return self.corners_m.mean(axis=1)


def raise_buildings(land: Landscape, streets: Streets, rng: np.random.Generator) -> Buildings:
    link, vertex, side = np.mgrid[: len(streets.ends), 1 : VERTICES - 1, -1:2:2].reshape(3, -1)
    blocks = streets.blocks[link, vertex]
    is_plot = land.is_built_up(blocks) & ~land.is_open(blocks) & ~land.is_by_river(blocks, 0.55)
    is_plot &= (streets.highway[link] != Highway.TRUNK) & (np.abs(blocks[:, 1] - RAILWAY_ROW) > 0.2)
    centrality = np.clip(1 - np.linalg.norm(blocks, axis=1) / 16, 0, 1)
    is_plot &= rng.random(len(link)) < 0.5 + 0.55 * centrality
    link, vertex, side, centrality = link[is_plot], vertex[is_plot], side[is_plot], centrality[is_plot]

    ahead = streets.shape_m[link, vertex + 1] - streets.shape_m[link, vertex - 1]
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    aside = ahead[:, ::-1] * (-1, 1) * side[:, None]
    is_mid_block = np.abs(vertex - VERTICES // 2) < 2  # Corner plots stay small, to clear the cross street's.
    half_m = rng.uniform(4.5, 6.5, (len(link), 2)) * (1 + centrality * is_mid_block)[:, None]
    centre_m = streets.shape_m[link, vertex] + aside * (SETBACK_M - 6 + half_m[:, 1:])
    offsets_m = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * half_m[:, None]
    corners_m = centre_m[:, None] + offsets_m @ np.stack([ahead, aside], axis=1)
    return Buildings(link, vertex, _house_numbers(streets.street[link], side), corners_m)


def _house_numbers(street: NDArray, side: NDArray) -> NDArray:
    """Odd on one side of a street and even on the other."""
    row = 2 * street + (side > 0)
    order = np.argsort(row, kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(row)) - np.searchsorted(row[order], row[order])
    return 2 * rank + 1 + (side > 0)


def choose_venues(
    land: Landscape, buildings: Buildings, rng: np.random.Generator
) -> tuple[dict[int, str], NDArray[np.int64]]:
    """Return each venue's category by building, and the buildings far enough from all of them to be homes."""
    east_m, north_m = buildings.centre_m.T
    is_free = np.ones(len(east_m), bool)
    venues: dict[int, str] = {}

    def claim(category: str, appeal: NDArray) -> None:
        chosen = int(np.argmax(np.where(is_free, appeal, -np.inf)))
        venues[chosen] = category
        is_free[np.hypot(east_m - east_m[chosen], north_m - north_m[chosen]) < VENUE_SPACING_M] = False

    claim("station", -np.linalg.norm(buildings.centre_m - land.metres(np.array([0.5, RAILWAY_ROW])), axis=1))
    central_appeal = rng.gumbel(size=len(east_m)) - np.hypot(east_m, north_m) / 900
    others = [category for category, kind in VENUE_KINDS.items() if category != "station" for _ in range(kind.in_town)]
    for category in rng.permutation(others).tolist():
        claim(category, central_appeal)
    return venues, np.flatnonzero(is_free)
