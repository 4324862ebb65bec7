"""The town's plan: water, green and the railway on a square grid of blocks, and the bending that hides the grid."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

BLOCK_M = 190.0
EDGE_BLOCKS = 28  # From the centre to the end of the map.
RING_BLOCKS = 18
RAILWAY_ROW = -2.5
VILLAGES = ((23.0, 0.0), (-23.5, 0.0), (0.0, 23.0), (0.0, -23.5))


@dataclass(frozen=True)
class Area:
    """A lobed patch, in blocks."""

    kind: str
    column: float
    row: float
    radius: float

    def _reach(self, angle: NDArray) -> NDArray:
        lobes = 0.18 * np.sin(2 * angle + self.column) + 0.12 * np.sin(3 * angle + self.row) + 0.05 * np.sin(7 * angle)
        return self.radius * (1 + lobes)

    def outline(self) -> NDArray:
        angle = np.linspace(0, 2 * np.pi, 60, endpoint=False)
        return np.stack([np.cos(angle), np.sin(angle)], axis=-1) * self._reach(angle)[:, None] + (self.column, self.row)

    def covers(self, blocks: NDArray, margin: float = 0.0) -> NDArray[np.bool_]:
        across, up = blocks[..., 0] - self.column, blocks[..., 1] - self.row
        return np.hypot(across, up) < self._reach(np.arctan2(up, across)) + margin


# All lie between the main roads, which therefore need no detours.
AREAS = (
    Area("lake", 13.4, -13.2, 2.6),
    Area("park", -4.5, -6.4, 1.5),
    Area("park", 4.5, 11.6, 1.5),
    Area("park", 6.6, -6.2, 1.1),
    Area("park", -11.8, 11.5, 1.4),
    Area("wood", -23.5, -11.0, 3.9),
    Area("wood", 14.0, 23.5, 3.9),
    Area("wood", -15.0, 23.0, 3.4),
    Area("wood", 23.0, -15.0, 3.3),
    Area("wood", -14.5, -14.5, 2.3),
    Area("wood", 9.0, -23.0, 3.2),
)


class Landscape:
    def __init__(self, rng: np.random.Generator) -> None:
        self._phases = rng.uniform(0, 2 * np.pi, 4)
        wavelengths = np.repeat([46.0, 21.0, 10.0], 4)
        headings = rng.uniform(0, 2 * np.pi) + np.arange(len(wavelengths)) * 2.4
        self._waves = np.stack([np.cos(headings), np.sin(headings)]) * 2 * np.pi / wavelengths
        self._wave_phases = rng.uniform(0, 2 * np.pi, len(wavelengths))
        # Pushing sideways bends streets without squeezing the blocks between them.
        self._pushes = np.stack([-np.sin(headings), np.cos(headings)], axis=-1) * wavelengths[:, None] * 0.021
        turn = rng.uniform(0.2, 1.3)
        self._turn = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])

    def metres(self, blocks: NDArray) -> NDArray:
        """Bend (..., 2) grid positions into metres east and north. Outer squares become nearly round."""
        radius = np.linalg.norm(blocks, axis=-1, keepdims=True) + 1e-9
        squareness = (np.abs(blocks).max(axis=-1, keepdims=True) + 1e-9) / radius
        rounded = blocks * squareness ** (0.7 * np.minimum(radius / RING_BLOCKS, 1))
        return (rounded + np.sin(rounded @ self._waves + self._wave_phases) @ self._pushes) @ self._turn * BLOCK_M

    def river_row(self, column: NDArray) -> NDArray:
        return 4.5 + 2.0 * np.sin(column / 4.5 + self._phases[0]) + 0.6 * np.sin(column / 1.9 + self._phases[1])

    def is_by_river(self, blocks: NDArray, within: float) -> NDArray[np.bool_]:
        return np.abs(blocks[..., 1] - self.river_row(blocks[..., 0])) < within

    def is_open(self, blocks: NDArray) -> NDArray[np.bool_]:
        """Whether a place is in or at the edge of a lake, park or wood."""
        return np.any([area.covers(blocks, margin=0.2) for area in AREAS], axis=0)

    def is_built_up(self, blocks: NDArray) -> NDArray[np.bool_]:
        angle = np.arctan2(blocks[..., 1], blocks[..., 0])
        reach = 16 + 2.2 * np.sin(3 * angle + self._phases[2]) + 1.5 * np.sin(5 * angle + self._phases[3])
        in_villages = [np.linalg.norm(blocks - village, axis=-1) < 2.8 for village in VILLAGES]
        return np.any([np.linalg.norm(blocks, axis=-1) < reach, *in_villages], axis=0)
