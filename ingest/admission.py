"""The times for which nothing is stored: a person's pauses, and the ends of the calendar."""

from datetime import UTC, datetime
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from base.times import LATEST_MS, to_ms
from ingest.database import binary_cursor

# A year's margin leaves room to add a zone's offset, or some days of context, to any stored time.
FIRST_STORABLE_MS = to_ms(datetime(2, 1, 1, tzinfo=UTC))
LAST_STORABLE_MS = to_ms(datetime(9999, 1, 1, tzinfo=UTC))


def is_storable(time_ms: ArrayLike) -> NDArray[np.bool_]:
    return np.greater_equal(time_ms, FIRST_STORABLE_MS) & np.less(time_ms, LAST_STORABLE_MS)


class Admission:
    def __init__(self, pauses: list[tuple[int, int]]) -> None:
        self.pauses = pauses

    @classmethod
    def of(cls, owner_id: int) -> Self:
        with binary_cursor() as cursor:
            rows = cursor.execute(
                'SELECT start, "end" FROM accounts_pause WHERE owner_id = %s', [owner_id], binary=True
            )
            return cls([(to_ms(start), to_ms(end) if end else LATEST_MS) for start, end in rows])

    def admits(self, start_ms: ArrayLike, end_ms: ArrayLike) -> NDArray[np.bool_]:
        """Whether each interval lies wholly outside the closed times."""
        is_admitted = is_storable(start_ms) & is_storable(end_ms)
        for pause_start_ms, pause_end_ms in self.pauses:
            is_admitted &= np.less(end_ms, pause_start_ms) | np.greater_equal(start_ms, pause_end_ms)
        return is_admitted
