"""Many pairs at once, with verdicts that allow for their number."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, count

import numpy as np

from analysis.core.relate.clock import Series
from analysis.core.relate.significance import relate
from analysis.core.relate.terms import FALSE_DISCOVERY_RATE, TAIL, Null, Outcome, Verdict, discoveries
from base.text import Sentence

FEWEST_WEEKS = 2


@dataclass(frozen=True, slots=True)
class Relation:
    a: str
    b: str
    moments: int
    meetings: int
    expected: float
    attraction: float
    avoidance: float
    verdict: Verdict
    needed: Sentence  # With too little data, what would be enough...
    try_null: str  # ...and the strictest other null model that could decide on this much, if one could.


def relate_all(
    group: Mapping[str, Series], within_m: float, null: Null, progress: Callable[[float], None] | None = None
) -> list[Relation]:
    return _relate(group, list(combinations(group, 2)), within_m, null, progress)


def related_to(subject: str, group: Mapping[str, Series], within_m: float, null: Null, level: float) -> list[Relation]:
    """The paper's threshold query: everyone whose significance with the subject, either way, passes a level."""
    relations = _relate(group, [(subject, name) for name in group if name != subject], within_m, null, None)
    return [relation for relation in relations if max(relation.attraction, relation.avoidance) > level]


def _relate(
    group: Mapping[str, Series],
    pairs: Sequence[tuple[str, str]],
    within_m: float,
    null: Null,
    progress: Callable[[float], None] | None,
) -> list[Relation]:
    outcomes = []
    for a, b in pairs:
        outcome = relate(group[a], group[b], within_m, null)
        outcomes.append(replace(outcome, counts=np.zeros(0)))  # A thousand pairs' counts would fill the memory.
        if progress:
            progress(len(outcomes) / len(pairs))
    # What it takes for one pair to stand out from the others.
    arrangements = round(max(sum(outcome.moments > 0 for outcome in outcomes) / FALSE_DISCOVERY_RATE, 1 / TAIL))
    return [
        Relation(
            *(a, b, outcome.moments, outcome.meetings, outcome.expected, outcome.attraction, outcome.avoidance),
            verdict,
            _needed(null, arrangements) if (is_open := verdict == Verdict.TOO_LITTLE_DATA) else Sentence(""),
            _able_null(group[a], group[b], within_m, null, arrangements) if is_open else "",
        )
        for (a, b), outcome, verdict in zip(pairs, outcomes, _verdicts(outcomes), strict=True)
    ]


def _verdicts(outcomes: list[Outcome]) -> list[Verdict]:
    """Each direction is corrected apart, so that many attractions do not ease the way for an avoidance."""
    verdicts = [outcome.verdict for outcome in outcomes]
    tested = [row for row, verdict in enumerate(verdicts) if verdict != Verdict.TOO_LITTLE_DATA]
    for direction in (Verdict.ATTRACT, Verdict.AVOID):
        stands = discoveries(np.array([outcomes[row].tail(direction) for row in tested]))
        bar = FALSE_DISCOVERY_RATE * (stands.sum() + 1) / max(len(tested), 1)
        for row in np.array(tested, int)[~stands]:
            if verdicts[row] == direction:
                verdicts[row] = Verdict.NONE if outcomes[row].smallest_tail <= bar else Verdict.TOO_LITTLE_DATA
    return verdicts


def _able_null(a: Series, b: Series, within_m: float, tried: Null, arrangements: int) -> str:
    others = (null for null in (Null.ROUTINE, Null.SHUFFLE) if null != tried)
    return next((null for null in others if relate(a, b, within_m, null, 1).arrangements >= arrangements), "")


def _needed(null: Null, arrangements: int) -> Sentence:
    if null == Null.SHIFT:
        return Sentence("%(count)s days on which both are tracked", count=math.ceil(arrangements / 2))
    if null == Null.SHUFFLE:
        moments = next(moments for moments in count(1) if math.factorial(moments) >= arrangements)
        return Sentence("%(count)s moments at which both are known", count=moments)
    weeks = next(weeks for weeks in count(FEWEST_WEEKS) if math.factorial(weeks) ** 7 >= arrangements)
    return Sentence("%(count)s weeks in a row in which both are tracked, and keep their routines", count=weeks)
