"""Home and work as dated periods (Kirmse et al. 2011, 3.3.2), weighed by time and not by points.

Every day gives each candidate place a score, and "nowhere" a fixed one. A change of home or job has to earn its cost
over many days, so a holiday is not a move. docs/method-places.md gives the reasons for each figure.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import to_degrees
from analysis.core.places.clustering import NO_CLUSTER
from analysis.core.places.items import Finding, Period
from analysis.core.places.periods import best_stretches
from analysis.core.places.visit_columns import VisitColumns
from base.times import DAY_MS, HOUR_MS

MAX_CANDIDATES = 40

NIGHT_ENDS_MS = 6 * HOUR_MS
NIGHT_BONUS = 0.5  # With more, a night shift would outweigh the day at home.
DAY_SLEEPER_MS = 10 * HOUR_MS  # So long at one place in a day counts as a night there.
LEAST_KNOWN_MS = 12 * HOUR_MS  # A day known for less than this counts for less.
NO_HOME_SHARE = 0.3
MOVE_COST_DAYS = 6.0
FAR_MOVE_COST_DAYS = 18.0  # Weeks spent far away are more often a holiday than a move.
FAR_M = 50_000.0
PROVISIONAL_HOME_NIGHTS = 2
PROVISIONAL_HOME_SHARE = 0.6
SURE_HOME_NIGHTS = 10
LONGEST_HOLIDAY_DAYS = 100  # A season away, and back to the same door, is a journey.

DEAD_OF_NIGHT_MS = 3 * HOUR_MS
LOGGER_WAKES_WITHIN_M = 300.0  # One that is on only while moving stops and starts anywhere about the door.
NO_HOME_NIGHTS_SHARE = 0.2

NO_WORK_SHIFTS_A_DAY = 1.1 / 7
JOB_CHANGE_COST_SHIFTS = 4.0
LONGEST_SHIFT_MS = 16 * HOUR_MS
PROVISIONAL_WORK_SHIFTS = 2.5
SURE_WORK_SHIFTS = 7.0
DAYTIME_MS = (9 * HOUR_MS, 17 * HOUR_MS)

DAYS_TO_RULE_OUT = 21  # With fewer, finding nothing means "not enough to tell"...
KNOWN_SHARE_TO_RULE_OUT = 2 / 3  # ...as it does if less of the time is known, for the place may be in the rest.


class Found(NamedTuple):
    periods: list[Period]
    finding: Finding


@dataclass(frozen=True)
class _Evidence:
    """Amounts that each belong to one visit and one local day."""

    visit: NDArray[np.intp]
    day: NDArray[np.int64]
    amount: NDArray[np.float64]


class _Stretch(NamedTuple):
    visits: NDArray
    days: slice
    provisional: bool


def find_homes(visits: VisitColumns, labels: NDArray, centres_m: NDArray, called_home: NDArray) -> Found:
    """Home is where most of the day is spent, the night counting extra. That also holds for people who work nights."""
    visit, day, start_ms, end_ms = _split_at_midnight(visits)
    night_ms = np.clip(np.minimum(end_ms, NIGHT_ENDS_MS) - start_ms, 0, None)
    weight_ms = (end_ms - start_ms + NIGHT_BONUS * night_ms) * np.where(called_home[visit], 2, 1)
    days, day_row = np.unique(day, return_inverse=True)
    shares = _Evidence(visit, day, weight_ms / np.maximum(np.bincount(day_row, weight_ms), LEAST_KNOWN_MS)[day_row])
    # A day on which little is known, such as one logged run, says little against having a home.
    nowhere = NO_HOME_SHARE * np.bincount(day_row, shares.amount)
    stretches = []
    for rows, run_days in _stretches(shares, labels, days, nowhere, centres_m, MOVE_COST_DAYS, FAR_MOVE_COST_DAYS):
        by_night_ms, in_all_ms = (np.bincount(day_row[rows], ms[rows]) for ms in (night_ms, end_ms - start_ms))
        nights = np.count_nonzero((by_night_ms >= NIGHT_ENDS_MS / 2) | (in_all_ms >= DAY_SLEEPER_MS))
        is_sure = nights >= SURE_HOME_NIGHTS
        is_likely = nights >= max(PROVISIONAL_HOME_NIGHTS, PROVISIONAL_HOME_SHARE * (run_days.stop - run_days.start))
        if is_sure or is_likely or called_home[visit[rows]].any():
            stretches.append(_Stretch(visit[rows], run_days, not is_sure))
    if stretches:
        return _dated(_across_holidays(stretches, labels, days), visits, labels, centres_m, len(days))
    is_asleep = (start_ms <= DEAD_OF_NIGHT_MS) & (end_ms > DEAD_OF_NIGHT_MS)
    return _homes_by_nights(
        _Evidence(visit[is_asleep], day[is_asleep], np.ones(is_asleep.sum())), visits, labels, centres_m
    )


def _homes_by_nights(nights: _Evidence, visits: VisitColumns, labels: NDArray, centres_m: NDArray) -> Found:
    """Where no place has enough of the time, home may still be where the days most often end and begin."""
    days, doors = np.unique(nights.day), _nearest_doors(nights, visits, labels, centres_m)
    nowhere, costs = np.full(len(days), NO_HOME_NIGHTS_SHARE), (MOVE_COST_DAYS, FAR_MOVE_COST_DAYS)
    stretches = [
        _Stretch(nights.visit[rows], run_days, provisional=True)
        for rows, run_days in _stretches(nights, doors, days, nowhere, centres_m, *costs)
        if len(rows) >= SURE_HOME_NIGHTS and np.ptp(nights.day[rows]) >= DAYS_TO_RULE_OUT
    ]
    if stretches:
        return _dated(_across_holidays(stretches, doors, days), visits, doors, centres_m, len(days))
    is_known = len(days) >= DAYS_TO_RULE_OUT and len(days) >= KNOWN_SHARE_TO_RULE_OUT * np.ptp(days)
    return Found([], Finding.NONE if is_known else Finding.NOT_ENOUGH)


def _nearest_doors(nights: _Evidence, visits: VisitColumns, labels: NDArray, centres_m: NDArray) -> NDArray:
    """Labels in which the places with the most nights have taken in the visits around them."""
    slept_at, doors = labels[nights.visit], np.full(len(labels), NO_CLUSTER)
    counts = np.bincount(slept_at[slept_at != NO_CLUSTER])
    for label in np.argsort(-counts, kind="stable")[: min(MAX_CANDIDATES, np.count_nonzero(counts))]:
        is_near = np.linalg.norm(visits.xyz_m - centres_m[label], axis=1) <= LOGGER_WAKES_WITHIN_M
        doors[is_near & (doors == NO_CLUSTER)] = label
    return doors


def _across_holidays(stretches: list[_Stretch], labels: NDArray, days: NDArray) -> list[_Stretch]:
    """A home that is come back to in time was home all along."""
    kept: list[_Stretch] = []
    for back in stretches:
        for index, left in enumerate(kept):
            days_away = days[back.days.start] - days[left.days.stop - 1]
            if labels[left.visits[0]] == labels[back.visits[0]] and days_away <= LONGEST_HOLIDAY_DAYS:
                both, run_days = np.r_[left.visits, back.visits], slice(left.days.start, back.days.stop)
                kept[index:] = [_Stretch(both, run_days, left.provisional and back.provisional)]
                break
        else:
            kept.append(back)
    return kept


def find_works(
    visits: VisitColumns, labels: NDArray, centres_m: NDArray, at_home: NDArray, called_work: NDArray
) -> Found:
    """Work is where more than one shift a week is spent, over the days on which the person was also at home."""
    shifts = _shifts(visits, labels, at_home, called_work)
    visit, day, start_ms, end_ms = _split_at_midnight(visits)
    days = np.unique(day[(at_home | called_work)[visit]])
    counted = np.isin(shifts.day, days)
    shifts = _Evidence(shifts.visit[counted], shifts.day[counted], shifts.amount[counted])
    nowhere = np.full(len(days), NO_WORK_SHIFTS_A_DAY)
    stretches = []
    for rows, run_days in _stretches(shifts, labels, days, nowhere, centres_m, *[JOB_CHANGE_COST_SHIFTS] * 2):
        worked = shifts.amount[rows].sum()
        if worked >= PROVISIONAL_WORK_SHIFTS or called_work[shifts.visit[rows]].any():
            stretches.append(_Stretch(shifts.visit[rows], run_days, bool(worked < SURE_WORK_SHIFTS)))
    if stretches:
        return _dated(stretches, visits, labels, centres_m, len(days))
    known_ms = np.diff(np.clip([start_ms, end_ms], *DAYTIME_MS), axis=0)[0, np.isin(day, days)].sum()
    is_known = len(days) >= DAYS_TO_RULE_OUT and known_ms >= KNOWN_SHARE_TO_RULE_OUT * np.ptp(DAYTIME_MS) * len(days)
    return Found([], Finding.NONE if is_known else Finding.NOT_ENOUGH)


def _split_at_midnight(visits: VisitColumns) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Each visit's part of each local day: the visit, the day, and its start and end as times of that day."""
    first_day, local_end_ms = visits.local_start_ms // DAY_MS, visits.local_end_ms
    day_counts = local_end_ms // DAY_MS - first_day + 1
    visit = np.repeat(np.arange(len(visits)), day_counts)
    day = first_day[visit] + np.arange(len(visit)) - (np.cumsum(day_counts) - day_counts)[visit]
    start_ms, end_ms = (np.clip(ms[visit] - day * DAY_MS, 0, DAY_MS) for ms in (visits.local_start_ms, local_end_ms))
    return visit, day, start_ms, end_ms


