from itertools import permutations

import numpy as np
import pytest

from analysis.core.relate.clock import pair_up
from analysis.core.relate.shuffle import Shuffler
from analysis.core.relate.significance import attraction, relate
from analysis.core.relate.terms import PERMUTATIONS, Null, Verdict
from tests.analysis.core.relate.tracks import WITHIN_M, along_a_line

SMALL_PAIRS = {
    "scattered": ([0, 90, 180, 400, 470, 900, 5000, 30], [10, 170, 260, 420, 9000, 880, 560, 140]),
    "two crowds with fringes": ([0, 0, 5, 130, 900, 900, 1020, 400], [0, 5, 70, 0, 905, 960, 900, 7000]),
    "at odds": ([0, 0, 0, 0, 900, 900, 900, 120], [900, 900, 900, 80, 0, 0, 0, 1010]),
}
PRUNINGS = {"plain": {"prune": False}, "pruned": {}, "pruned and grouped": {"smallest_crowd": 3}}


def every_count(a, b):
    is_near = np.abs(np.subtract.outer(a, b)) <= WITHIN_M
    return is_near[range(len(a)), list(permutations(range(len(b))))].sum(axis=1)


def test_the_papers_bound_asks_for_about_thirty_thousand():
    assert PERMUTATIONS == 29_512


@pytest.mark.parametrize("pruning", PRUNINGS.values(), ids=PRUNINGS)
@pytest.mark.parametrize(("a", "b"), SMALL_PAIRS.values(), ids=SMALL_PAIRS)
def test_the_estimate_agrees_with_counting_every_permutation(a, b, pruning):
    exact = every_count(a, b)
    shuffler = Shuffler(pair_up(along_a_line(a), along_a_line(b), WITHIN_M), **pruning)

    whole = shuffler.counts(PERMUTATIONS, np.random.default_rng(1))

    shares = [np.bincount(counts, minlength=9) / len(counts) for counts in (whole, exact)]
    np.testing.assert_allclose(*shares, atol=0.01)
    for meetings in np.unique(exact):
        settled = shuffler.counts(PERMUTATIONS, np.random.default_rng(2), settle_at=meetings)
        truth = attraction(exact, meetings)
        allowed = 0.1 * max(min(truth, 1 - truth), 0.05)
        assert attraction(settled, meetings) == pytest.approx(truth, abs=allowed)
        assert attraction(whole, meetings) == pytest.approx(truth, abs=allowed)


def test_grouping_leaves_the_counts_of_a_noisy_couple_as_they_are():
    rng = np.random.default_rng(3)
    a, b = (rng.choice([0, 350, 2000], 1500, p=[0.6, 0.3, 0.1]) + rng.normal(0, 40, 1500) for _ in "ab")
    shuffler = Shuffler(pair_up(along_a_line(a), along_a_line(b), WITHIN_M), smallest_crowd=200)

    grouped = shuffler.counts(4000, rng)
    plain = np.array([(np.abs(a - rng.permutation(b)) <= WITHIN_M).sum() for _ in range(4000)])

    assert len(shuffler.crowds) >= 2
    assert grouped.mean() == pytest.approx(plain.mean(), abs=1)
    assert grouped.std() == pytest.approx(plain.std(), rel=0.05)


def test_two_meetings_where_one_is_expected_lean_to_attraction():
    a, b = [0] * 10 + [9000] * 90, [0] * 2 + [5000] * 90 + [0] * 8

    outcome = relate(along_a_line(a), along_a_line(b), WITHIN_M, Null.SHUFFLE)

    assert (outcome.meetings, outcome.expected) == (2, pytest.approx(1, abs=0.05))
    assert outcome.attraction > 0.8


def test_twenty_meetings_where_a_hundred_are_expected_are_avoidance():
    a, b = [0] * 200 + [9000] * 200, [0] * 20 + [5000] * 200 + [0] * 180

    outcome = relate(along_a_line(a), along_a_line(b), WITHIN_M, Null.SHUFFLE)

    assert (outcome.meetings, outcome.expected) == (20, pytest.approx(100, abs=0.5))
    assert outcome.verdict == Verdict.AVOID


def test_only_moments_when_both_are_known_take_part():
    a, b = SMALL_PAIRS["scattered"]

    whole = relate(along_a_line(a), along_a_line(b), WITHIN_M, Null.SHUFFLE)
    patchy = relate(along_a_line([*a, 0, np.nan]), along_a_line([*b, np.nan, 0]), WITHIN_M, Null.SHUFFLE)

    assert (patchy.moments, patchy.attraction, patchy.expected) == (8, whole.attraction, whole.expected)
