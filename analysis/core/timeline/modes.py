"""How each stretch on the ground was travelled: the modes that explain it best, when every change has a price.

Evidence and prices are in one unit: a minute of travel for which one mode is e times as likely as another.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.items import Mode
from analysis.core.timeline.fixes import Fixes
from analysis.core.timeline.mode_network import KNOWN_MODES, log_chances
from analysis.core.timeline.motion import Windows, describe, windows_of
from analysis.core.timeline.steps import MODES, UNDECIDED, UNKNOWN, Steps
from analysis.core.world import World
from ingest.columns import Activity

LABELS = np.array([MODES.index(mode) for mode in KNOWN_MODES], np.int8)
ON_FOOT, RUNNING, ON_RAILS, AFLOAT = map(KNOWN_MODES.index, (Mode.WALK, Mode.RUN, Mode.RAIL, Mode.BOAT))

LONGEST_WINDOW_S = 180.0  # One silence does not outvote the steps that were seen.
# Every mode stands at times. A window counts for nothing at the first speed, and in full from the second.
STANDING_MPS, STROLL_MPS = 0.2, 1.0
STRONGEST = 6.0  # No window rules a mode out by more, since real travel has more kinds than the simulator.
# Against a train, by the mean length of a stretch's windows. Sparse points hide a car's corners and a train's stations.
SPARSE_S, DOUBT_OF_TRAINS = (130, 200), (0, 2.0)
MOTORWAY_MPS = 36.0  # A stretch that is faster on average is in no such doubt.
RARITY_OF_RUNS = 1.0  # The simulator has more of them than life, to learn from.
WALKING_MPS, UNWALKED_M = (
    2.5,
    200.0,
)  # A long window may be part walk. Each such length beyond this pace is against one.

CHANGE_PRICE = 2.0  # To or from a walk.
BETWEEN_VEHICLES = 1.5  # Times that price: less than the two changes of a walk between them.
CHANGING_MPS = 1.5  # Where more speed is kept up through a change, its price grows with the square.
BOARDING_S = 60.0  # A longer window has room for a halt.

# For a boat, by how many of five positions around one are at sea. Coasts are known only to a kilometre.
SEA_EVIDENCE = np.array([-12, -5, -3, -1, 1, 5], np.float32)
OPEN_SEA_EVIDENCE = 30.0
AROUND_DEG = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]) / 120

# What a phone or a watch said outweighs how unusual the movement is for that mode, which counts for this much at most.
MOST_DOUBT = 8.0
SAID_EVIDENCE: dict[Activity, dict[Mode, float]] = {
    Activity.WALKING: {Mode.WALK: 9},
    Activity.RUNNING: {Mode.RUN: 9, Mode.WALK: 6},
    Activity.CYCLING: {Mode.CYCLE: 9},
    Activity.IN_VEHICLE: {Mode.DRIVE: 9, Mode.RAIL: 9, Mode.BOAT: 9, Mode.LIFT: 7},
    Activity.SKIING: {Mode.SKI: 12, Mode.LIFT: 10},
    Activity.BOATING: {Mode.BOAT: 22},  # Enough for a lake, which the coasts do not show.
}
# It is not believed above these speeds. Sensors err, and a watch is left running on the way home.
BELIEVED_MPS = {
    Mode.WALK: WALKING_MPS,
    Mode.RUN: 6.5,
    Mode.CYCLE: 13.0,
    Mode.BOAT: 13.0,
    Mode.SKI: 18.0,
    Mode.LIFT: 10.0,
}

# A trip with fewer windows has a mode only if that is likely enough, and the longer they are the likelier it must be.
FEWEST_WINDOWS, UNSEEN_S, LIKELY = 3, (240, 900), (0.5, 0.9)
UNSEEN_M = 100_000.0  # Nor has it one if a window is longer than this: a car, a coach and a train all fit.


def label_modes(steps: Steps, fixes: Fixes, world: World) -> None:
    """Give every undecided step a mode."""
    is_open = steps.label == UNDECIDED
    if not is_open.any():
        return
    windows = windows_of(steps)
    evidence = log_chances(windows, describe(windows, steps.line, fixes))
    if fixes["activity"].any():
        _heed_the_phone(evidence, windows, steps, fixes)
    evidence[:, ON_RAILS] -= _doubt_of_trains(windows)
    evidence[:, RUNNING] -= RARITY_OF_RUNS
    evidence[:, ON_FOOT] -= np.maximum(windows.metres - WALKING_MPS * windows.seconds, 0) / UNWALKED_M
    evidence[:, AFLOAT] += _of_the_sea(windows, steps, world)
    evidence -= evidence.max(axis=1, keepdims=True)
    moving = np.interp(windows.metres / windows.seconds, (STANDING_MPS, STROLL_MPS), (0, 1))
    minutes = np.minimum(moving * windows.seconds, LONGEST_WINDOW_S) / 60
    chosen = _best_modes(np.maximum(evidence, -STRONGEST) * minutes[:, None], _prices(windows), windows.stretches)
    labels = np.where(_is_guess(chosen, evidence, windows), UNKNOWN, LABELS[chosen])
    steps.label[is_open] = np.repeat(labels, windows.last - windows.first)


def _doubt_of_trains(windows: Windows) -> NDArray[np.float64]:
    sizes = np.diff(windows.stretches).ravel()
    metres, seconds = (np.add.reduceat(part, windows.stretches[:, 0]) for part in (windows.metres, windows.seconds))
    return np.repeat(np.interp(seconds / sizes, SPARSE_S, DOUBT_OF_TRAINS) * (metres < MOTORWAY_MPS * seconds), sizes)


def _of_the_sea(windows: Windows, steps: Steps, world: World) -> NDArray[np.float32]:
    ends = steps.track[np.array([windows.first, windows.last])]
    at_sea = sum(world.at_sea(ends["lat_deg"] + north, ends["lon_deg"] + east) for north, east in AROUND_DEG)
    evidence, offshore = SEA_EVIDENCE[at_sea], at_sea == len(AROUND_DEG)
    evidence[offshore] += OPEN_SEA_EVIDENCE * ~world.over_land(ends["lat_deg"][offshore], ends["lon_deg"][offshore])
    return evidence.mean(axis=0)


def _heed_the_phone(evidence: NDArray[np.float32], windows: Windows, steps: Steps, fixes: Fixes) -> None:
    """In place, by each activity's share of a window's fixes that name a way of moving, both ends included."""
    said = np.flatnonzero(fixes["activity"] > Activity.STILL)
    times_ms, activities = fixes["time_ms"][said], fixes["activity"][said]
    first = times_ms.searchsorted(steps.line["time_ms"][windows.first])
    stop = times_ms.searchsorted(steps.line["time_ms"][windows.last], "right")
    forgiven = MOST_DOUBT * np.tanh(evidence / MOST_DOUBT) - evidence
    for activity, by_mode in SAID_EVIDENCE.items():
        before = np.r_[0, np.cumsum(activities == activity)]
        share = (before[stop] - before[first]) / np.maximum(stop - first, 1)
        for mode, strength in by_mode.items():
            is_believed = windows.metres <= BELIEVED_MPS.get(mode, np.inf) * windows.seconds
            column = KNOWN_MODES.index(mode)
            evidence[:, column] += is_believed * share * (strength + forgiven[:, column])


def _prices(windows: Windows) -> NDArray[np.float64]:
    """Of a change as each window begins. Nobody gets on or off at speed."""
    kept_up_mps = windows.metres / windows.seconds * np.minimum(BOARDING_S / windows.seconds, 1) ** 2
    return CHANGE_PRICE * np.maximum(np.minimum(kept_up_mps, np.roll(kept_up_mps, 1)) / CHANGING_MPS, 1) ** 2


@njit(cache=True)
def _best_modes(evidence: NDArray, prices: NDArray, stretches: NDArray) -> NDArray[np.intp]:
    """Viterbi's algorithm, for each stretch. It turns the evidence into the best total that ends in each mode."""
    chosen, came_from = np.zeros(len(evidence), np.intp), np.zeros(evidence.shape, np.uint8)
    for number in range(len(stretches)):
        first, last = stretches[number, 0], stretches[number, 1] - 1
        for window in range(first + 1, last + 1):
            for mode in range(evidence.shape[1]):
                best, best_total = mode, evidence[window - 1, mode]
                for before in range(evidence.shape[1]):
                    price = prices[window] * (1.0 if ON_FOOT in (before, mode) else BETWEEN_VEHICLES)
                    total = evidence[window - 1, before] - price
                    if total > best_total and before != mode:
                        best, best_total = before, total
                evidence[window, mode] += best_total
                came_from[window, mode] = best
        chosen[last] = evidence[last].argmax()
        for window in range(last, first, -1):
            chosen[window - 1] = came_from[window, chosen[window]]
    return chosen


def _is_guess(chosen: NDArray[np.intp], evidence: NDArray[np.float32], windows: Windows) -> NDArray[np.bool_]:
    """Whether each window's trip was hardly seen, and could well have been by another mode."""
    firsts = np.union1d(np.flatnonzero(np.diff(chosen)) + 1, windows.stretches[:, 0])
    sizes = np.diff(firsts, append=len(chosen))
    odds = np.exp(evidence)
    chance = odds[np.arange(len(chosen)), chosen] / odds.sum(axis=1)
    needed = np.interp(np.maximum.reduceat(windows.seconds, firsts), UNSEEN_S, LIKELY)
    is_open = (np.add.reduceat(chance, firsts) < needed * sizes) | (
        np.maximum.reduceat(windows.metres, firsts) > UNSEEN_M
    )
    return np.repeat((sizes < FEWEST_WINDOWS) & is_open, sizes)
