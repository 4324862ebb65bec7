"""Which stretch of points to read again after a change, and where the new timeline can be joined to the stored one.

A timeline item depends only on what lies near it (see `build_timeline`). So if an item well before the change comes out
exactly as it is stored, nothing before that item has changed either; and likewise after. Such an item is an anchor.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from analysis import models
from analysis.core.timeline.build import CONTEXT_MS
from base.times import EARLIEST_MS, LATEST_MS, from_ms, to_ms


class Anchor(NamedTuple):
    start_ms: int
    end_ms: int
    digest: int


@dataclass(frozen=True)
class Side:
    """One end of a window."""

    read_to_ms: int
    anchors: Sequence[tuple[int, int]]  # Each one's digest and inner edge, the nearest to the change first.
    fallback_ms: int | None = None  # Where to join when no anchor holds; None means that the window has to grow.

    def join_ms(self, digests: Collection[int]) -> int | None:
        return next((edge_ms for digest, edge_ms in self.anchors if digest in digests), self.fallback_ms)


def side_before(owner_id: int, time_ms: int, depth: int) -> Side:
    anchors = _items(owner_id, "-start", depth + 1, start__lt=from_ms(max(time_ms - CONTEXT_MS, EARLIEST_MS)))
    anchors = [anchor for anchor in anchors if anchor.end_ms < time_ms - CONTEXT_MS][:depth]
    if len(anchors) < depth:
        return Side(EARLIEST_MS, [], EARLIEST_MS)
    return Side(max(anchors[-1].start_ms - CONTEXT_MS, EARLIEST_MS), [(a.digest, a.end_ms) for a in anchors])


def side_after(owner_id: int, time_ms: int, depth: int) -> Side:
    anchors = _items(owner_id, "start", depth, start__gt=from_ms(min(time_ms + CONTEXT_MS, LATEST_MS)))
    if len(anchors) < depth:
        return Side(LATEST_MS, [], LATEST_MS)
    return Side(min(anchors[-1].end_ms + CONTEXT_MS, LATEST_MS), [(a.digest, a.start_ms) for a in anchors])


def side_cut_at(time_ms: int) -> Side:
    """The older end of one slice of a large change. The next slice mends the seam."""
    return Side(max(time_ms - CONTEXT_MS, EARLIEST_MS), [], time_ms)


def _items(owner_id: int, order: str, count: int, **lookup: object) -> list[Anchor]:
    visits, trips = (
        model.objects.filter(owner_id=owner_id, **lookup).order_by(order).values_list("start", "end", "digest")[:count]
        for model in (models.Visit, models.Trip)
    )
    return [
        Anchor(to_ms(start), to_ms(end), digest)
        for start, end, digest in visits.union(trips, all=True).order_by(order)[:count]
    ]
