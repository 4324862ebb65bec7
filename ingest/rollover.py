"""GPS counts weeks up to 1,024 and then starts again. A receiver that missed the turn is 19.6 years behind."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from base.text import Sentence
from base.times import DAY_MS, to_ms
from ingest.batch import Batch
from ingest.software import RECORDERS, launch_ms

ROLLOVER_MS = 1024 * 7 * DAY_MS
# A receiver that starts its count again says 22 August 1999 for a moment, as does one whose clock is unset.
_EARLIEST_MS = to_ms(datetime(1999, 8, 23, tzinfo=UTC))
_UNSET_MS = [to_ms(datetime(year, 1, 1, tzinfo=UTC)) for year in (2000, 2001)]  # Where other unset clocks start.
_UNSET_FOR_MS = 7 * DAY_MS


def mend_rollover(batch: Batch) -> list[Sentence]:
    """Move the points that cannot be as old as they say, in place. Returns what to tell the person."""
    time_ms, latest_ms = batch.points.time_ms, to_ms(datetime.now(UTC)) + DAY_MS - ROLLOVER_MS
    is_suspect = (time_ms >= _EARLIEST_MS) & (time_ms <= latest_ms)
    if not is_suspect.any():
        return []
    for unset_ms in _UNSET_MS:
        is_suspect &= (time_ms < unset_ms - DAY_MS) | (time_ms > unset_ms + _UNSET_FOR_MS)
    possible_ms = np.array([launch_ms(label.software) if label.software in RECORDERS else 0 for label in batch.devices])
    is_early = is_suspect & (time_ms < possible_ms[batch.points.device])
    batch.points = replace(batch.points, time_ms=time_ms + ROLLOVER_MS * is_early)
    notes = []
    if is_early.any():
        notes.append(
            Sentence(
                "Points were dated before the app that recorded them existed. The receiver's clock was 1,024 weeks "
                "behind (the GPS week rollover), so they were moved forward by that much."
            )
        )
    if (is_suspect & ~is_early).any():
        notes.append(
            Sentence(
                "Some points are about 20 years old or more, and were kept as dated. If they are recent, the "
                "receiver's clock was 1,024 weeks behind (the GPS week rollover): add 7,168 days to the dates, and "
                "import the file again."
            )
        )
    return notes
