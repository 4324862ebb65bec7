"""From all the points that the filters kept to one line through time: that of the person."""

from collections.abc import Mapping

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.geo import to_xyz_m
from analysis.core.items import Position
from analysis.core.timeline.fixes import Fix, Fixes, Rows, apart_m, is_vague, noise_m
from analysis.core.timeline.outranked import find_outranked
from base.times import DAY_MS, HOUR_MS, MINUTE_MS

SLOT_MS = 5_000  # One point in each is plenty, even for the corners of a drive.
SPAN_MS = 5 * MINUTE_MS  # One device is followed in each.

MOVE_M = 200.0  # More than a device wanders indoors.
BESIDE_M = 50.0
TOGETHER_M = 500.0  # Devices report at different moments, so two in one pocket can seem this far apart.
RESTING_MS = 12 * HOUR_MS  # A device that has lain still for this long gives way to any that moves.
SILENT_MS = HOUR_MS  # So does one that is silent for this long.
RETIRED_MS = 18 * HOUR_MS  # One that stays silent for this long gives way even to a device at rest.
NEVER_MS = -(2**62)
PATH_WORTH = 0.001  # Beside a real fix of the same accuracy.

DEVICE = np.dtype(
    [
        ("anchor", "<i8"),  # The row at which it came to rest.
        ("moved_ms", "<i8"),
        ("last_ms", "<i8"),
        ("next_ms", "<i8"),
        ("is_elsewhere", "?"),  # Last seen at rest, away from the person.
        ("span", "<i8"),  # The span that the fields below describe.
        ("row", "<i8"),  # Its most accurate point.
        ("worth", "<f8"),
    ],
    align=True,
)


type Opening = int | Position | None  # The device that was carried, or else where the person was, if either is known.


def carried_fixes(
    fixes: Fixes, rows: Rows, device: NDArray[np.int32], openings: Mapping[int, Opening]
) -> tuple[Fixes, dict[int, int]]:
    """The best point of every five seconds, from whichever device was with the person. Reuses `fixes`.

    The choice starts afresh at each opening, in time order. Also returns which device was carried at the end of each
    UTC day, by the day's first millisecond.
    """
    if not fixes["is_measured"].all():
        rows = rows[~find_outranked(fixes, rows)]
    parts = np.split(rows, rows.searchsorted(fixes["time_ms"].searchsorted(list(openings)[1:])))
    found = (_follow(fixes, part, device[part], at) for part, at in zip(parts, openings.values(), strict=True))
    chosen, carried = map(np.concatenate, zip(*found, strict=True))
    days = fixes["time_ms"][rows] // DAY_MS
    lasts = np.flatnonzero(np.diff(days, append=days[-1:] + 1))
    by_day = dict(zip((days[lasts] * DAY_MS).tolist(), carried[lasts].tolist(), strict=True))
    return fixes[: _keep_best_in_slots(fixes, chosen)], by_day


def _follow(fixes: Fixes, rows: Rows, device: NDArray, opening: Opening) -> tuple[Rows, NDArray]:
    """The rows to follow, and for each of those given, the device that was then carried."""
    if not device.size or device.min() == device.max():
        return rows, device
    numbers = np.unique(device[np.r_[True, device[1:] != device[:-1]]])
    ranks = np.searchsorted(numbers, device)
    if isinstance(opening, int) and opening in numbers:
        opener = int(np.argmax(device == opening))
    elif (opener := _first_mover(fixes, rows, ranks, len(numbers))) < 0:
        opener = _first_at(fixes, rows, opening) if isinstance(opening, Position) else 0
    is_chosen, carried = _find_carried(fixes, rows, ranks, _new_devices(len(numbers)), opener)
    return rows[is_chosen], numbers[carried]


def _first_at(fixes: Fixes, rows: Rows, position: Position) -> int:
    """The first of the opening points that is at a position; else the very first."""
    opening = fixes[rows[: fixes["time_ms"][rows].searchsorted(fixes["time_ms"][rows[0]] + RETIRED_MS)]]
    away_m = np.linalg.norm(np.column_stack([opening[axis] for axis in "xyz"]) - to_xyz_m(*position), axis=1)
    return int(np.argmax(away_m <= TOGETHER_M))


def _new_devices(count: int) -> NDArray:
    devices = np.zeros(count, DEVICE)
    devices["anchor"] = -1
    devices["moved_ms"] = devices["span"] = NEVER_MS
    return devices


@njit(cache=True)
def _find_carried(fixes: Fixes, rows: Rows, device: NDArray, devices: NDArray, opener: int) -> tuple[NDArray, NDArray]:
    """The device that last moved is the carried one. Others are followed only while they lie beside it."""
    following = _following(device, len(devices))
    chosen, holders = np.zeros(len(rows), np.bool_), np.zeros(len(rows), np.int32)
    first, carried, position = 0, int(device[opener]), rows[opener]
    while first < len(rows):
        span = fixes[rows[first]].time_ms // SPAN_MS
        stop = first
        while stop < len(rows) and fixes[rows[stop]].time_ms // SPAN_MS == span:
            _observe(devices[device[stop]], fixes, rows, stop, following[stop])
            stop += 1
        followed = _chosen_device(fixes, device[first:stop], devices, carried, fixes[position])
        if followed >= 0:
            state = devices[followed]
            is_apart = not _are_within(fixes[state.row], fixes[position], TOGETHER_M)
            if _is_moving(state) or is_apart or _has_retired(devices[carried]):
                carried = followed
            if not is_vague(fixes[state.row]):
                position = state.row
        for i in range(first, stop):
            state = devices[device[i]]
            chosen[i], holders[i] = device[i] == followed, carried
            if chosen[i] or _are_within(fixes[state.row], fixes[position], TOGETHER_M):
                state.is_elsewhere = False
            elif not _is_moving(state):
                state.is_elsewhere = True
        first = stop
    return chosen, holders


