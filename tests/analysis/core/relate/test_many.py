import numpy as np

from analysis.core.relate.many import relate_all, related_to
from analysis.core.relate.terms import LEVEL, Null, Verdict, discoveries
from tests.analysis.core.relate.tracks import WITHIN_M, along_a_line


def herd(days, strangers):
    rng = np.random.default_rng(5)
    spots = rng.integers(0, 3, (strangers + 1, days, 8))
    tracks = {"ewe": spots[0], "lamb": spots[0], "dog": (spots[0] + 1) % 3}
    tracks |= {f"stranger {number}": track for number, track in enumerate(spots[1:])}
    return {name: along_a_line(track * 1000) for name, track in tracks.items()}


def test_benjamini_hochberg_steps_up_past_a_tail_that_fails_alone():
    assert discoveries(np.array([0.03, 0.02, 0.9, 0.021])).tolist() == [True, True, False, True]
    assert discoveries(np.array([0.03, 0.5, 0.9, 0.6])).tolist() == [False] * 4
    assert discoveries(np.array([])).tolist() == []


def test_verdicts_over_many_pairs_drop_the_chance_findings():
    relations = relate_all(herd(28, strangers=9), WITHIN_M, Null.ROUTINE)

    found = {(relation.a, relation.b): relation.verdict for relation in relations if relation.verdict != Verdict.NONE}
    assert found == {("ewe", "lamb"): "attract", ("ewe", "dog"): "avoid", ("lamb", "dog"): "avoid"}
    assert sum(max(relation.attraction, relation.avoidance) > LEVEL for relation in relations) > len(found)


def test_a_pair_that_could_not_pass_the_correction_is_told_what_it_takes():
    short = relate_all(herd(30, strangers=1), WITHIN_M, Null.SHIFT)[0]
    long = relate_all(herd(60, strangers=1), WITHIN_M, Null.SHIFT)[0]

    assert (short.verdict, short.needed) == (Verdict.TOO_LITTLE_DATA, "60 days on which both are tracked")
    assert long.verdict == Verdict.ATTRACT


def test_a_pair_with_too_little_data_is_offered_the_strictest_null_model_that_could_decide():
    offers = [relate_all(herd(days, strangers=1), WITHIN_M, Null.SHIFT)[0].try_null for days in (5, 30, 60)]

    assert offers == ["shuffle", "routine", ""]


def test_the_threshold_query_lists_those_who_pass_the_level_either_way():
    relations = related_to("lamb", herd(28, strangers=4), WITHIN_M, Null.ROUTINE, level=0.999)

    assert [(relation.b, relation.verdict) for relation in relations] == [("ewe", "attract"), ("dog", "avoid")]
