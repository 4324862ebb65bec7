"""Points as NumPy columns: the one shape in which they travel from readers to the table to the analysis."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

E7 = 10_000_000  # Positions are kept to 1e-7 degrees, about a centimetre.


class Source(IntEnum):
    UNKNOWN = 0
    GPS = 1
    WIFI = 2
    CELL = 3


class Kind(IntEnum):
    """How directly a point was measured. A lower kind outranks a higher one."""

    FIX = 0
    PATH = 1  # A vertex of a path that Google smoothed and timed to the minute.
    PLACE_CENTRE = 2  # The start or end of a visit or trip that a file reported.


class Activity(IntEnum):
    """What the phone's motion sensors made of the moment, or the sport that a watch was set to."""

    UNKNOWN = 0
    STILL = 1
    WALKING = 2
    RUNNING = 3
    CYCLING = 4
    IN_VEHICLE = 5  # Phones do not tell a car from a train or a ferry.
    SKIING = 6
    BOATING = 7


@dataclass(frozen=True, slots=True)
class Points:
    """Columns of equal length. NaN means unknown."""

    time_ms: NDArray[np.int64]
    lat_deg: NDArray[np.float64]
    lon_deg: NDArray[np.float64]
    accuracy_m: NDArray[np.float32]
    altitude_m: NDArray[np.float32]
    speed_mps: NDArray[np.float32]
    battery_percent: NDArray[np.float32]
    source: NDArray[np.uint8]
    kind: NDArray[np.uint8]
    activity: NDArray[np.uint8]
    device: NDArray[np.int32]  # Only tells devices apart: no result may depend on the numbers' order.

    @classmethod
    def of(
        cls,
        time_ms: ArrayLike,
        lat_deg: ArrayLike,
        lon_deg: ArrayLike,
        *,
        accuracy_m: ArrayLike = np.nan,
        altitude_m: ArrayLike = np.nan,
        speed_mps: ArrayLike = np.nan,
        battery_percent: ArrayLike = np.nan,
        source: ArrayLike = Source.UNKNOWN,
        kind: ArrayLike = Kind.FIX,
        activity: ArrayLike = Activity.UNKNOWN,
        device: ArrayLike = 0,
    ) -> Self:
        """Build columns from sequences, repeating any single value and rounding positions as they are stored."""
        times = np.asarray(time_ms, np.int64)

        def column[T: np.generic](values: ArrayLike, dtype: type[T]) -> NDArray[T]:
            return np.full(times.shape, np.asarray(values, dtype))

        return cls(
            times,
            np.rint(column(lat_deg, np.float64) * E7) / E7,
            np.rint(column(lon_deg, np.float64) * E7) / E7,
            column(accuracy_m, np.float32),
            column(altitude_m, np.float32),
            column(speed_mps, np.float32),
            column(battery_percent, np.float32),
            column(source, np.uint8),
            column(kind, np.uint8),
            column(activity, np.uint8),
            column(device, np.int32),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if not parts:
            return cls.of([], [], [])
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.time_ms)

    def __getitem__(self, rows: slice | NDArray[np.bool_] | NDArray[np.integer]) -> Self:
        return type(self)(*(getattr(self, name)[rows] for name in self.__match_args__))

    def position_hash(self) -> NDArray[np.int32]:
        """With owner and time, a point's identity. It is stored, so the formula can never change."""
        lat_e7, lon_e7 = (np.rint(deg * E7).astype(np.int64).view(np.uint64) for deg in (self.lat_deg, self.lon_deg))
        mixed = (lat_e7 * np.uint64(0x9E3779B97F4A7C15) + lon_e7) * np.uint64(0xD6E8FEB86659FD93)
        return (mixed >> np.uint64(32)).astype(np.uint32).view(np.int32)

    def distinct(self) -> Self:
        """Sort into the table's order, by time and then position hash, keeping the first copy of each point."""
        if (self.time_ms[1:] > self.time_ms[:-1]).all():
            return self
        hashes = self.position_hash()
        order = np.lexsort((hashes, self.time_ms))
        is_first = np.concatenate([[True], (np.diff(self.time_ms[order]) != 0) | (np.diff(hashes[order]) != 0)])
        return self[order[is_first]]
