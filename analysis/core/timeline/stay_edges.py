"""When a stay began and ended. Phones sleep while they lie still, so both moments usually fall between points."""

from numba import njit

from analysis.core.timeline.centres import TRAVEL_STEP_S, StayRecord, fits
from analysis.core.timeline.fixes import Fix, Fixes, apart_m, elapsed_s, is_vague, noise_m

LONGEST_SILENCE_S = 24 * 3600  # A phone sleeps through a night or a shift. After longer, nothing is known.
WEEKEND_S = 66 * 3600  # From Friday afternoon to Monday morning.
SHORT_SILENCE_S = 3600  # Too short to hide much but the way from one point to the next.
SETTLED_S = 2 * 60  # Points that stay together for this long were not just passing.
NEXT_DOOR_M = 1000.0  # A phone wakes when it has moved a few hundred metres,
WAKING_M = 5000.0  # or, in a vehicle, a few minutes later.

WALKING_MPS = 1.2
TOWN_MPS = 8.0  # As the crow flies.
GETTING_GOING_S = 300.0
TAKE_OFF_S, FLYING_MPS = 3600.0, 200.0
CORNERS = 1.2  # The first and last stretch of a trip is never straight,
DOOR_S = 20.0  # and begins or ends at a standstill.

PACE_WINDOW_S = 60  # A pace is measured over at least this,
PACE_SILENCE_S = TRAVEL_STEP_S  # and over no more than this.
MOST_VAGUE_POINTS = 500  # Bounds the search for the nearest accurate point.


@njit(cache=True)
def arrival_ms(stay: StayRecord, fixes: Fixes, free: int, free_ms: int) -> int:
    """The time of the point before, plus the way from there. Earlier points and times belong to the last stay."""
    outer = _outer_point(stay, fixes, stay.first, max(free - 1, 0))
    first_ms, left_ms = fixes[stay.first].time_ms, max(fixes[outer].time_ms, free_ms)
    pace_mps = pace_from(fixes, outer, max(free - 1, 0)) if outer >= free else 0.0
    silence_s = (first_ms - left_ms) / 1000
    travel_s = _travel_s(stay, fixes, outer, silence_s, pace_mps)
    if _was_resting(stay, fixes, outer, silence_s, travel_s, pace_mps):
        return left_ms + int(1000 * travel_s)
    return max(_last_heard_ms(stay, fixes, stay.first, outer, left_ms + int(1000 * travel_s)), free_ms)


@njit(cache=True)
def departure_ms(stay: StayRecord, fixes: Fixes) -> int:
    """The time of the point after, less the way there."""
    slept_long = _slept_long(stay, fixes)
    outer = stay.last + 1 if slept_long else _outer_point(stay, fixes, stay.last, len(fixes) - 1)
    if _is_tower_of(stay, fixes[outer]) and _is_settled(stay, fixes):
        return fixes[outer].time_ms  # Nothing more is known: it is the last word before a gap, or the latest of all.
    pace_mps = pace_from(fixes, outer, len(fixes) - 1)
    silence_s = elapsed_s(fixes[stay.last], fixes[outer])
    travel_s = _travel_s(stay, fixes, outer, silence_s, pace_mps)
    latest_ms = fixes[outer].time_ms - int(1000 * travel_s)
    if slept_long:
        return latest_ms
    # A passing point yields to a next one that is at rest, or that is the nearer of the two to the silence.
    next_s = elapsed_s(fixes[stay.last], fixes[min(stay.last + 1, outer)])
    yields = not _is_settled(stay, fixes) and (pace_mps == 0 or next_s < min(silence_s / 2, PACE_SILENCE_S))
    if yields or not _was_resting(stay, fixes, outer, silence_s, travel_s, pace_mps):
        return _last_heard_ms(stay, fixes, stay.last, outer, latest_ms)
    if pace_mps == 0 and silence_s <= SHORT_SILENCE_S:
        return (fixes[stay.last].time_ms + latest_ms) // 2  # The next point has as good a claim.
    return latest_ms


