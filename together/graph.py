"""Who attracts or avoids whom, laid out for an SVG."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from accounts.models import Person
from analysis.core.relate.terms import LEVEL, Verdict, discoveries, strength
from together.models import Comparison, Link, Study

RING_RADIUS = 120
LABEL_GAP = 15
MARGIN = 36
LONGEST_LABEL = 12
NOTABLE_STRENGTH = 0.1  # A pair with too little data is drawn, dashed, from here on.
MOST_LEVEL_LABELS = 16  # More than these are turned to point outwards, or they would collide.


class Edge(NamedTuple):
    a: int  # Indexes into the names.
    b: int
    verdict: str  # Before any correction. NONE draws a plain tie.
    stands: bool = True  # Also after allowing for the number of pairs.


def study_graph(study: Study) -> dict[str, Any]:
    index = {name: number for number, name in enumerate(study.individuals)}
    edges = [
        Edge(index[pair["a"]], index[pair["b"]], direction, pair["verdict"] == direction)
        for pair in study.pairs
        if (direction := _leaning(pair))
    ]
    return _drawn(study.individuals, _ring(len(index), RING_RADIUS), edges)


def strength_of(pair: dict[str, Any]) -> float:
    return strength(pair["moments"], pair["meetings"], pair["expected"])


def _leaning(pair: dict[str, Any]) -> Verdict | None:
    if max(pair["attraction"], pair["avoidance"]) > LEVEL:
        return Verdict.ATTRACT if pair["attraction"] > LEVEL else Verdict.AVOID
    if pair["verdict"] == Verdict.TOO_LITTLE_DATA and abs(strength_of(pair)) >= NOTABLE_STRENGTH:
        return Verdict.ATTRACT if strength_of(pair) > 0 else Verdict.AVOID
    return None


def links_graph(person: Person, links: Sequence[Link], newest_first: Iterable[Comparison]) -> dict[str, Any]:
    """You in the middle, and the latest result with each friend. What they are to each other is not yours to see."""
    latest: dict[int, dict[str, Any]] = {}
    for comparison in newest_first:
        if comparison.totals and comparison.totals["verdict"] != Verdict.TOO_LITTLE_DATA:
            latest.setdefault(comparison.link_id, comparison.totals)
    attractions = np.array([totals["attraction"] for totals in latest.values()])
    is_standing = discoveries(1 - attractions) | discoveries(attractions) | (len(latest) == 1)
    stands = dict(zip(latest, is_standing.tolist(), strict=True))
    edges = [
        Edge(0, number, latest[link.pk]["verdict"], stands[link.pk])
        if link.pk in latest
        else Edge(0, number, Verdict.NONE)
        for number, link in enumerate(links, 1)
    ]
    names = [person.username, *(link.friend_of(person).username for link in links)]
    return _drawn(names, [(0, 0), *_ring(len(links), RING_RADIUS)], edges)


def _ring(count: int, radius: float) -> list[tuple[float, float]]:
    angles = (2 * math.pi * number / count - math.pi * (1 if count < 3 else 0.5) for number in range(count))
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]


def _drawn(names: Sequence[str], positions: Sequence[tuple[float, float]], edges: Sequence[Edge]) -> dict[str, Any]:
    is_crowded = len(names) > MOST_LEVEL_LABELS
    top, bottom = min(y for _, y in positions) - MARGIN, max(y for _, y in positions) + MARGIN
    return {
        "top": top,
        "height": bottom - top,
        "is_crowded": is_crowded,
        "has_dashes": any(not edge.stands and edge.verdict != Verdict.NONE for edge in edges),
        "nodes": [
            _node(name, *position, is_crowded) | {"label": label}
            for name, label, position in zip(names, labels_of(names), positions, strict=True)
        ],
        "edges": [_line(edge, names, positions) for edge in edges],
    }


def labels_of(names: Sequence[str]) -> list[str]:
    """Short, and no two alike. A long name shows the part in which it differs from those most like it."""

    def shortened(name: str) -> str:
        shared = max((_shared_length(name, other) for other in names if other != name), default=0)
        if len(name) <= LONGEST_LABEL:
            return name
        if shared < LONGEST_LABEL - 1:
            return f"{name[: LONGEST_LABEL - 1]}…"
        end = min(shared + LONGEST_LABEL // 3, len(name))
        return f"…{name[end - LONGEST_LABEL + 2 : end]}{'…' * (end < len(name))}"

    labels = list(map(shortened, names))
    return [f"{label} ({number})" if labels.count(label) > 1 else label for number, label in enumerate(labels, 1)]


def _shared_length(one: str, other: str) -> int:
    return next(at for at, (a, b) in enumerate(zip_longest(one, other)) if a != b)


def _node(name: str, x: float, y: float, is_turned: bool) -> dict[str, Any]:
    angle = math.atan2(y, x) if x or y else math.pi / 2
    label_x, label_y = x + LABEL_GAP * math.cos(angle), y + LABEL_GAP * math.sin(angle)
    is_central = abs(x) < RING_RADIUS / 10 and not is_turned
    return {
        "name": name,
        "x": x,
        "y": y,
        "label_x": label_x,
        "label_y": label_y + (math.copysign(6, math.sin(angle)) if is_central else 0),
        "anchor": "middle" if is_central else "start" if x >= 0 else "end",
        "turn": math.degrees(angle) + (180 if x < 0 else 0) if is_turned else 0,
    }


def _line(edge: Edge, names: Sequence[str], positions: Sequence[tuple[float, float]]) -> dict[str, Any]:
    (x1, y1), (x2, y2) = positions[edge.a], positions[edge.b]
    share = 0.6 if edge.a == 0 else 0.4  # Off the middle, where the diameters of a ring all cross.
    ends = {"x1": x1, "y1": y1, "x2": x2, "y2": y2, "x": x1 + share * (x2 - x1), "y": y1 + share * (y2 - y1)}
    return {"a": names[edge.a], "b": names[edge.b], "verdict": edge.verdict, "stands": edge.stands, **ends}
