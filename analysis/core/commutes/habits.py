"""What someone's commutes in one direction say about the next: the usual time and route, and when to leave."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.core.commutes.routes import Commute, Route
from base.times import DAY_S, from_ms

SAME_TIME_S = 60 * 60
ON_TIME_SHARE = 0.9
FEWEST_FOR_ODDS = 9  # A next commute is slower than the slowest of nine one time in ten. Fewer cannot promise that.
LIKE_COMMUTES = 19
LIKE_WITHIN_S = 20 * 60


class Durations(NamedTuple):
    typical_s: float
    bad_day_s: float | None  # One day in ten is slower. None if there are too few to tell.


class Habit(NamedTuple):
    """The most used route in the largest cluster of one weekday's commutes, and those of them that took it."""

    weekday: int  # Monday is 0.
    departure_s: float  # Since local midnight.
    route: Route
    commutes: list[Commute]


def departure_of(commute: Commute) -> tuple[int, int]:
    """The local weekday, and the seconds since midnight."""
    start = from_ms(commute.start_ms, commute.zone)
    return start.weekday(), start.hour * 3600 + start.minute * 60 + start.second


def clock_offset_s(time_s: ArrayLike, from_s: ArrayLike) -> NDArray:
    """The shorter way round the clock, so that 23:50 and 00:10 are twenty minutes apart."""
    return (np.subtract(time_s, from_s) + DAY_S / 2) % DAY_S - DAY_S / 2


def durations(commutes: Sequence[Commute]) -> Durations:
    seconds = [commute.duration_s for commute in _timed(commutes)]
    # Weibull's is the quantile that a further commute stays under with the stated odds, however few there are.
    bad_day_s = float(np.quantile(seconds, ON_TIME_SHARE, method="weibull"))
    return Durations(float(np.median(seconds)), bad_day_s if len(seconds) >= FEWEST_FOR_ODDS else None)


def weekday_habits(commutes: Sequence[Commute]) -> list[Habit]:
    """Leader clustering by weekday, start and end (Kirmse et al. 2011, section 3.4.3)."""
    by_weekday = defaultdict(list)
    for commute in commutes:
        weekday, departure_s = departure_of(commute)
        by_weekday[weekday].append((commute, departure_s))
    return [_habit(weekday, *zip(*by_weekday[weekday], strict=True)) for weekday in sorted(by_weekday)]


def time_to_allow_s(commutes: Sequence[Commute], arrival_s: float) -> float | None:
    """How long before a time of day to leave, to be there nine days in ten, by the commutes made nearest that hour."""
    timed = _timed(commutes)
    departures_s = [departure_of(commute)[1] for commute in timed]
    apart_s = np.abs(clock_offset_s(departures_s, arrival_s - durations(timed).typical_s))
    count = max(LIKE_COMMUTES, np.count_nonzero(apart_s <= LIKE_WITHIN_S))
    return durations([timed[row] for row in np.argsort(apart_s, kind="stable")[:count]]).bad_day_s


def _timed(commutes: Sequence[Commute]) -> Sequence[Commute]:
    return [commute for commute in commutes if commute.timed] or commutes


def _habit(weekday: int, commutes: Sequence[Commute], departures_s: Sequence[int]) -> Habit:
    # The time of day is a point on a circle one day long, and the duration its height.
    on_clock_s = DAY_S / (2 * np.pi) * np.exp(2j * np.pi * np.array(departures_s) / DAY_S)
    points_s = np.column_stack([on_clock_s.real, on_clock_s.imag, [commute.duration_s for commute in commutes]])
    # The most central leads, or an early bird would cut the main cluster in two.
    free, clusters = np.argsort(np.abs(on_clock_s - on_clock_s.mean()), kind="stable"), []
    while len(free):
        follows = np.linalg.norm(points_s[free] - points_s[free[0]], axis=1) <= SAME_TIME_S
        clusters.append(free[follows])
        free = free[~follows]
    largest = np.sort(max(clusters, key=len))
    # Of two routes used equally, the more recent. The times are those of this route alone.
    route = Counter(commutes[row].route for row in largest[::-1]).most_common(1)[0][0]
    rows = [row for row in largest if commutes[row].route == route]
    first_s = departures_s[rows[0]]
    departure_s = (first_s + np.median(clock_offset_s(np.array(departures_s)[rows], first_s))) % DAY_S
    return Habit(weekday, float(departure_s), route, [commutes[row] for row in rows])
