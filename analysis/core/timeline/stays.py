"""Find where the person stood still: one sweep in time order, which weighs each point by its accuracy.

A stay may last for months, yet neither of its ends depends on its middle. Its centre is that of its first day, and from
then on new points are compared with the centre of the latest ones, which is taken afresh at each UTC midnight.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.timeline.centres import (
    ERRORS,
    STAY_RECORD,
    TOWER_ERRORS,
    StayRecord,
    add,
    begin,
    fits,
    look_ahead,
    pull,
)
from analysis.core.timeline.fixes import Fixes, accurate_from, apart_m, elapsed_s, is_vague, noise_m
from analysis.core.timeline.stay_edges import LONGEST_SILENCE_S, SETTLED_S, arrival_ms, departure_ms, pace_from
from base.times import DAY_MS, HOUR_MS

LONG_STAY_MS = DAY_MS
RECENT_PART_MS = 12 * HOUR_MS
CENTRING_PASSES = 3

SHORTEST_STAY_S = 9 * 60  # Finds a ten-minute visit, and no red light or level crossing.
SHORTEST_SPARSE_STAY_S = 7.5 * 60  # With points minutes apart, ten minutes can measure this little.
SHORTEST_VAGUE_STAY_S = 30 * 60  # In less, a walker does not leave one cell tower's reach.

STRAY_S = 5 * 60  # Points may stray for this long, or twice in a row, and come back.
STRAY_POINTS = 2

DRIFT_FROM_S, DRIFT_UNTIL_S = 90, 180  # A point is compared with the mean of those this much further in,
DRIFT_SILENCE_S = 5 * 60  # or else with the next, up to this.
DRIFT_M = 30.0
ESTABLISHED_S = 20 * 60  # After this, the centre is a better yardstick than a point or two.
STROLL_MPS = 0.15
HALF_A_WALK_MPS = 0.4  # As the crow flies. A faster drift is more like walking on than standing still.
ON_FOOT_MPS = 2.0

JOINED_WITHIN_M = 100.0
LONE_ERRORS = 4.0  # One reading in a hundred or so is this far off, which is likelier than a walk that no point saw.
WANDER_S = 3600
OUTING_M = 150.0  # Going no farther than this between two stays at one position is not leaving.


def find_stays(fixes: Fixes) -> NDArray[np.void]:
    """STAY_RECORD records in time order. No two overlap."""
    room = int(np.minimum(np.diff(fixes["time_ms"]) / 1000, 2 * SHORTEST_STAY_S).sum() // SHORTEST_SPARSE_STAY_S) + 2
    stays = np.zeros(room, STAY_RECORD)
    return stays[: _sweep(fixes, stays, np.zeros(3, STAY_RECORD))].copy()


@njit(cache=True)
def _sweep(fixes: Fixes, stays: NDArray, scratch: NDArray) -> int:
    count = seed = free = 0
    while seed < len(fixes):
        stay = stays[count]
        begin(stay, fixes, seed)
        goes_on = _gather(stay, fixes, fixes[seed].time_ms + LONG_STAY_MS)
        reached = stay.last
        if _could_last(stay, fixes):
            _trim(stay, fixes, scratch[0])
            look_ahead(stay, fixes)
            stay.start_ms = arrival_ms(stay, fixes, free, stays[count - 1].end_ms if count else fixes[0].time_ms)
            stay.end_ms = departure_ms(stay, fixes)
            if _is_long_enough(stay, fixes) and not _is_stroll(stay, fixes, scratch[0], scratch[1]):
                if count and _continues(_as_lately(stays[count - 1], fixes, scratch), stay, fixes):
                    _absorb(stays[count - 1], stay)
                else:
                    count += 1
                if goes_on:
                    _prolong(stays[count - 1], fixes, reached, scratch)
                seed = free = stays[count - 1].last + 1
                continue
        seed += 1 + (reached - seed) // 4  # A nearer seed would gather the same points again.
    for number in range(count):
        if _is_long(stays[number]):
            _centre_on_first_day(stays[number], fixes, scratch[0])
    return count


@njit(cache=True)
def _gather(stay: StayRecord, fixes: Fixes, until_ms: int) -> bool:
    """Grow a stay for as long as the points after it fit its centre. True if it passed a midnight after `until_ms`.

    Beside accurate points a vague one neither moves the centre nor prolongs the stay. It only shows
    that the phone was on. A stay of vague points ends at the first accurate one.
    """
    strays, first_stray, last_stray = 0, stay.last, stay.last
    for i in range(stay.last + 1, len(fixes)):
        fix = fixes[i]
        if elapsed_s(fixes[stay.last], fix) > LONGEST_SILENCE_S or (is_vague(stay) and not is_vague(fix)):
            break
        is_inside = fits(stay, fix)
        if is_inside and is_vague(fix) != is_vague(stay):
            continue
        if is_inside and (strays == 0 or apart_m(stay, fix) < apart_m(fixes[last_stray], fix)):
            if strays and _was_away(stay, fixes, strays, elapsed_s(fixes[first_stray], fix)):
                break
            add(stay, fixes, i)
            if fix.time_ms // DAY_MS * DAY_MS >= until_ms:
                return True
            strays = 0
            continue
        first_stray, last_stray, strays = first_stray if strays else i, i, strays + 1
        is_settled = elapsed_s(fixes[stay.first], fixes[stay.last]) >= SETTLED_S
        if not is_settled or (strays > STRAY_POINTS and elapsed_s(fixes[first_stray], fix) > STRAY_S):
            break
    return False


@njit(cache=True)
def _is_long(stay: StayRecord) -> bool:
    return stay.end_ms - stay.start_ms > LONG_STAY_MS


@njit(cache=True)
def _prolong(stay: StayRecord, fixes: Fixes, reached: int, scratch: NDArray) -> None:
    """Follow a long stay to its end, a day at a time."""
    latest, goes_on = scratch[2], True
    latest.first, latest.last = stay.first, reached
    while goes_on:
        _centre_on_latest(latest, fixes, scratch[0])
        goes_on = _gather(latest, fixes, fixes[latest.last].time_ms + 1)
    last = latest.last
    while last > stay.last and _is_moving(latest, fixes, last, stay.first, scratch[0]):
        last -= 1
    stay.last = latest.last = last
    stay.end_ms = departure_ms(latest, fixes)


@njit(cache=True)
def _as_lately(stay: StayRecord, fixes: Fixes, scratch: NDArray) -> StayRecord:
    """A short stay as it is, and a long one with the centre of its latest points."""
    if not _is_long(stay):
        return stay
    latest = scratch[2]
    latest.first, latest.last = stay.first, stay.last
    _centre_on_latest(latest, fixes, scratch[0])
    return latest


@njit(cache=True)
def _centre_on_latest(stay: StayRecord, fixes: Fixes, scratch: StayRecord) -> None:
    """The search starts from the last point, so that nothing is left of an earlier centre."""
    first = stay.last
    while first > stay.first and fixes[stay.last].time_ms - fixes[first - 1].time_ms <= RECENT_PART_MS:
        first -= 1
    stay.weight = 0.0
    add(stay, fixes, stay.last)
    _centre_on(stay, fixes, first, stay.last, scratch)


@njit(cache=True)
def _centre_on_first_day(stay: StayRecord, fixes: Fixes, scratch: StayRecord) -> None:
    last = stay.first
    while last < stay.last and fixes[last + 1].time_ms - stay.start_ms <= LONG_STAY_MS:
        last += 1
    _centre_on(stay, fixes, stay.first, last, scratch)


@njit(cache=True)
def _centre_on(stay: StayRecord, fixes: Fixes, first: int, last: int, around: StayRecord) -> None:
    """Move the centre to that of those of some points that fit it, or to the first of them if none does."""
    stay_last = stay.last
    for _ in range(CENTRING_PASSES):
        around.x, around.y, around.z, around.accuracy_m = stay.x, stay.y, stay.z, stay.accuracy_m
        stay.weight = 0.0
        for i in range(first, last + 1):
            if _is_member(around, fixes, i):
                add(stay, fixes, i)
        if stay.weight == 0:
            add(stay, fixes, first)
    stay.last = stay_last


@njit(cache=True)
def _was_away(stay: StayRecord, fixes: Fixes, strays: int, away_s: float) -> bool:
    """Whether strays were more than noise. If the phone slept at one, the few points before were the way there."""
    seen_s = elapsed_s(fixes[stay.first], fixes[stay.last])
    return (strays > 1 and away_s > 3 * STRAY_S) or away_s > max(2 * seen_s, SHORTEST_SPARSE_STAY_S)


@njit(cache=True)
def _could_last(stay: StayRecord, fixes: Fixes) -> bool:
    """A quick way past the many points that are plainly on the move."""
    before, after = fixes[max(stay.first - 1, 0)], fixes[min(stay.last + 1, len(fixes) - 1)]
    return elapsed_s(before, after) >= SHORTEST_SPARSE_STAY_S or is_vague(before) or is_vague(after)


@njit(cache=True)
def _trim(stay: StayRecord, fixes: Fixes, scratch: StayRecord) -> None:
    """Keep the stationary points: give the way there and the way on back to the trips, and centre on the rest."""
    first, last = stay.first, stay.last
    while first < last and _is_moving(stay, fixes, first, last, scratch):
        first += 1
    while last > first and _is_moving(stay, fixes, last, first, scratch):
        last -= 1
    if first != stay.first or last != stay.last:
        scratch.x, scratch.y, scratch.z, scratch.accuracy_m = stay.x, stay.y, stay.z, stay.accuracy_m
        begin(stay, fixes, first)
        for i in range(first + 1, last + 1):
            if _is_member(scratch, fixes, i):
                add(stay, fixes, i)


@njit(cache=True)
def _is_member(stay: StayRecord, fixes: Fixes, i: int) -> bool:
    return is_vague(fixes[i]) == is_vague(stay) and fits(stay, fixes[i])


@njit(cache=True)
def _is_moving(stay: StayRecord, fixes: Fixes, edge: int, far_edge: int, further_in: StayRecord) -> bool:
    """Whether a point at one edge lies clear of where the person was a couple of minutes further in."""
    if is_vague(fixes[edge]) != is_vague(stay):
        return True
    is_established = elapsed_s(fixes[stay.first], fixes[stay.last]) >= ESTABLISHED_S
    if is_established and apart_m(stay, fixes[edge]) <= DRIFT_M + fixes[edge].accuracy_m:
        return False
    step = 1 if far_edge > edge else -1
    further_in.weight, nearest = 0.0, edge
    for i in range(edge + step, far_edge + step, step):
        seconds = abs(elapsed_s(fixes[edge], fixes[i]))
        if seconds > (DRIFT_UNTIL_S if further_in.weight else DRIFT_SILENCE_S):
            break
        if _is_member(stay, fixes, i):
            nearest = i
            if seconds >= DRIFT_FROM_S:
                add(further_in, fixes, i)
    if further_in.weight == 0:
        add(further_in, fixes, nearest)
    return apart_m(fixes[edge], further_in) > DRIFT_M + noise_m(fixes[edge], further_in)


@njit(cache=True)
def _is_long_enough(stay: StayRecord, fixes: Fixes) -> bool:
    seconds = (stay.end_ms - stay.start_ms) / 1000
    if is_vague(stay):
        return min(seconds, elapsed_s(fixes[stay.first], fixes[stay.last])) >= SHORTEST_VAGUE_STAY_S
    interval_s = seconds / (stay.last - stay.first + 1)
    return seconds >= max(SHORTEST_STAY_S - interval_s / 2, SHORTEST_SPARSE_STAY_S)


@njit(cache=True)
def _is_stroll(stay: StayRecord, fixes: Fixes, early: StayRecord, late: StayRecord) -> bool:
    """Whether the centre moves from the first third of the time to the last, as on a slow walk under poor reception."""
    third_s = elapsed_s(fixes[stay.first], fixes[stay.last]) / 3
    early.weight = late.weight = 0.0
    for i in range(stay.first, stay.last + 1):
        seconds = elapsed_s(fixes[stay.first], fixes[i])
        if _is_member(stay, fixes, i) and not third_s < seconds < 2 * third_s:
            add(early if seconds <= third_s else late, fixes, i)
    allowed_m = max(DRIFT_M, 2 * third_s * STROLL_MPS) + ERRORS * noise_m(early, late)
    if _is_on_foot(stay, fixes):
        allowed_m = min(allowed_m, max(2 * third_s * HALF_A_WALK_MPS, DRIFT_M + noise_m(early, late)))
    return early.weight > 0 and late.weight > 0 and apart_m(early, late) > allowed_m


@njit(cache=True)
def _is_on_foot(stay: StayRecord, fixes: Fixes) -> bool:
    """Whether nothing faster than a walk led to the stay or away from it."""
    return max(pace_from(fixes, stay.first, 0), pace_from(fixes, stay.last, len(fixes) - 1)) < ON_FOOT_MPS


@njit(cache=True)
def _continues(earlier: StayRecord, later: StayRecord, fixes: Fixes) -> bool:
    """Whether two stays are at one position, with no sign of an outing and no long silence between them."""
    allowed_m = max(ERRORS * noise_m(earlier, later), _lone_error_m(earlier, later, fixes))
    is_long_after = elapsed_s(fixes[earlier.last], fixes[later.first]) > 2 * LONGEST_SILENCE_S
    wander_m = min(_wander_m(earlier, fixes), _wander_m(later, fixes))
    if is_long_after or apart_m(earlier, later) > JOINED_WITHIN_M + allowed_m + ERRORS * wander_m:
        return False
    away = 0
    for i in range(earlier.last + 1, later.first + 1):
        fix = fixes[i]
        outing_m = OUTING_M + TOWER_ERRORS * (fix.accuracy_m + wander_m)
        away += min(apart_m(earlier, fix), apart_m(later, fix)) > outing_m
        if (
            away >= (1 if is_vague(earlier) or is_vague(later) else STRAY_POINTS)
            or elapsed_s(fixes[i - 1], fix) > LONGEST_SILENCE_S
        ):
            return False
    return True


@njit(cache=True)
def _wander_m(stay: StayRecord, fixes: Fixes) -> float:
    """How much farther off than they claim a stay's latest points lie. Indoors, a receiver drifts unawares."""
    total_m, i = 0.0, stay.last
    while i > stay.first and elapsed_s(fixes[i - 1], fixes[stay.last]) <= WANDER_S:
        i -= 1
        off_m = min(max(apart_m(stay, fixes[i]) - fixes[i].accuracy_m, 0.0), JOINED_WITHIN_M)
        total_m += off_m * min(elapsed_s(fixes[i], fixes[i + 1]), STRAY_S)
    return total_m / max(elapsed_s(fixes[i], fixes[stay.last]), ESTABLISHED_S)


@njit(cache=True)
def _lone_error_m(earlier: StayRecord, later: StayRecord, fixes: Fixes) -> float:
    """How wrong one of two stays may be that rests on a single point, with no other to show a way between them."""
    lone = earlier if earlier.first == earlier.last else later
    is_unseen = accurate_from(fixes, earlier.last + 1, 1) in (later.first, -1)
    is_unconfirmed = lone.first == lone.last and is_unseen and not (is_vague(earlier) or is_vague(later))
    return LONE_ERRORS * fixes[lone.first].accuracy_m if is_unconfirmed else 0.0


@njit(cache=True)
def _absorb(earlier: StayRecord, later: StayRecord) -> None:
    if not _is_long(earlier) and (is_vague(earlier) or not is_vague(later)):
        if is_vague(earlier) and not is_vague(later):
            earlier.weight = 0.0
        pull(earlier, later, later.seconds, later.weight, later.variance)
    earlier.end_ms, earlier.last = later.end_ms, later.last
