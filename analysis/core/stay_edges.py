"""When a stay began and ended. Phones sleep while they lie still, so both moments usually fall between points."""

from numba import njit

from analysis.core.fixes import Fix, Fixes, apart_m, elapsed_s, is_vague, noise_m

LONGEST_SILENCE_S = 24 * 3600  # A phone sleeps through a night or a shift. After longer, nothing is known.
SHORT_SILENCE_S = 3600  # Too short to hide much but the way from one point to the next.
NEXT_DOOR_M = 1000.0  # A phone wakes when it has moved a few hundred metres,
WAKING_M = 3000.0  # or, in a vehicle, a few minutes later.

WALKING_MPS = 1.2
TOWN_MPS = 8.0  # Door to door, as the crow flies.
GETTING_GOING_S = 300.0
PACE_WINDOW_S = 60  # A pace is measured over at least this,
PACE_SILENCE_S = 10 * 60  # and not across more than this.
MOST_VAGUE_POINTS = 200  # Bounds the search for the nearest accurate point.


@njit(cache=True)
def arrival_ms(stay: Fix, fixes: Fixes, free: int, free_ms: int) -> int:
    """The time of the point before, plus the way from there. Points before `free` belong to the last stay."""
    inner = fixes[stay.first]
    outer = _outer_point(stay, fixes, stay.first, -1, max(free - 1, 0))
    if outer == stay.first:
        return max(inner.time_ms, free_ms)
    left_ms = max(fixes[outer].time_ms, free_ms)
    pace_mps = _pace_mps(fixes, outer, -1) if outer >= free else 0.0
    travel_s = _travel_s(stay, fixes[outer], pace_mps)
    silence_s = (inner.time_ms - left_ms) / 1000
    if silence_s > SHORT_SILENCE_S and not _was_resting(stay, fixes[outer], silence_s, travel_s, pace_mps):
        return fixes[_farthest_heard(fixes, stay.first, outer, -1, left_ms + int(1000 * travel_s))].time_ms
    if travel_s > silence_s / 2 and silence_s > PACE_SILENCE_S:
        return max(inner.time_ms, free_ms)
    return max(min(inner.time_ms, left_ms + int(1000 * travel_s)), free_ms)


@njit(cache=True)
def departure_ms(stay: Fix, fixes: Fixes) -> int:
    """The time of the point after, less the way there."""
    inner = fixes[stay.last]
    outer = _outer_point(stay, fixes, stay.last, 1, len(fixes) - 1)
    if outer == stay.last:
        return inner.time_ms
    pace_mps = _pace_mps(fixes, outer, 1)
    travel_s = _travel_s(stay, fixes[outer], pace_mps)
    silence_s = elapsed_s(inner, fixes[outer])
    latest_ms = max(inner.time_ms, fixes[outer].time_ms - int(1000 * travel_s))
    if silence_s > SHORT_SILENCE_S and not _was_resting(stay, fixes[outer], silence_s, travel_s, pace_mps):
        return fixes[_farthest_heard(fixes, stay.last, outer, 1, latest_ms)].time_ms
    if travel_s > silence_s / 2 and silence_s > PACE_SILENCE_S:
        return inner.time_ms
    if pace_mps == 0 and silence_s <= SHORT_SILENCE_S:
        return (inner.time_ms + latest_ms) // 2  # The next point is at rest too, and has as good a claim.
    return latest_ms


@njit(cache=True)
def _outer_point(stay: Fix, fixes: Fixes, edge: int, step: int, limit: int) -> int:
    """The nearest point beyond one edge of a stay, passing over vague points that could be at the stay."""
    i = edge
    while i != limit and abs(elapsed_s(fixes[i], fixes[i + step])) <= LONGEST_SILENCE_S:
        i += step
        fix = fixes[i]
        if not is_vague(fix) or apart_m(stay, fix) > 2 * fix.accuracy_m or abs(i - edge) > MOST_VAGUE_POINTS:
            break
    return i


@njit(cache=True)
def _farthest_heard(fixes: Fixes, edge: int, outer: int, step: int, limit_ms: int) -> int:
    """The last of the vague points between a stay's edge and the outer point that is on this side of a time."""
    while edge + step != outer and (fixes[edge + step].time_ms - limit_ms) * step <= 0:
        edge += step
    return edge


@njit(cache=True)
def _pace_mps(fixes: Fixes, start: int, step: int) -> float:
    """The speed at which the points run on from one, or 0 where they rest or fall silent."""
    i = start + step
    while 0 <= i < len(fixes):
        seconds = abs(elapsed_s(fixes[start], fixes[i]))
        if seconds > PACE_SILENCE_S:
            break
        metres = apart_m(fixes[start], fixes[i])
        if seconds >= PACE_WINDOW_S and metres > 2 * noise_m(fixes[start], fixes[i]):
            return max(metres / seconds, WALKING_MPS)
        i += step
    return 0.0


@njit(cache=True)
def _travel_s(stay: Fix, fix: Fix, pace_mps: float) -> float:
    """How long the way between a stay and a point takes: at the pace seen, or else on foot or by car."""
    metres = apart_m(stay, fix)
    if pace_mps > 0:
        return metres / pace_mps
    return min(metres / WALKING_MPS, GETTING_GOING_S + metres / TOWN_MPS)


@njit(cache=True)
def _was_resting(stay: Fix, fix: Fix, silence_s: float, travel_s: float, pace_mps: float) -> bool:
    """Whether a long silence ended, or began, near enough for the phone to have slept at the stay."""
    reach_m = WAKING_M if pace_mps > 0 else NEXT_DOOR_M
    return silence_s <= LONGEST_SILENCE_S and travel_s <= silence_s / 2 and apart_m(stay, fix) <= reach_m
