"""Visits as columns, for the steps that weigh a whole history at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from operator import attrgetter
from typing import Any, Self
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import to_xyz_m
from analysis.core.items import REPORTED, Visit

TEXTS = ("zone", "town", "country", "airport", *REPORTED)
DETAILS = {"accuracy_m": np.float64, "pinned": bool, "measured_ms": np.int64} | dict.fromkeys(TEXTS, object)
ROW = {"start_ms": np.int64, "end_ms": np.int64, "lat_deg": np.float64, "lon_deg": np.float64} | DETAILS


@dataclass(frozen=True, slots=True)
class VisitColumns:
    """The fields of `Visit` that places depend on."""

    start_ms: NDArray[np.int64]
    end_ms: NDArray[np.int64]
    local_start_ms: NDArray[np.int64]  # What the clock on the wall showed, counted as if it were UTC.
    xyz_m: NDArray[np.float64]
    accuracy_m: NDArray[np.float64]
    pinned: NDArray[np.bool_]
    measured_ms: NDArray[np.int64]
    town: NDArray[np.object_]
    country: NDArray[np.object_]
    airport: NDArray[np.object_]
    reported_name: NDArray[np.object_]
    reported_label: NDArray[np.object_]
    reported_address: NDArray[np.object_]
    reported_category: NDArray[np.object_]

    @classmethod
    def of(cls, visits: Sequence[Visit]) -> Self:
        return cls.of_rows(list(map(attrgetter(*ROW), visits)))

    @classmethod
    def of_rows(cls, rows: Sequence[tuple[Any, ...]]) -> Self:
        """Each row begins with the values that `ROW` names."""
        named = {name: np.array([row[index] for row in rows], kind) for index, (name, kind) in enumerate(ROW.items())}
        offsets_ms = np.array(list(map(_utc_offset_ms, named["start_ms"].tolist(), named.pop("zone"))), np.int64)
        xyz_m = to_xyz_m(named.pop("lat_deg"), named.pop("lon_deg"))
        return cls(local_start_ms=named["start_ms"] + offsets_ms, xyz_m=xyz_m, **named)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.start_ms)

    @property
    def duration_ms(self) -> NDArray[np.int64]:
        return self.end_ms - self.start_ms

    @property
    def local_end_ms(self) -> NDArray[np.int64]:
        return self.local_start_ms + self.duration_ms


def _utc_offset_ms(time_ms: int, zone: str) -> int:
    offset = datetime.fromtimestamp(time_ms // 1000, ZoneInfo(zone)).utcoffset()
    return round(offset.total_seconds() * 1000) if offset else 0