def _shifts(visits: VisitColumns, labels: NDArray, at_home: NDArray, called_work: NDArray) -> _Evidence:
    """How much of a shift each visit is: two hours at a place in a day are none, and six are a whole one."""
    # Days turn at 04:00 here, so that both halves of a night shift with a break fall on one.
    day, since_four_ms = np.divmod(visits.local_start_ms - 4 * HOUR_MS, DAY_MS)
    is_overnight = since_four_ms + visits.duration_ms > DAY_MS
    # Someone who worked all night goes home to sleep. Someone who slept over gets on with the day.
    rests_after = np.append((at_home & (visits.duration_ms >= 4 * HOUR_MS))[1:], False)
    is_weekend = (day + 3) % 7 >= 5  # Day 0 was a Thursday.
    is_evening = since_four_ms >= 12 * HOUR_MS
    worth = np.select([is_overnight, is_weekend, is_evening], [0.75 * rests_after, 0.5, 0.75], 1.0)

    rows = np.flatnonzero((labels != NO_CLUSTER) & ~at_home & (visits.duration_ms <= LONGEST_SHIFT_MS))
    _, group = np.unique(day[rows] * (len(visits) + 1) + labels[rows], return_inverse=True)
    hours = visits.duration_ms[rows] / HOUR_MS
    hours_that_day = np.bincount(group, hours)[group]
    shift = np.where(called_work[rows], 1.0, np.clip((hours_that_day - 2) / 4, 0, 1) * worth[rows])
    return _Evidence(rows, day[rows], shift * hours / np.maximum(hours_that_day, 1e-9))


