"""Which points to read again after a change, and how what they give is joined to what is stored.

New results replace the stored ones between two UTC midnights, the seams, which lie a day clear of the change. Points
are read for another day beyond each. Margins count from the nearest point, since a silence costs nothing to read and
what follows it can alter what came before. A stay that runs across a seam is joined to its stored remainder, so no
window grows with the length of anything.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Model, Q

from analysis import models
from analysis.core.corrections import TIMELINE_EDITS, Correction, Edit
from analysis.core.geo import distance_m
from analysis.core.items import Stay
from analysis.core.timeline.build import CONTEXT_MS, Facts
from analysis.core.timeline.carried import TOGETHER_M
from analysis.core.timeline.stays import LONG_STAY_MS
from analysis.core.timeline.visits import Span, Timed, extent, overlapping
from analysis.models.columns import EpochMs
from analysis.store.rows import load_corrections
from base.times import DAY_MS, HOUR_MS
from ingest.database import bound, fetch_rows
from ingest.reading import point_after_ms, point_before_ms, read_cuts, read_reports

READ_MS = CONTEXT_MS + 2 * HOUR_MS  # Enough to see that what runs across a seam has lasted a day.


class Side(NamedTuple):
    seam_ms: int
    read_to_ms: int


class Surroundings(NamedTuple):
    """All but the points that the visits in a window rest on. It reaches as far as they do."""

    span: Span
    stays: list[Stay]
    facts: Facts


def midnight_ms(time_ms: int) -> int:
    return time_ms // DAY_MS * DAY_MS


def side_before(owner_id: int, time_ms: int, margins: int = 1) -> Side:
    return side_at(owner_id, midnight_ms(point_before_ms(owner_id, time_ms) - margins * CONTEXT_MS), margins)


def side_at(owner_id: int, seam_ms: int, margins: int = 1) -> Side:
    return Side(seam_ms, point_before_ms(owner_id, point_before_ms(owner_id, seam_ms) - margins * READ_MS))


def side_after(owner_id: int, time_ms: int) -> Side:
    next_ms = point_after_ms(owner_id, time_ms)
    seam_ms = midnight_ms(next_ms + CONTEXT_MS - HOUR_MS) + DAY_MS  # A slice ends at midnight, and needs no third day.
    if next_ms == time_ms:
        return Side(seam_ms, seam_ms + READ_MS)
    return Side(seam_ms, point_after_ms(owner_id, point_after_ms(owner_id, seam_ms) + READ_MS) + 1)


def rows_during(model: type[Model], owner_id: int, span: Timed, columns: str) -> list[Any]:
    """The times and other columns of stays, visits or trips. None overlap, so at most one begins before the span."""
    own = f"FROM {model._meta.db_table} WHERE owner_id = %(owner)s"
    times = ", ".join(EpochMs.template % {"expressions": column} for column in ("start", '"end"'))
    sql = f"""
        SELECT {times}, {columns} {own} AND start < %(end)s AND "end" > %(start)s
        AND start >= coalesce((SELECT max(start) {own} AND start <= %(start)s), %(start)s) ORDER BY start
    """
    return fetch_rows(sql, {"owner": owner_id, "start": bound(span.start_ms), "end": bound(span.end_ms)})


def surroundings_of(owner_id: int, span: Span) -> Surroundings:
    is_first = True
    while True:
        stays = list(map(Stay._make, rows_during(models.Stay, owner_id, span, "lat, lon, accuracy_m, witnessed")))
        span = extent([span, *stays])
        (visits, trips), (cuts, remnants) = read_reports(owner_id, *span), read_cuts(owner_id, *span)
        corrections = _corrections(owner_id, span)
        # Reports follow one another without end, so only the nearest widen the span.
        reported: list[Timed] = [*visits, *remnants] if is_first else []
        wider = extent([span, *reported, *_spans_near(corrections, span)])
        if wider == span:
            return Surroundings(span, stays, Facts(visits, trips, corrections, cuts, remnants))
        span, is_first = wider, False


def _corrections(owner_id: int, span: Span) -> list[Correction]:
    start, end = map(bound, span)
    touches = (
        Q(start__lte=end, end__gte=start) | Q(start__range=(start, end)) | Q(new_start__lte=end, new_end__gte=start)
    )
    rows = models.Correction.objects.filter(
        touches & Q(edit__in=TIMELINE_EDITS) | Q(edit=Edit.SET_WAY_MODE), owner_id=owner_id
    )
    return load_corrections(rows.in_force())


def _spans_near(corrections: Sequence[Correction], span: Span) -> list[Span]:
    """A visit that was retimed to years away does not bring in the years between."""
    pairs = (pair for one in corrections for pair in ((one.start_ms, one.end_ms), (one.new_start_ms, one.new_end_ms)))
    spans = (Span(start_ms, end_ms or start_ms) for start_ms, end_ms in pairs if start_ms is not None)
    return [near for near in spans if near.start_ms <= span.end_ms + DAY_MS and near.end_ms >= span.start_ms - DAY_MS]


def across[S: Timed](spans: Sequence[S], time_ms: int) -> S | None:
    return next(iter(spans[overlapping(spans, time_ms, time_ms)]), None)


def agree_at(ones: Sequence[Stay], others: Sequence[Stay], seam_ms: int) -> bool:
    """Whether the same stay, or none, runs across a seam. Of a long one, a window has not seen the start."""
    one, other = across(ones, seam_ms), across(others, seam_ms)
    if one is None or other is None:
        return one is other
    if max(one.start_ms, other.start_ms) > seam_ms - LONG_STAY_MS:
        return one._replace(end_ms=other.end_ms) == other
    return _are_together(one, other)


def _are_together(one: Stay, other: Stay) -> bool:
    away_m = distance_m(one.lat_deg, one.lon_deg, other.lat_deg, other.lon_deg)
    return bool(away_m <= TOGETHER_M + one.accuracy_m + other.accuracy_m)


def joined(earlier: Sequence[Stay], later: Sequence[Stay], seam_ms: int, *, only_if_near: bool) -> list[Stay]:
    """The stays of one list up to a seam and those of another from there. One that both have across it stays whole."""
    head, tail = across(earlier, seam_ms), across(later, seam_ms)
    if head and tail and (not only_if_near or _are_together(head, tail)):
        middle = [head._replace(end_ms=tail.end_ms)]
    else:
        middle = list(filter(None, (head and head._replace(end_ms=seam_ms), tail and tail._replace(start_ms=seam_ms))))
    before = [stay for stay in earlier if stay.end_ms <= seam_ms]
    return [*before, *middle, *(stay for stay in later if stay.start_ms >= seam_ms)]
