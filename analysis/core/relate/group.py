"""From the points of several individuals, be they phones or collars, to series on one clock."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.lib.recfunctions import unstructured_to_structured
from numpy.typing import NDArray

from analysis.core.geo import centre
from analysis.core.items import TRACK_POINT, Position, Reason
from analysis.core.relate.clock import VISIT_RECORD, SamplingClock, Series, Whereabouts, sample
from analysis.core.relate.drift import with_changes
from analysis.core.timeline.build import build_timeline
from analysis.core.world import Airport, Locality
from base.times import MINUTE_MS
from ingest.columns import Points

ROUND_MINUTES = np.array([1, 2, 3, 4, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 300, 360, 480, 720, 1440])
SPARSE_MS = 4 * MINUTE_MS  # Fixes this far apart are too few to be averaged: a grazing animal would look parked.
BURST_MS = 10_000  # Some collars wake on a schedule and take several fixes in a row.


class OpenGround:
    """A World with no sea and no airports: a seal or a gull is at fault in neither."""

    def zones(self, lat_deg: NDArray, lon_deg: NDArray) -> list[str]:
        return ["UTC"] * len(lat_deg)

    def over_land(self, lat_deg: NDArray, lon_deg: NDArray) -> NDArray[np.bool_]:
        return np.ones(len(lat_deg), bool)

    def at_sea(self, lat_deg: NDArray, lon_deg: NDArray) -> NDArray[np.bool_]:
        return np.zeros(len(lat_deg), bool)

    def locality(self, lat_deg: float, lon_deg: float) -> Locality:
        return Locality("UTC")

    def airport_near(self, lat_deg: float, lon_deg: float, within_m: float) -> Airport | None:
        return None


def usual_interval_ms(group: Mapping[str, Points]) -> int:
    """The round interval nearest to that of the typical individual."""
    minutes = np.median([_interval_ms(points) for points in group.values()]) / MINUTE_MS
    return int(ROUND_MINUTES[np.abs(np.log(ROUND_MINUTES / minutes)).argmin()]) * MINUTE_MS


def on_one_clock(
    group: Mapping[str, Points], within_m: float, every_ms: int, zone_at: Callable[[Position], str] | None = None
) -> dict[str, Series]:
    """With `zone_at`, also find where routines change, which only the routine model asks."""
    everyone = Points.concatenate(list(group.values()))
    middle = _middle(everyone)
    # Tick when most fixes are taken, or a collar's would fall now to one tick and now to the next.
    phase_ms = int(np.bincount(everyone.time_ms % every_ms // MINUTE_MS).argmax()) * MINUTE_MS
    clock = SamplingClock.at(middle.lon_deg, every_ms, phase_ms)
    series = {name: sample(_whereabouts(points, every_ms), clock, within_m) for name, points in group.items()}
    if zone_at is None:
        return series
    return {name: with_changes(series[name], clock, zone_at(_middle(points))) for name, points in group.items()}


def _middle(points: Points) -> Position:
    return centre(points.lat_deg, points.lon_deg)


def _interval_ms(points: Points) -> float:
    gaps_ms = np.diff(points.time_ms)
    between_bursts_ms = gaps_ms[gaps_ms > BURST_MS]
    is_continuous = 2 * between_bursts_ms.sum() <= gaps_ms.sum() or len(between_bursts_ms) < len(gaps_ms) / 100
    return MINUTE_MS if is_continuous else float(np.median(between_bursts_ms))


def _whereabouts(points: Points, every_ms: int) -> Whereabouts:
    timeline = build_timeline(points, OpenGround())
    rows = [(v.start_ms, v.end_ms, v.lat_deg, v.lon_deg, v.accuracy_m) for v in timeline.visits]
    visits, tracks = np.array(rows, VISIT_RECORD), [trip.track.copy() for trip in timeline.trips]
    if not (points.accuracy_m > 0).any():  # Unknown is not bad, so the timeline's guess at it must not count.
        for part in (visits, *tracks):
            part["accuracy_m"] = np.nan
    interval_ms = _interval_ms(points)
    if interval_ms < SPARSE_MS:
        return Whereabouts(visits, tracks)
    kept = points[timeline.reasons == Reason.KEPT]
    fixes = unstructured_to_structured(
        np.column_stack([kept.time_ms, kept.lat_deg, kept.lon_deg, kept.accuracy_m]), TRACK_POINT
    )
    return Whereabouts(visits, tracks, fixes, int(min(every_ms, interval_ms)) // 2)
