"""How hard one step between two points is to believe."""

from numba import njit

from analysis.core.timeline.fixes import VAGUE_M, Fix, Fixes, Rows, apart_m, elapsed_s, is_back

TOP_SPEED_MPS = 400.0  # An airliner in a strong jet stream makes 370.
CLOCK_SLACK_S = 2.0
PATH_CLOCK_SLACK_S = 120.0  # Google times its paths to the minute.

# By car, train and plane, from a standstill: seconds to get going and stop again, and then metres a second.
ORDINARY_S_MPS = ((0.0, 35.0), (1200.0, 75.0), (5400.0, 250.0))
FASTEST_S_MPS = ((0.0, 50.0), (300.0, 90.0), (1800.0, 330.0))
GATE_TO_GATE_S, GATE_TO_GATE_MPS = 600.0, 300.0
PACE_S = 30.0  # A pace is measured over at least this,
QUICKENING = 1.5  # and the next step may be this much faster.

ORDINARY, REMARKABLE, IMPOSSIBLE = 0.0, 0.17, 1.0
HALF_DOUBTED_M = 4000.0  # A leap of a few hundred metres is more often a poor fix than a false position.


@njit(cache=True)
def doubt(fixes: Fixes, rows: Rows, earlier: int, later: int, between_airports: bool) -> float:
    """Whether the step from one of a device's points to another is ORDINARY, REMARKABLE or IMPOSSIBLE."""
    a, b = fixes[rows[earlier]], fixes[rows[later]]
    if is_plainly_ordinary(a, b):
        return ORDINARY
    metres, seconds = certain_m(a, b), _allowed_s(a, b)
    if metres > TOP_SPEED_MPS * seconds:
        return IMPOSSIBLE
    if between_airports and metres <= (seconds - GATE_TO_GATE_S) * GATE_TO_GATE_MPS:
        return ORDINARY
    around_mps = max(pace_mps(fixes, rows, earlier, later, PACE_S), pace_mps(fixes, rows, later, earlier, PACE_S))
    if metres <= QUICKENING * around_mps * seconds:
        return ORDINARY
    return REMARKABLE if _is_in_reach(metres, seconds, FASTEST_S_MPS) else IMPOSSIBLE


@njit(cache=True)
def is_plainly_ordinary(a: Fix, b: Fix) -> bool:
    """Whatever lies around the step. Nearly all are, and this is several times quicker than `doubt`."""
    return _is_in_reach(certain_m(a, b), _allowed_s(a, b), ORDINARY_S_MPS)


@njit(cache=True)
def gravity(a: Fix, b: Fix) -> float:
    """How much the doubt about a step counts, from 0 to 1."""
    return min(trust(a), trust(b)) * apart_m(a, b) / (apart_m(a, b) + HALF_DOUBTED_M)


@njit(cache=True)
def trust(fix: Fix) -> float:
    """A tower is little evidence for or against anything: underground, a phone names one that it passed long ago."""
    return min(1.0, VAGUE_M / fix.accuracy_m)


@njit(cache=True)
def is_possible(a: Fix, b: Fix) -> bool:
    return certain_m(a, b) <= TOP_SPEED_MPS * _allowed_s(a, b)


@njit(cache=True)
def certain_m(a: Fix, b: Fix) -> float:
    return apart_m(a, b) - 2 * (a.accuracy_m + b.accuracy_m)


@njit(cache=True)
def pace_mps(fixes: Fixes, rows: Rows, other_end: int, end: int, over_s: float) -> float:
    """The speed at which the points run on beyond one end of a step. One that only undoes the step shows none."""
    step, i = 1 if end > other_end else -1, end
    while 0 <= i + step < len(rows) and abs(elapsed_s(fixes[rows[end]], fixes[rows[i]])) < over_s:
        i += step
    fix, beyond = fixes[rows[end]], fixes[rows[i]]
    speed_mps = certain_m(fix, beyond) / max(abs(elapsed_s(fix, beyond)), 1.0)
    return speed_mps if 0 < speed_mps <= TOP_SPEED_MPS and not is_back(fixes[rows[other_end]], fix, beyond) else 0.0


@njit(cache=True)
def _is_in_reach(metres: float, seconds: float, ways_s_mps: tuple[tuple[float, float], ...]) -> bool:
    for overhead_s, speed_mps in ways_s_mps:  # noqa: SIM110 - Numba compiles no generators.
        if metres <= (seconds - overhead_s) * speed_mps:
            return True
    return False


@njit(cache=True)
def _allowed_s(a: Fix, b: Fix) -> float:
    return elapsed_s(a, b) + (CLOCK_SLACK_S if a.is_measured and b.is_measured else PATH_CLOCK_SLACK_S)