def _stretches(
    evidence: _Evidence,
    labels: NDArray,
    days: NDArray,
    nowhere: NDArray,
    centres_m: NDArray,
    cost: float,
    far_cost: float,
) -> list[tuple[NDArray, slice]]:
    """The runs of days that one place wins, each with the rows of evidence for it."""
    label = labels[evidence.visit]
    usable = (label != NO_CLUSTER) & (evidence.amount > 0)
    if not usable.any():
        return []
    totals = np.bincount(label[usable], evidence.amount[usable])
    candidates = np.argsort(-totals, kind="stable")[: min(MAX_CANDIDATES, np.count_nonzero(totals))]
    day_row = np.searchsorted(days, evidence.day)
    rows_of = [np.flatnonzero(usable & (label == candidate)) for candidate in candidates]
    scores = np.stack([*(np.bincount(day_row[rows], evidence.amount[rows], len(days)) for rows in rows_of), nowhere], 1)

    apart_m = np.linalg.norm(centres_m[candidates, None] - centres_m[candidates], axis=2)
    switch_cost = np.pad(np.where(apart_m > FAR_M, far_cost, cost), (0, 1), constant_values=far_cost)
    np.fill_diagonal(switch_cost, 0)
    stretches = []
    for state, run_days in best_stretches(scores, switch_cost):
        if state < len(candidates):
            rows = rows_of[state]
            stretches.append((rows[(run_days.start <= day_row[rows]) & (day_row[rows] < run_days.stop)], run_days))
    return stretches


def _dated(
    stretches: list[_Stretch], visits: VisitColumns, labels: NDArray, centres_m: NDArray, day_count: int
) -> Found:
    """Periods run from their first visit, until the next begins. The ends of the history are left open."""
    periods = []
    for stretch, following in zip(stretches, [*stretches[1:], None], strict=False):
        first, last = stretch.visits.min(), stretch.visits.max()
        from_ms = int(visits.start_ms[first]) if stretch.days.start > 0 else None
        until_ms = int(visits.end_ms[last]) if stretch.days.stop < day_count else None
        if following and following.days.start == stretch.days.stop:
            until_ms = int(visits.start_ms[following.visits.min()])
        lat_deg, lon_deg = to_degrees(centres_m[labels[first]])
        periods.append(Period(float(lat_deg), float(lon_deg), from_ms, until_ms, stretch.provisional))
    return Found(periods, Finding.FOUND)
