"""A small neural network that says how well each mode explains a window, seen with the travel before and after it.

`simulation/train_modes.py` makes its weights, from simulated outings alone. The sums are written out, and not left to
a matrix library, so that a window's result is the same to the last bit whatever else is worked out with it.
"""

import math
from functools import cache
from importlib.resources import files

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.items import Mode
from analysis.core.timeline.motion import Windows

KNOWN_MODES = (Mode.WALK, Mode.RUN, Mode.CYCLE, Mode.DRIVE, Mode.RAIL, Mode.BOAT, Mode.SKI, Mode.LIFT)
WEIGHTS_FILE = "mode_network.npz"
MEMORIES_S = (60.0, 360.0, 2400.0)  # How fast the travel on either side fades: a stop, a few of them, a whole ride.
VIEWS = 1 + 2 * len(MEMORIES_S)

type Layers = tuple[NDArray[np.float32], ...]  # A row of weights for each input, and then one of biases.


@cache
def trained_layers() -> Layers:
    with files(__package__).joinpath(WEIGHTS_FILE).open("rb") as file, np.load(file) as layers:
        return tuple(layer.astype(np.float32) for layer in layers.values())


def log_chances(windows: Windows, described: NDArray[np.float32]) -> NDArray[np.float32]:
    """For each window, the logarithm of each known mode's probability."""
    scores = np.empty((len(described), len(KNOWN_MODES)), np.float32)
    for first, stop in windows.stretches.tolist():
        _score(in_context(described[first:stop], windows.seconds[first:stop]), trained_layers(), scores[first:stop])
    scores -= scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


@njit(cache=True)
def in_context(described: NDArray, seconds: NDArray) -> NDArray[np.float32]:
    """The network's inputs for one stretch: each window, and fading means of those before it and of those after it.

    A view's velocity and speed give way to how straight its way is, and how much travel it has seen.
    """
    count, width = described.shape
    kept = width - 4
    views = np.zeros((count, VIEWS, kept + 2), np.float32)
    for view in range(VIEWS):
        total, seen = np.zeros(width, np.float32), np.float32(0)
        for turn in range(count):
            window = turn if view % 2 else count - 1 - turn
            fading = np.float32(math.exp(-seconds[window] / MEMORIES_S[(view - 1) // 2]) if view else 0)
            fresh = np.float32(1) - fading
            seen = fading * seen + fresh
            row, mean = described[window], views[window, view]
            for column in range(width):
                total[column] = fading * total[column] + fresh * row[column]
            for column in range(kept):
                mean[column] = total[column] / seen
            headway_mps = math.sqrt(total[kept] ** 2 + total[kept + 1] ** 2 + total[kept + 2] ** 2)
            mean[kept], mean[kept + 1] = math.sqrt(max(1 - headway_mps / total[kept + 3], 0)), seen
    return views.reshape(count, -1)


@njit(cache=True, fastmath={"contract"})
def _score(inputs: NDArray, layers: Layers, scores: NDArray) -> None:
    values, sums = np.empty(inputs.shape[1], np.float32), np.empty(inputs.shape[1], np.float32)
    for window in range(len(inputs)):
        for column in range(inputs.shape[1]):
            values[column] = inputs[window, column]
        for layer in layers:
            size, units = layer.shape[0] - 1, layer.shape[1]
            for unit in range(units):
                sums[unit] = layer[size, unit]
            for column in range(size):
                value = values[column]
                if value > 0:  # No input is negative, and a hidden unit below zero is off.
                    for unit in range(units):
                        sums[unit] += value * layer[column, unit]
            values, sums = sums, values
        for mode in range(scores.shape[1]):
            scores[window, mode] = values[mode]