@njit(cache=True)
def _slept_long(stay: StayRecord, fixes: Fixes) -> bool:
    """Whether a silence of a day or two was a motion sensor's doing: it began on arrival, and ended down the road.

    A phone that was switched off had reported for longer, and a logger is started by hand, at the door.
    """
    woken = min(stay.last + 1, len(fixes) - 1)
    if not LONGEST_SILENCE_S < elapsed_s(fixes[stay.last], fixes[woken]) <= WEEKEND_S:
        return False
    seen_s = elapsed_s(fixes[stay.first], fixes[stay.last])
    dozed_off = seen_s <= SHORT_SILENCE_S and pace_from(fixes, stay.first, 0) > 0
    is_down_the_road = not fits(stay, fixes[woken]) and apart_m(stay, fixes[woken]) <= NEXT_DOOR_M
    return dozed_off and is_down_the_road and pace_from(fixes, woken, len(fixes) - 1) > 0


@njit(cache=True)
def _is_settled(stay: StayRecord, fixes: Fixes) -> bool:
    return elapsed_s(fixes[stay.first], fixes[stay.last]) >= SETTLED_S


@njit(cache=True)
def _is_tower_of(stay: StayRecord, fix: Fix) -> bool:
    return is_vague(fix) and fits(stay, fix)


@njit(cache=True)
def _was_resting(
    stay: StayRecord, fixes: Fixes, outer: int, silence_s: float, travel_s: float, pace_mps: float
) -> bool:
    """Whether the part of a silence that the way does not explain was spent at the stay.

    The longer the silence, and the less the stay was seen, the nearer the point beyond it must be.
    """
    if travel_s >= silence_s or silence_s > LONGEST_SILENCE_S:
        return False
    if silence_s <= SHORT_SILENCE_S and _is_settled(stay, fixes):
        return silence_s <= PACE_SILENCE_S or travel_s <= silence_s / 2
    if pace_mps:
        return travel_s <= silence_s / 2 and apart_m(stay, fixes[outer]) <= WAKING_M
    return travel_s <= silence_s / 4 and apart_m(stay, fixes[outer]) <= NEXT_DOOR_M


@njit(cache=True)
def _outer_point(stay: StayRecord, fixes: Fixes, edge: int, limit: int) -> int:
    """The nearest point beyond one edge of a stay, passing over vague points that could be at the stay."""
    i, step = edge, 1 if limit > edge else -1
    while i != limit and abs(elapsed_s(fixes[edge], fixes[i + step])) <= LONGEST_SILENCE_S:
        i += step
        if not _is_tower_of(stay, fixes[i]) or abs(i - edge) > MOST_VAGUE_POINTS:
            break
    return i


@njit(cache=True)
def _last_heard_ms(stay: StayRecord, fixes: Fixes, edge: int, outer: int, limit_ms: int) -> int:
    """How far beyond its edge, and short of a time, vague points still show a settled stay."""
    step = 1 if outer > edge else -1
    if _is_settled(stay, fixes):
        while abs(outer - edge) > 1 and (fixes[edge + step].time_ms - limit_ms) * step <= 0:
            edge += step
    return fixes[edge].time_ms


@njit(cache=True)
def pace_from(fixes: Fixes, start: int, limit: int) -> float:
    """The speed at which the points run on from one, or 0 where they rest or fall silent."""
    step = 1 if limit > start else -1
    for i in range(start + step, limit + step, step):
        seconds, metres = abs(elapsed_s(fixes[start], fixes[i])), apart_m(fixes[start], fixes[i])
        if seconds > PACE_SILENCE_S:
            break
        if seconds >= PACE_WINDOW_S and metres > 2 * noise_m(fixes[start], fixes[i]) + seconds * WALKING_MPS / 3:
            return max(metres / seconds, WALKING_MPS)
    return 0.0


@njit(cache=True)
def _travel_s(stay: StayRecord, fixes: Fixes, outer: int, silence_s: float, pace_mps: float) -> float:
    """How long the way between a stay and a point takes: at the pace seen, or else by the usual means.

    A stay that was hardly seen may be just a point on a walk, so it has to allow for walking.
    """
    metres = apart_m(stay, fixes[outer])
    seen_s = CORNERS * metres / pace_mps if pace_mps else metres / WALKING_MPS
    if silence_s > SHORT_SILENCE_S or (not pace_mps and _is_settled(stay, fixes)):
        return DOOR_S + min(seen_s, usual_travel_s(metres))
    return DOOR_S + seen_s


@njit(cache=True)
def usual_travel_s(metres: float) -> float:
    return min(GETTING_GOING_S + metres / TOWN_MPS, TAKE_OFF_S + metres / FLYING_MPS)