@njit(cache=True)
def _first_mover(fixes: Fixes, rows: Rows, device: NDArray, device_count: int) -> int:
    """The first point of the device that moves first, of those that are there from the start; else -1."""
    openers = np.zeros(device_count, np.intp)  # Plus one, so that zero is none.
    for i in range(len(rows)):
        fix, opener = fixes[rows[i]], openers[device[i]] - 1
        age_ms = fix.time_ms - fixes[rows[0]].time_ms
        if age_ms > RETIRED_MS:
            break
        if opener < 0 and age_ms <= SILENT_MS and not is_vague(fix):
            openers[device[i]] = i + 1
        elif opener >= 0 and not is_vague(fix) and not _are_within(fixes[rows[opener]], fix, TOGETHER_M):
            return opener
    return -1


@njit(cache=True)
def _following(device: NDArray, device_count: int) -> NDArray[np.intp]:
    """For each point, the next from the same device, or -1."""
    following, upcoming = np.zeros(len(device), np.intp), np.zeros(device_count, np.intp)
    for i in range(len(device) - 1, -1, -1):
        following[i] = upcoming[device[i]] - 1
        upcoming[device[i]] = i + 1
    return following


@njit(cache=True)
def _observe(state: Fix, fixes: Fixes, rows: Rows, i: int, following: int) -> None:
    """Take in a device's point. It has moved when this point and its next are both clear of where it rested."""
    fix = fixes[rows[i]]
    if state.span != fix.time_ms // SPAN_MS:
        state.span, state.row, state.worth = fix.time_ms // SPAN_MS, rows[i], 0.0
    if fix.accuracy_m <= fixes[state.row].accuracy_m:
        state.row = rows[i]
    state.worth += (1.0 if fix.is_measured else PATH_WORTH) / fix.accuracy_m
    state.last_ms, state.next_ms = fix.time_ms, fixes[rows[following]].time_ms  # With no next, the input's last.
    if is_vague(fix):
        return
    if state.anchor < 0:
        state.anchor = rows[i]
    anchor = fixes[state.anchor]
    comes_back = following >= 0 and _are_within(anchor, fixes[rows[following]], MOVE_M)
    if not _are_within(anchor, fix, MOVE_M) and not comes_back:
        state.anchor, state.moved_ms = rows[i], fix.time_ms


@njit(cache=True)
def _chosen_device(fixes: Fixes, present: NDArray, devices: NDArray, carried: int, position: Fix) -> int:
    """Of the devices that may be followed in this span, one that moves, and then the best informed; or -1."""
    holder = devices[carried]
    best, best_rank = -1, (False, 0.0)
    for number in present:
        state = devices[number]
        is_unheard = state.last_ms - holder.last_ms > SILENT_MS
        if _is_moving(state):
            may_be_followed = not state.is_elsewhere or is_unheard or state.last_ms - holder.moved_ms > RESTING_MS
        else:
            is_under_way = state.last_ms - holder.moved_ms <= SPAN_MS
            is_left = holder.span != NEVER_MS and not _are_within(fixes[state.row], fixes[holder.row], BESIDE_M)
            may_be_followed = not (is_under_way or is_left) and _are_within(fixes[state.row], position, BESIDE_M)
        may_be_followed = may_be_followed or number == carried or (is_unheard and _has_retired(holder))
        if may_be_followed and (_is_moving(state), state.worth) > best_rank:
            best, best_rank = number, (_is_moving(state), state.worth)
    return best


@njit(cache=True)
def _has_retired(state: Fix) -> bool:
    return state.next_ms - state.last_ms > RETIRED_MS


@njit(cache=True)
def _is_moving(state: Fix) -> bool:
    return state.moved_ms // SPAN_MS == state.span


@njit(cache=True)
def _are_within(a: Fix, b: Fix, reach_m: float) -> bool:
    return apart_m(a, b) <= reach_m + 2 * noise_m(a, b)


@njit(cache=True)
def _keep_best_in_slots(fixes: Fixes, rows: Rows) -> int:
    """Move each slot's most accurate point to the front, and count them.

    Slots count from 1970 and last whole seconds, so a copy that lost its milliseconds adds nothing.
    """
    count = 0
    for row in rows:
        if count == 0 or fixes[row].time_ms // SLOT_MS != fixes[count - 1].time_ms // SLOT_MS:
            count += 1
        elif fixes[row].accuracy_m >= fixes[count - 1].accuracy_m:
            continue
        fixes[count - 1] = fixes[row]
    return count
