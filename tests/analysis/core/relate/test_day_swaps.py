from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from analysis.core.relate.significance import attraction, relate
from analysis.core.relate.terms import LEVEL, Null, Verdict
from tests.analysis.core.relate.tracks import WITHIN_M, along_a_line


def wandering(rng, days, ticks=6):
    return rng.integers(0, 3, (days, ticks)) * 1000.0


def test_shift_counts_every_wrap_around_by_whole_days():
    rng = np.random.default_rng(1)
    a, b = wandering(rng, 15), wandering(rng, 15)
    exact = np.array([(a == np.roll(days, -by, axis=0)).sum() for days in (b, b[::-1]) for by in range(15)])

    outcome = relate(along_a_line(a), along_a_line(b), WITHIN_M, Null.SHIFT)

    assert sorted(outcome.counts) == sorted(exact)
    assert outcome.expected == pytest.approx(exact.mean())
    assert outcome.attraction == attraction(exact, exact[0])


def test_routine_agrees_with_counting_every_swap_of_two_weeks():
    rng = np.random.default_rng(2)
    a, b = wandering(rng, 14), wandering(rng, 14)
    swaps = 7 * np.array(list(product((0, 1), repeat=7)))
    exact = (a == b[np.hstack([np.arange(7) + swaps, np.arange(7, 14) - swaps])]).sum(axis=(1, 2))

    outcome = relate(along_a_line(a), along_a_line(b), WITHIN_M)

    assert outcome.arrangements == 2**7
    assert outcome.expected == pytest.approx(exact.mean())
    assert outcome.attraction == pytest.approx(attraction(exact, exact[0]), abs=0.01)


def test_a_meeting_at_the_same_time_every_week_is_routine():
    a = np.tile([0, 0, 5000, 0, 0, 0, 0], 12)[:, None]

    outcome = relate(along_a_line(a), along_a_line(9000 - 0.8 * a), WITHIN_M)

    assert (outcome.meetings, outcome.expected, outcome.verdict) == (12, 12, Verdict.NONE)


def test_days_are_never_swapped_with_distant_weeks():
    season = along_a_line(np.repeat([0, 1000, 2000], 28)[:, None])

    assert relate(season, season, WITHIN_M).expected == 84


def test_days_are_not_swapped_across_a_change_that_both_made():
    office = along_a_line(np.repeat([0, 1000], 14)[:, None])
    moved = replace(office, changes=np.array([14]))

    assert relate(office, office, WITHIN_M).verdict == Verdict.ATTRACT
    assert relate(moved, moved, WITHIN_M).verdict == Verdict.NONE


@pytest.mark.parametrize("null", [Null.ROUTINE, Null.SHIFT])
@pytest.mark.parametrize("silent_together", [True, False])
def test_silences_make_no_relationship(null, silent_together):
    rng, attractions = np.random.default_rng(4), []
    for _ in range(200):
        a, b = (np.hstack([np.zeros((42, 6)), wandering(rng, 42)]) for _ in "ab")  # They share a home by night.
        silences = [np.repeat(rng.random((42, 4)) < 0.4, 3, axis=1) for _ in "ab"]
        a[silences[0]], b[silences[0 if silent_together else 1]] = np.nan, np.nan
        attractions.append(relate(along_a_line(a), along_a_line(b), WITHIN_M, null, permutations=500).attraction)

    assert np.mean(np.array(attractions) > LEVEL) <= 0.08
    assert np.mean(np.array(attractions) < 1 - LEVEL) <= 0.08


@pytest.mark.parametrize(("null", "days"), [(Null.ROUTINE, 14), (Null.ROUTINE, 56), (Null.SHIFT, 21), (Null.SHIFT, 45)])
def test_unrelated_pairs_get_a_verdict_one_time_in_twenty_at_most(null, days):
    rng, tries = np.random.default_rng(6), 600
    pairs = ([along_a_line(wandering(rng, days, ticks=24)) for _ in "ab"] for _ in range(tries))

    called = sum(relate(*pair, WITHIN_M, null, permutations=1000).verdict != Verdict.NONE for pair in pairs)

    assert 0.01 <= called / tries <= 0.05 + 2 * (0.05 * 0.95 / tries) ** 0.5


@pytest.mark.parametrize(("null", "too_few", "enough"), [(Null.ROUTINE, 10, 14), (Null.SHIFT, 19, 20)])
def test_short_data_gives_no_verdict_however_striking(null, too_few, enough):
    def verdict(days):
        inseparable = along_a_line(np.arange(days)[:, None] * 1000)
        return relate(inseparable, inseparable, WITHIN_M, null).verdict

    assert (verdict(too_few), verdict(enough)) == (Verdict.TOO_LITTLE_DATA, Verdict.ATTRACT)


@pytest.mark.parametrize("null", Null)
def test_two_who_are_never_known_at_once_have_too_little_data(null):
    by_day, by_night = along_a_line([[0, np.nan]] * 30), along_a_line([[np.nan, 0]] * 30)

    assert relate(by_day, by_night, WITHIN_M, null).verdict == Verdict.TOO_LITTLE_DATA


@pytest.mark.parametrize("null", Null)
def test_two_who_never_come_near_have_no_pattern(null):
    outcome = relate(along_a_line([[0, 10]] * 30), along_a_line([[5000, 6000]] * 30), WITHIN_M, null)

    assert (outcome.attraction, outcome.verdict) == (0.5, Verdict.NONE)
