"""The speed of the attraction test, and how often it calls a relationship where there is none."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.items import Position
from analysis.core.relate.clock import Series
from analysis.core.relate.day_swaps import NEARBY_WEEKS
from analysis.core.relate.group import on_one_clock, usual_interval_ms
from analysis.core.relate.significance import relate
from analysis.core.relate.terms import DEFAULT_WITHIN_M, PERMUTATIONS, Null, Outcome, Verdict
from base.times import DAY_MS, MINUTE_MS
from simulation import MIXED, THRIFTY, Town, live, pairs, record
from together.herds import read_herd

FIRST_DAY = date(2025, 1, 6)
YEAR_DAYS, SEASON_DAYS = 365, 84
EVERY_MS = 5 * MINUTE_MS
PLAIN_PERMUTATIONS = 30  # Timed, and scaled up: the plain loop would take minutes.


class Speed(NamedTuple):
    pair: str
    null: Null
    permutations: int
    seconds: float
    plain_seconds: float
    times_faster: float


class Calls(NamedTuple):
    case: str
    null: Null
    pairs: int
    attract_share: float  # With that verdict, each tested alone.
    avoid_share: float


def speeds() -> list[Speed]:
    """A simulated year at 5-minute steps, against a plain NumPy loop over as many permutations."""
    town, rows = Town(1), []
    cases = {"rarely meet": pairs.strangers(town, 1), "live together": pairs.couple(town, 1, YEAR_DAYS)}
    for name, people in cases.items():
        a, b = simulated_series(town, people, YEAR_DAYS)
        for null in Null:
            plain_s = _cpu_seconds(_plain_loop, a, b, null) / PLAIN_PERMUTATIONS
            relate(a, b, DEFAULT_WITHIN_M, null, permutations=1)  # Loads the compiled code.
            count = 2 * YEAR_DAYS if null == Null.SHIFT else PERMUTATIONS
            seconds = _cpu_seconds(relate, a, b, DEFAULT_WITHIN_M, null)
            rows.append(Speed(name, null, count, seconds, plain_s * count, plain_s * count / seconds))
    return rows


def false_calls_on_does(path: Path, within_m: float = DEFAULT_WITHIN_M) -> list[Calls]:
    """Real collars, with one of each pair delayed by a week, so that it cannot be reacting. 5% in all is nominal."""
    with path.open("rb") as stream:
        herd = read_herd(stream, path.name)
    delayed = {f"{name} late": replace(doe, time_ms=doe.time_ms + 7 * DAY_MS) for name, doe in herd.points.items()}
    both, rows = replace(herd, points=herd.points | delayed), []
    for null in Null:
        series = both.series(within_m, usual_interval_ms(herd.points), null)
        outcomes = [relate(series[a], series[f"{b} late"], within_m, null) for a, b in permutations(herd.points, 2)]
        rows.append(_calls("does, one delayed", null, outcomes))
        in_range = [outcome for outcome in outcomes if outcome.expected >= 1]
        rows.append(_calls("does, one delayed, whose ranges overlap", null, in_range))
    return rows


def calls_on_people(count: int = 200, null: Null = Null.ROUTINE) -> list[Calls]:
    """Twelve simulated weeks of pairs whose true relationship is known."""
    town = Town(1)
    return [
        _calls(case, null, [relate(*two, DEFAULT_WITHIN_M, null) for two in simulated_pairs(town, case, count)])
        for case in CASES
    ]


def _changing_job(town: Town, seed: int) -> pairs.Pair:
    first, second = pairs.colleagues(town, seed)
    return first, replace(second, changes_job_on_day=SEASON_DAYS // 2)


CASES: dict[str, Callable[[Town, int], pairs.Pair]] = {
    "colleagues": pairs.colleagues,
    "colleagues, one changing job": _changing_job,
    "friends meeting weekly": lambda town, seed: pairs.meeting_weekly(town, pairs.strangers(town, seed), SEASON_DAYS),
    "colleagues meeting weekly": lambda town, seed: pairs.meeting_weekly(
        town, pairs.colleagues(town, seed), SEASON_DAYS
    ),
    "one avoiding the other": lambda town, seed: pairs.avoiding(town, pairs.strangers(town, seed), SEASON_DAYS),
}


def simulated_pairs(town: Town, case: str, count: int) -> Iterator[tuple[Series, Series]]:
    return (simulated_series(town, CASES[case](town, seed), SEASON_DAYS) for seed in range(count))


def simulated_series(town: Town, people: pairs.Pair, days: int) -> tuple[Series, Series]:
    """One has an ordinary phone, and the other one that dozes during visits."""

    def zone_at(_: Position) -> str:
        return town.site.zone

    points = {
        name: record(live(town, person, FIRST_DAY, days), phone, person.seed).points
        for name, person, phone in zip("ab", people, (MIXED, THRIFTY), strict=True)
    }
    series = on_one_clock(points, DEFAULT_WITHIN_M, EVERY_MS, zone_at)
    return series["a"], series["b"]


def _calls(case: str, null: Null, outcomes: list[Outcome]) -> Calls:
    verdicts = [outcome.verdict for outcome in outcomes]
    shares = (verdicts.count(way) / len(verdicts) for way in (Verdict.ATTRACT, Verdict.AVOID))
    return Calls(case, null, len(outcomes), *shares)


def _plain_loop(a: Series, b: Series, null: Null) -> list[np.integer]:
    """The same null model, with every distance worked out again for each permutation."""
    rng, days = np.random.default_rng(0), np.arange(YEAR_DAYS)
    a_m, b_m = (series.xyz_m[:YEAR_DAYS] for series in (a, b))
    alike = days // (7 * NEARBY_WEEKS) * 7 + days % 7

    def rearranged(number: int) -> NDArray:
        if null == Null.SHUFFLE:
            return b_m.reshape(-1, 3)[rng.permutation(b_m.size // 3)].reshape(b_m.shape)
        if null == Null.SHIFT:
            return np.roll(b_m, number, axis=0)
        return b_m[np.lexsort((rng.random(YEAR_DAYS), alike))[np.lexsort((days, alike)).argsort()]]

    return [
        (np.square(a_m - rearranged(number)).sum(axis=2) <= DEFAULT_WITHIN_M**2).sum()
        for number in range(PLAIN_PERMUTATIONS)
    ]


def _cpu_seconds(run: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    run(*arguments)
    return time.process_time() - start
