"""The web map's square world: x runs east and y south, each from 0 to 1. An x beyond that has crossed the date line."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

EDGE_LAT_DEG = 85.051128  # Where the square ends.
OUTLINE_BANDS = 18


class Tile(NamedTuple):
    zoom: int
    x: int
    y: int

    @classmethod
    def at(cls, lat_deg: float, lon_deg: float, zoom: int) -> "Tile":
        [[x, y]] = (project(np.array([[lon_deg, lat_deg]])) * 2**zoom // 1).tolist()
        return cls(zoom, int(x) % 2**zoom, int(y))

    @classmethod
    def of_key(cls, key: int) -> "Tile":
        zoom = key.bit_length() // 2
        return cls(zoom, *divmod(key - 4**zoom, 2**zoom))

    @property
    def key(self) -> int:
        return (1 << 2 * self.zoom) | (self.x << self.zoom) | self.y

    def within(self, zoom: int) -> "Tile":
        """The tile of a lower zoom that holds this one."""
        steps = max(self.zoom - zoom, 0)
        return Tile(self.zoom - steps, self.x >> steps, self.y >> steps)

    def parts(self, zoom: int) -> list["Tile"]:
        """The tiles of a higher zoom that make up this one."""
        side = 2 ** (zoom - self.zoom)
        return [
            Tile(zoom, self.x * side + east, self.y * side + south) for east in range(side) for south in range(side)
        ]

    @property
    def bounds(self) -> list[float]:
        """West, south, east and north."""
        (west, north), (east, south) = unproject(self.corners(margin=0)).tolist()
        return [west, south, east, north]

    def corners(self, margin: float) -> NDArray[np.float64]:
        """North-west and south-east, with a margin given in tile widths."""
        return np.add((self.x, self.y), [[-margin], [1 + margin]]) / 2**self.zoom

    def locate(self, xy: NDArray) -> NDArray[np.float64]:
        """In tile widths from the north-west corner."""
        return xy * 2.0**self.zoom - (self.x, self.y)

    def wrap(self, x: NDArray) -> NDArray[np.float64]:
        """The whole worlds to add to a located x, to bring it nearest to this tile."""
        return np.round((0.5 - x) / 2**self.zoom) * 2**self.zoom


def project(lon_lat_deg: NDArray) -> NDArray[np.float64]:
    lat = np.radians(lon_lat_deg[:, 1].clip(-EDGE_LAT_DEG, EDGE_LAT_DEG))
    return np.column_stack([lon_lat_deg[:, 0] / 360, -np.arcsinh(np.tan(lat)) / (2 * np.pi)]) + 0.5


def unproject(xy: NDArray) -> NDArray[np.float64]:
    lat = np.arctan(np.sinh((0.5 - xy[:, 1]) * 2 * np.pi))
    return np.column_stack([(xy[:, 0] - 0.5) * 360, np.degrees(lat)])


def outermost(xy: NDArray) -> NDArray[np.float64]:
    """The points furthest west, north, east and south in each band of longitude, so that empty bands can be told."""
    xy = np.column_stack([xy[:, 0] % 1, xy[:, 1]])
    bands = (xy[:, 0] * OUTLINE_BANDS).astype(int)
    groups = (xy[bands == band] for band in np.unique(bands))
    return np.concatenate([xy[:0], *(group[[*group.argmin(axis=0), *group.argmax(axis=0)]] for group in groups)])
