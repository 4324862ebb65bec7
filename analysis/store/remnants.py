"""Before a span is deleted, keep the outside parts of what its points showed at either edge."""

import numpy as np

from accounts.holdings import Selection
from accounts.models import Device
from analysis.core.corrections import POINT_EDITS
from analysis.core.geo import distance_m
from analysis.core.items import Reason
from analysis.core.timeline.build import build_timeline
from analysis.core.timeline.cuts import remnants_of
from analysis.geodata.world import offline_world
from analysis.models import Correction
from analysis.store.rows import load_corrections
from base.times import DAY_MS, EARLIEST_MS, LATEST_MS, from_ms
from ingest.reading import read_cuts, read_points, read_reports
from ingest.removal import keep_remnant

REACH_MS = 3 * DAY_MS  # No visit or trip bridges a longer silence.
WITNESS_WITHIN_M = 500


def keep_remnants(span: Selection) -> None:
    for edge_ms in {span.start_ms, span.end_ms} - {EARLIEST_MS, LATEST_MS}:
        _keep_at(span, edge_ms)


def _keep_at(span: Selection, edge_ms: int) -> None:
    """The stored timeline will not do: it may be behind, and its corrections may yet be undone."""
    window = span.owner_id, edge_ms - REACH_MS, edge_ms + REACH_MS
    if not (points := read_points(*window)):
        return
    (visits, trips), (cuts, remnants) = read_reports(*window), read_cuts(*window)
    of_points = span.own(Correction).filter(edit__in=POINT_EDITS, start__range=list(map(from_ms, window[1:])))
    timeline = build_timeline(
        points,
        offline_world(),
        software=dict(span.own(Device).values_list("pk", "software")),
        reported_visits=visits,
        reported_trips=trips,
        corrections=load_corrections(of_points),
        cuts=cuts,
        remnants=remnants,
    )
    points = points[timeline.reasons == Reason.KEPT]
    for remnant in remnants_of(timeline, edge_ms, is_start=edge_ms == span.start_ms) if points else ():
        away_m = distance_m(points.lat_deg, points.lon_deg, remnant.lat_deg, remnant.lon_deg)
        is_far = away_m > WITNESS_WITHIN_M + remnant.accuracy_m
        is_within = (remnant.start_ms <= points.time_ms) & (points.time_ms < remnant.end_ms)
        best = np.lexsort((abs(points.time_ms - edge_ms), ~is_within, is_far))[:1]
        if remnant.mode or not is_far[best].any():
            keep_remnant(span.owner_id, remnant, points[best])
