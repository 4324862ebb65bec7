"""Telling the analysis which stretches of whose history have changed."""

import numpy as np
from numpy.typing import NDArray

from base.events import Event
from base.times import DAY_MS
from ingest.columns import Points
from ingest.database import bound, fetch_row

type Span = tuple[int, int]

# The owner's id, and whether it is only a phone's post.
history_changed = Event[int, bool]()

# The statement does not see its own row, so it tells whether a change was waiting before.
ADD_SPAN_FROM = """
    INSERT INTO ingest_changedspan (owner_id, start, "end") SELECT %(owner)s, {}
    RETURNING EXISTS (SELECT FROM ingest_changedspan WHERE owner_id = %(owner)s)
"""
ADD_SPAN = ADD_SPAN_FROM.format("%(start)s, %(end)s")


def spans_of(points: Points) -> list[Span]:
    return _joined(points.time_ms, points.time_ms)


def _joined(start_ms: NDArray[np.int64], end_ms: NDArray[np.int64]) -> list[Span]:
    """Join intervals into spans, but not across a silent day: a stray date must not dirty the years between."""
    if len(start_ms) <= 1:
        return list(zip(start_ms.tolist(), end_ms.tolist(), strict=True))
    order = np.argsort(start_ms, kind="stable")
    starts, reach = start_ms[order], np.maximum.accumulate(end_ms[order])
    breaks = np.flatnonzero(starts[1:] - reach[:-1] > DAY_MS)
    return list(zip(starts[np.append(0, breaks + 1)].tolist(), reach[np.append(breaks, -1)].tolist(), strict=True))


def record_change(owner_id: int, start_ms: int, end_ms: int) -> None:
    """Note a changed span, both ends included, in the current transaction."""
    record_changes(owner_id, [(start_ms, end_ms)])


def record_changes(owner_id: int, spans: list[Span], *, is_from_phone: bool = False) -> None:
    if spans:
        announce(owner_id, was_waiting=note_spans(owner_id, spans), is_from_phone=is_from_phone)


def announce(owner_id: int, *, was_waiting: bool, is_from_phone: bool) -> None:
    """A phone that was offline posts thousands of times in a row.

    So its posts are not announced while a change is waiting: the analysis looks for more when it has done that one.
    """
    if not (was_waiting and is_from_phone):
        history_changed.announce(owner_id, is_from_phone)


def note_spans(owner_id: int, spans: list[Span]) -> bool:
    """Without announcing them, for the analysis itself. Tells whether a change was waiting already."""
    replies = [
        fetch_row(ADD_SPAN, {"owner": owner_id, "start": bound(start_ms), "end": bound(end_ms)}, prepare=True)
        for start_ms, end_ms in _joined(*np.array(spans, np.int64).T)
    ]
    return bool(replies[0][0])
