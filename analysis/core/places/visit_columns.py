"""Visits as columns, for the steps that weigh a whole history at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import to_xyz_m
from analysis.core.items import Visit


@dataclass(frozen=True, slots=True)
class VisitColumns:
    start_ms: NDArray[np.int64]
    end_ms: NDArray[np.int64]
    local_start_ms: NDArray[np.int64]  # What the clock on the wall showed, counted as if it were UTC.
    xyz_m: NDArray[np.float64]
    accuracy_m: NDArray[np.float64]

    @classmethod
    def of(cls, visits: Sequence[Visit]) -> Self:
        start_ms = np.array([visit.start_ms for visit in visits], np.int64)
        return cls(
            start_ms,
            np.array([visit.end_ms for visit in visits], np.int64),
            start_ms + np.array([_utc_offset_ms(visit) for visit in visits], np.int64),
            to_xyz_m([visit.lat_deg for visit in visits], [visit.lon_deg for visit in visits]),
            np.array([visit.accuracy_m for visit in visits], np.float64),
        )

    def __len__(self) -> int:
        return len(self.start_ms)

    @property
    def duration_ms(self) -> NDArray[np.int64]:
        return self.end_ms - self.start_ms

    @property
    def local_end_ms(self) -> NDArray[np.int64]:
        return self.local_start_ms + self.duration_ms


def _utc_offset_ms(visit: Visit) -> int:
    offset = datetime.fromtimestamp(visit.start_ms // 1000, ZoneInfo(visit.zone)).utcoffset()
    return round(offset.total_seconds() * 1000) if offset else 0
