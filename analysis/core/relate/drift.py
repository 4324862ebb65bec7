"""The days on which someone's routine changes: a move, a new job, a holiday, or the clocks going forward."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from analysis.core.relate.clock import SamplingClock, Series
from analysis.core.relate.crowds import crowds, is_within
from base.times import from_ms

BASE_RADIUS_M = 150.0
BASE_HOURS_A_DAY = 4
BASE_DAYS = 4  # A weekend away is an event, which the test should see. Anything longer is another routine.
ABSENCE_DAYS = 7
SETTLED_SHARE = 0.6  # Whoever spends less of their time at bases roams, and has no routine to change.


def with_changes(series: Series, clock: SamplingClock, zone: str) -> Series:
    """A base is a position used for hours on end, day after day. Taking one up or leaving it for a week is a change."""
    is_known = series.is_known
    day_rows, known_m = np.nonzero(is_known)[0], series.xyz_m[is_known]
    ticks_needed = BASE_HOURS_A_DAY / 24 * is_known.shape[1]
    changes, ticks_at_bases = [_clock_changes(series.days, clock, zone)], 0
    for centre_m in crowds(known_m, BASE_RADIUS_M, 2 * BASE_RADIUS_M, BASE_DAYS * ticks_needed):
        ticks = np.bincount(day_rows[is_within(known_m, centre_m, BASE_RADIUS_M)], minlength=len(series.days))
        used = np.flatnonzero(ticks >= ticks_needed)
        for spell in np.split(used, np.flatnonzero(np.diff(series.days[used]) > ABSENCE_DAYS) + 1):
            if len(spell) >= BASE_DAYS:
                changes.append(series.days[spell[[0, -1]]] + (0, 1))
                ticks_at_bases += int(ticks[spell].sum())
    if ticks_at_bases <= SETTLED_SHARE * len(day_rows):
        return series
    days = np.unique(np.concatenate(changes))
    # That the record begins and ends is no change, though it may do so on a day off.
    return replace(series, changes=days[(days >= series.days[0] + BASE_DAYS) & (days <= series.days[-1] - BASE_DAYS)])


def _clock_changes(days: NDArray, clock: SamplingClock, zone: str) -> NDArray[np.int64]:
    offsets = np.array([from_ms(start_ms, zone).utcoffset() for start_ms in clock.ticks_ms(days)[:, 0].tolist()])
    return days[1:][offsets[1:] != offsets[:-1]]
