"""From one person's points to their visits and trips. docs/method-timeline.md gives the reasons."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.corrections import Correction
from analysis.core.items import Reason, Stay, Timeline
from analysis.core.timeline import cuts as deleted
from analysis.core.timeline.accuracy import assume_accuracies, credit_steadiness
from analysis.core.timeline.carried import Opening, carried_fixes
from analysis.core.timeline.copies import find_originals
from analysis.core.timeline.edits import edit_modes, edit_points, edit_visits, mark_corrected
from analysis.core.timeline.filters import find_reasons
from analysis.core.timeline.fixes import Fixes, Rows, to_fixes
from analysis.core.timeline.flights import find_flown_over, mark_airport_waits
from analysis.core.timeline.reported import Witnesses, label_reported_modes, use_reported_lengths, weigh_visits
from analysis.core.timeline.sites import with_sites
from analysis.core.timeline.stays import LONG_STAY_MS, find_stays
from analysis.core.timeline.trips import label_steps, trip_lengths_m, trips_of
from analysis.core.timeline.visits import Span, positions_deg, visits_of
from analysis.core.world import World
from base.times import DAY_MS, EARLIEST_MS
from ingest.columns import Points
from ingest.reports import Cut, Remnant, ReportedTrip, ReportedVisit

CONTEXT_MS = DAY_MS


class Facts(NamedTuple):
    """All that a timeline rests on besides points."""

    reported_visits: Sequence[ReportedVisit]
    reported_trips: Sequence[ReportedTrip]
    corrections: Sequence[Correction]  # Oldest first.
    cuts: Sequence[Cut]
    remnants: Sequence[Remnant]


class Observed(NamedTuple):
    reasons: NDArray[np.uint8]
    fixes: Fixes  # Those of the carried device.
    stays: list[Stay]
    facts: Facts  # Those that are in force.
    carried_by_day: dict[int, int]  # The device, at the end of each UTC day that has a fix.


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
    """`points` are in `distinct()` order, and `software` names what collected each device's points."""
    facts = Facts(reported_visits, reported_trips, corrections, cuts, remnants)
    return interpret(observe(points, facts, world, software), world)


def observe(
    points: Points, facts: Facts, world: World, software: Mapping[int, str], opening: Opening = None
) -> Observed:
    """Filter the points, follow the carried device, and find the stays.

    The result is local: a rejection, or either end of a stay, depends only on what lies within CONTEXT_MS of it, and on
    the points next to that. Only which of several devices at rest is the carried one can go back further. So a window
    of a history is told which that was at its start, and gives away from its ends the same as the whole.
    """
    visits = deleted.without_parts(facts.reported_visits, facts.cuts)
    trips = deleted.without_parts(facts.reported_trips, facts.cuts)
    cuts = deleted.cuts_in_force(facts.cuts, points, [*visits, *trips])
    whole_cuts = [cut for cut in cuts if cut in facts.cuts]
    openings = {EARLIEST_MS: opening, **deleted.positions_after(whole_cuts, facts.remnants)}
    reasons, (fixes, carried_by_day) = _usable_fixes(points, world, software, facts.corrections, openings)
    credit_steadiness(fixes)
    stays = [stay for part in deleted.between(fixes, cuts) for stay in _stays_in(part, world)]
    in_force = facts._replace(reported_visits=visits, reported_trips=trips, cuts=cuts)
    return Observed(reasons, fixes, stays, in_force, carried_by_day)


def interpret(observed: Observed, world: World) -> Timeline:
    """Make visits of the stays, reports and corrections, and cut the rest into trips.

    A visit needs whole stays, which may reach far beyond the points. A trip needs the points within CONTEXT_MS of it.
    """
    reasons, fixes, stays, (reported_visits, reported_trips, corrections, cuts, remnants), _ = observed
    if reported_visits or reported_trips:
        visits = weigh_visits(stays, reported_visits, reported_trips, Witnesses(fixes), world)
    else:
        visits = visits_of(stays, world)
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


def _stays_in(fixes: Fixes, world: World) -> list[Stay]:
    found, witnesses = find_stays(fixes), Witnesses(fixes)
    found = found[~find_flown_over(found, fixes, world)]
    columns = (found["start_ms"], found["end_ms"], *positions_deg(found), found["accuracy_m"].round(1))
    stays = [
        Stay._make((*row, witnesses.saw(Span(row[0], min(row[1], row[0] + LONG_STAY_MS)))))
        for row in zip(*(column.tolist() for column in columns), strict=True)
    ]
    return with_sites(stays, fixes, witnesses.saw)


def _usable_fixes(
    points: Points,
    world: World,
    software: Mapping[int, str],
    corrections: Sequence[Correction],
    openings: Mapping[int, Opening],
) -> tuple[NDArray[np.uint8], tuple[Fixes, dict[int, int]]]:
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
    return reasons, carried_fixes(
        fixes, np.flatnonzero(is_original & (reasons == Reason.KEPT)), points.device, openings
    )


def _by_device(rows: Rows, device: NDArray[np.int32]) -> list[Rows]:
    if not rows.size or device.min() == device.max():
        return [rows] if rows.size else []
    rows = rows[np.argsort(device[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(device[rows])) + 1)
