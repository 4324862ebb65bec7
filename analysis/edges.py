"""What points show at the edges of a span. Run as a program, it answers pickled edges with their remnants."""

import pickle
import sys
from typing import Any

import numpy as np

from analysis.core.geo import distance_m
from analysis.core.items import Reason
from analysis.core.timeline.build import build_timeline
from analysis.core.timeline.cuts import remnants_of
from analysis.geodata.world import offline_world
from ingest.columns import Points
from ingest.reports import WITNESS_WITHIN_M, Remnant


def remnants_at(edge_ms: int, is_start: bool, points: Points, facts: dict[str, Any]) -> list[tuple[Remnant, Points]]:
    """Each with the one point that best shows it."""
    timeline = build_timeline(points, offline_world(), **facts)
    points, found = points[timeline.reasons == Reason.KEPT], []
    for remnant in remnants_of(timeline, edge_ms, is_start=is_start) if points else ():
        away_m = distance_m(points.lat_deg, points.lon_deg, remnant.lat_deg, remnant.lon_deg)
        is_far = away_m > WITNESS_WITHIN_M + remnant.accuracy_m
        is_within = (remnant.start_ms <= points.time_ms) & (points.time_ms < remnant.end_ms)
        best = np.lexsort((abs(points.time_ms - edge_ms), ~is_within, is_far))[:1]
        if remnant.mode or not is_far[best].any():
            found.append((remnant, points[best]))
    return found


if __name__ == "__main__":
    pickle.dump([remnants_at(*edge) for edge in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
