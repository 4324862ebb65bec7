"""In a worker: run the test on two stored timelines."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np

from analysis.core.geo import centre
from analysis.core.items import TRACK_POINT
from analysis.core.relate.clock import VISIT_RECORD, SamplingClock, Whereabouts, pair_up, sample
from analysis.core.relate.drift import with_changes
from analysis.core.relate.significance import relate
from analysis.models import Trip, Visit
from analysis.models.columns import EpochMs
from analysis.schedule import is_catching_up
from base.times import from_ms
from jobs.kinds import NotYet, Run, Turns
from together.comparisons.summaries import EVERY_MS, Summary, totals, when_and_where
from together.computing import TellShare, compute, unfinished
from together.models import Comparison

CATCHING_UP_S = 10


class Compared(NamedTuple):
    totals: Summary
    meetings: Summary
    previews: dict[int, Summary]  # By person.


def run_comparison(run: Run) -> Turns:
    rows = unfinished(Comparison, run)
    if (comparison := rows.first()) is None:
        return
    people = (comparison.link.inviter_id, comparison.link.invitee_id)
    if any(map(is_catching_up, people)):  # A result is frozen, so it must not be of half an import.
        raise NotYet(CATCHING_UP_S)
    histories = [_read(person, *comparison.span_ms) for person in people]
    yield from compute(rows, partial(_compute, comparison, people, histories), _store)


def _compute(
    comparison: Comparison, people: tuple[int, int], histories: list[tuple[Whereabouts, str]], report: TellShare
) -> Compared:
    """Progress goes in fixed steps, which tell nothing of how much either has recorded."""
    report(0.3)
    clock = _clock_for([known for known, _ in histories])
    a, b = (with_changes(sample(known, clock, comparison.within_m), clock, zone) for known, zone in histories)
    report(0.6)
    outcome = relate(a, b, comparison.within_m)
    report(0.9)
    pair = pair_up(a, b, comparison.within_m)
    meetings = when_and_where(pair.days, a.xyz_m[np.isin(a.days, pair.days)], pair.is_meeting)
    previews = {person: _preview(known) for person, (known, _) in zip(people, histories, strict=True)}
    return Compared(totals(outcome), meetings, previews)


def _preview(known: Whereabouts) -> Summary:
    """The meetings with someone who was always there. Even its clock owes nothing to the other's history."""
    series = sample(known, _clock_for([known]), np.inf)
    return when_and_where(series.days, series.xyz_m, series.is_known)


def _store(comparison: Comparison, result: Compared) -> None:
    comparison.totals = result.totals
    if result.totals["hours"] is not None:
        comparison.meetings = result.meetings
        for person, preview in result.previews.items():
            comparison.disclosures.create(owner_id=person, preview=preview)


def _read(owner_id: int, start_ms: int, end_ms: int) -> tuple[Whereabouts, str]:
    """Someone's timeline, cut to the range approved, and their usual time zone in it."""
    overlap = {"owner_id": owner_id, "start__lt": from_ms(end_ms), "end__gt": from_ms(start_ms)}
    columns = (EpochMs("start"), EpochMs("end"), "lat", "lon", "accuracy_m", "zone")
    rows = list(Visit.objects.filter(**overlap).order_by("start").values_list(*columns))
    visits = np.array([row[:-1] for row in rows], VISIT_RECORD)
    visits["start_ms"], visits["end_ms"] = visits["start_ms"].clip(min=start_ms), visits["end_ms"].clip(max=end_ms - 1)
    packed = Trip.objects.filter(**overlap).order_by("start").values_list("track", flat=True)
    tracks = (np.frombuffer(track, TRACK_POINT) for track in packed)
    in_range = [track[(track["time_ms"] >= start_ms) & (track["time_ms"] < end_ms)] for track in tracks]
    zones = Counter(row[-1] for row in rows)
    return Whereabouts(visits, in_range), max(zones, key=zones.__getitem__, default="UTC")


def _clock_for(people: list[Whereabouts]) -> SamplingClock:
    visits = np.concatenate([known.visits for known in people])
    return SamplingClock.at(centre(visits["lat_deg"], visits["lon_deg"]).lon_deg if len(visits) else 0, EVERY_MS)
