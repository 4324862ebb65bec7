"""From one person's points to their visits and trips. docs/method-timeline.md gives the reasons."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from analysis.core.corrections import Correction
from analysis.core.items import Reason, Timeline
from analysis.core.timeline import cuts as deleted
from analysis.core.timeline.accuracy import assume_accuracies, credit_steadiness
from analysis.core.timeline.carried import carried_fixes
from analysis.core.timeline.copies import find_originals
from analysis.core.timeline.edits import edit_modes, edit_points, edit_visits, mark_corrected
from analysis.core.timeline.filters import find_reasons
from analysis.core.timeline.fixes import Fixes, Rows, to_fixes
from analysis.core.timeline.flights import find_flown_over, mark_airport_waits
from analysis.core.timeline.reported import Witnesses, label_reported_modes, use_reported_lengths, weigh_visits
from analysis.core.timeline.stays import find_stays
from analysis.core.timeline.trips import label_steps, trip_lengths_m, trips_of
from analysis.core.timeline.visits import visits_of
from analysis.core.world import World
from base.times import DAY_MS
from ingest.columns import Points
from ingest.reports import Cut, Remnant, ReportedTrip, ReportedVisit

CONTEXT_MS = DAY_MS


def build_timeline(
    points: Points,
    world: World,
    *,
    software: Mapping[int, str] = MappingProxyType({}),
    reported_visits: Sequence[ReportedVisit] = (),
    reported_trips: Sequence[ReportedTrip] = (),
    corrections: Sequence[Correction] = (),
    cuts: Sequence[Cut] = (),
    remnants: Sequence[Remnant] = (),
) -> Timeline:
    """Filter the points, follow the carried device, find the visits, and cut the rest into trips.

    `points` are in `distinct()` order, `software` names what collected each device's points, and
    `corrections` come oldest first. The result is local: an item or a rejection depends only on what
    lies within CONTEXT_MS of it or of its neighbouring items, and on the points next to those. So a
    window of a history gives, away from its ends, the very same items as the whole.
    """
    reasons, fixes = _usable_fixes(points, world, software, corrections)
    credit_steadiness(fixes)
    reported_visits = deleted.without_parts(reported_visits, cuts)
    reported_trips = deleted.without_parts(reported_trips, cuts)
    cuts = deleted.cuts_in_force(cuts, points, [*reported_visits, *reported_trips])
    visits = []
    for part in deleted.between(fixes, cuts):
        stays = find_stays(part)
        visits += visits_of(stays[~find_flown_over(stays, part, world)], world)
    if reported_visits or reported_trips:
        visits = weigh_visits(visits, reported_visits, reported_trips, Witnesses(fixes), world)
    deleted.add_remnant_visits(visits, remnants, fixes, world)
    unlisted = edit_visits(visits, corrections, world)

    ends = deleted.trip_ends(cuts, remnants)
    at_rest = sorted(visits + unlisted, key=lambda visit: visit.start_ms)
    steps = label_steps(deleted.with_trip_ends(fixes, ends), at_rest, world, cuts)
    deleted.label_trip_ends(steps, ends)
    if reported_trips:
        label_reported_modes(steps, reported_trips)
    corrected_ms = edit_modes(steps, corrections)
    lengths_m = trip_lengths_m(steps)
    if reported_trips:
        use_reported_lengths(steps, lengths_m, reported_trips, Witnesses(fixes))
    trips = mark_corrected(trips_of(steps, lengths_m, world), corrected_ms)
    trips = [deleted.without_deleted_airports(trip, ends) for trip in trips]
    mark_airport_waits(visits, trips, world)
    return Timeline(visits, trips, reasons)


def _usable_fixes(
    points: Points, world: World, software: Mapping[int, str], corrections: Sequence[Correction]
) -> tuple[NDArray[np.uint8], Fixes]:
    fixes = to_fixes(points)
    copies, originals = find_originals(fixes, points)
    is_original = np.ones(len(points), bool)
    is_original[copies] = False
    rows_by_device = _by_device(np.flatnonzero(is_original), points.device)
    for rows in rows_by_device:
        assume_accuracies(fixes, points, rows)
    reasons = find_reasons(points, fixes, rows_by_device, world, software)
    reasons[copies] = reasons[originals]
    edit_points(points, reasons, corrections)
    return reasons, carried_fixes(fixes, np.flatnonzero(is_original & (reasons == Reason.KEPT)), points.device)


def _by_device(rows: Rows, device: NDArray[np.int32]) -> list[Rows]:
    if not rows.size or device.min() == device.max():
        return [rows] if rows.size else []
    rows = rows[np.argsort(device[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(device[rows])) + 1)
