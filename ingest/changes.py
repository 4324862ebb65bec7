"""Telling the analysis which stretches of whose history have changed."""

import numpy as np
from numpy.typing import NDArray

from base.events import Event
from base.times import DAY_MS
from ingest.columns import Points
from ingest.database import bound, fetch_row
from ingest.models import ChangedSpan

type Span = tuple[int, int]

# The owner's id, and whether it is only a phone's post.
history_changed = Event[int, bool]()

# A phone that was offline posts thousands of times in a row. So its posts are not announced while a change is
# waiting: the analysis looks for more when it has done that one.
IS_ANNOUNCED = "EXISTS (SELECT FROM ingest_changedspan WHERE owner_id = %(owner)s)"


def spans_of(points: Points) -> list[Span]:
    return _joined(points.time_ms, points.time_ms)


def _joined(start_ms: NDArray[np.int64], end_ms: NDArray[np.int64]) -> list[Span]:
    """Join intervals into spans, but not across a silent day: a stray date must not dirty the years between."""
    if not len(start_ms):
        return []
    order = np.argsort(start_ms, kind="stable")
    starts, reach = start_ms[order], np.maximum.accumulate(end_ms[order])
    breaks = np.flatnonzero(starts[1:] - reach[:-1] > DAY_MS)
    return list(zip(starts[np.append(0, breaks + 1)].tolist(), reach[np.append(breaks, -1)].tolist(), strict=True))


def record_change(owner_id: int, start_ms: int, end_ms: int) -> None:
    """Note a changed span, both ends included, in the current transaction."""
    record_changes(owner_id, [(start_ms, end_ms)])


def record_changes(owner_id: int, spans: list[Span]) -> None:
    if spans:
        note_spans(owner_id, spans)
        history_changed.announce(owner_id, False)


def record_phone_changes(owner_id: int, spans: list[Span]) -> None:
    if spans:
        (is_announced,) = fetch_row(f"SELECT {IS_ANNOUNCED}", {"owner": owner_id}, prepare=True)
        note_spans(owner_id, spans)
        if not is_announced:
            history_changed.announce(owner_id, True)


def note_spans(owner_id: int, spans: list[Span]) -> None:
    """Without announcing them, for the analysis itself."""
    joined = _joined(*np.array(spans, np.int64).T)
    ChangedSpan.objects.bulk_create(
        ChangedSpan(owner_id=owner_id, start=bound(start_ms), end=bound(end_ms)) for start_ms, end_ms in joined
    )
