"""An ordinary train is no faster than a car. But it surges from one station to the next, and never turns a corner."""

from numba import njit
from numpy.typing import NDArray

from analysis.core.timeline.fixes import Fix, Fixes, apart_m, elapsed_s, is_vague, speed_mps
from analysis.core.timeline.steps import DRIVE, RAIL, Steps, runs

CALLING_MPS = 8.0  # A step that takes in a stop at a station.
LINE_MPS = 21.0  # 75 km/h
FEWEST_HOPS = 3
HOPS_PER_CORNER = 2  # Noise makes the odd corner. A car needs several just to reach the main road and leave it.
CORNER_COSINE = 0.6  # About 55 degrees.
LONGEST_MEAN_STEP_S = 75.0  # Points further apart would miss a car's corners.


def label_trains(steps: Steps) -> None:
    _label_trains(steps.line, runs(steps.label == DRIVE), steps.label)


@njit(cache=True)
def _label_trains(line: Fixes, drives: NDArray, label: NDArray) -> None:
    for number in range(len(drives)):
        first, last = drives[number, 0], drives[number, 1]
        if _is_train(line[first : last + 1]):
            for step in range(first, last):
                label[step] = RAIL


@njit(cache=True)
def _is_train(line: Fixes) -> bool:
    if elapsed_s(line[0], line[-1]) > LONGEST_MEAN_STEP_S * (len(line) - 1):
        return False
    hops = corners = 0
    has_called = True
    for i in range(1, len(line)):
        step_mps = speed_mps(line[i - 1], line[i])
        if has_called and step_mps > LINE_MPS and not (is_vague(line[i - 1]) or is_vague(line[i])):
            hops, has_called = hops + 1, False
        has_called = has_called or step_mps < CALLING_MPS
        corners += i > 1 and _is_corner(line[i - 2], line[i - 1], line[i])
    return hops >= max(FEWEST_HOPS, HOPS_PER_CORNER * corners)


@njit(cache=True)
def _is_corner(before: Fix, fix: Fix, after: Fix) -> bool:
    in_m, out_m = apart_m(before, fix), apart_m(fix, after)
    return apart_m(before, after) ** 2 < in_m**2 + out_m**2 + 2 * CORNER_COSINE * in_m * out_m
