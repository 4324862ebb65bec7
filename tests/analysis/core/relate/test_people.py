"""Simulated people, through their phones' points. `benchmarks.relate.calls_on_people` runs hundreds of each."""

from dataclasses import replace

import numpy as np
import pytest

from analysis.core.relate.significance import relate
from analysis.core.relate.terms import Null, Verdict
from base.times import EPOCH
from benchmarks.relate import FIRST_DAY, SEASON_DAYS, simulated_pairs, simulated_series
from simulation import pairs
from tests.analysis.stored import town


def verdicts(case, count, null=Null.ROUTINE):
    return [relate(a, b, 100, null, permutations=2000).verdict for a, b in simulated_pairs(town(), case, count)]


@pytest.mark.parametrize("case", ["colleagues", "colleagues, one changing job"])
def test_colleagues_are_seldom_given_a_verdict(case):
    assert verdicts(case, 32).count(Verdict.NONE) >= 24  # One in ten is called by chance, half of them each way.


def test_the_plain_shuffle_takes_their_office_hours_for_attraction():
    assert verdicts("colleagues", 2, Null.SHUFFLE) == [Verdict.ATTRACT] * 2


@pytest.mark.parametrize(
    ("case", "verdict"), [("colleagues meeting weekly", Verdict.ATTRACT), ("one avoiding the other", Verdict.AVOID)]
)
def test_what_is_planted_is_found(case, verdict):
    assert verdicts(case, 3) == [verdict] * 3


def test_a_new_job_and_summer_time_are_changes_of_routine():
    first, second = pairs.colleagues(town(), seed=1)

    a, b = simulated_series(town(), (first, replace(second, changes_job_on_day=30)), SEASON_DAYS + 14)

    day_zero = (FIRST_DAY - EPOCH.date()).days
    assert (a.changes - day_zero).tolist() == [83]
    assert np.setdiff1d(b.changes, a.changes).tolist() == [day_zero + 30]
