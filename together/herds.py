"""A file of several individuals, for a study or the shell. Needs no Django."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np

from analysis.core.items import Position
from analysis.core.relate.clock import Series
from analysis.core.relate.group import on_one_clock
from analysis.core.relate.terms import Null
from base.text import Sentence
from ingest.columns import Points
from ingest.formats import read_file


class UnusableHerd(Exception):
    def __init__(self, *sentences: Sentence) -> None:
        super().__init__(" ".join(sentences))
        self.sentences = sentences


@dataclass(frozen=True)
class Herd:
    points: dict[str, Points]
    notes: list[Sentence]

    def series(self, within_m: float, every_ms: int, null: Null) -> dict[str, Series]:
        return on_one_clock(self.points, within_m, every_ms, _zone_at if null == Null.ROUTINE else None)


def read_herd(stream: BinaryIO, name: str, most_points: float = np.inf, most_individuals: float = np.inf) -> Herd:
    """Raises UnreadableFile or UnusableHerd."""
    parts: dict[str, list[Points]] = defaultdict(list)
    skipped, notes, total = Counter[str](), list[Sentence](), 0
    for batch in read_file(stream, name):
        total += len(batch.points)
        if total > most_points:
            advice = "The file has more than %(most)s points. Split it, or use the relate command."
            raise UnusableHerd(Sentence(advice, most=f"{most_points:,}"))
        if len(parts.keys() | {label.tag for label in batch.devices}) > most_individuals:
            advice = "The file has more than %(most)s ids. Split it, or use the relate command."
            raise UnusableHerd(Sentence(advice, most=most_individuals))
        for device in np.unique(batch.points.device):
            points = batch.points[batch.points.device == device]
            parts[batch.devices[device].tag].append(replace(points, device=np.zeros_like(points.device)))
        skipped += batch.skipped
        notes += batch.notes
    if nameless := sum(map(len, parts.pop("", []))):
        skipped["no id"] += nameless
    notes += [
        Sentence("Rows left out (%(reason)s): %(count)s.", reason=Sentence(reason), count=f"{count:,}")
        for reason, count in skipped.items()
    ]
    if len(parts) < 2:
        advice = "The file needs a column such as id or individual-local-identifier that names two or more individuals."
        raise UnusableHerd(Sentence(advice), *notes)
    return Herd({tag: Points.concatenate(parts[tag]).distinct() for tag in sorted(parts, key=_in_order)}, notes)


def _in_order(tag: str) -> list[str]:
    """Deer 9 comes before deer 10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), tag), tag]


def _zone_at(position: Position) -> str:
    from analysis.geodata.world import offline_world  # Slow to load, and only one null model needs it.

    return offline_world().zones(np.array([position.lat_deg]), np.array([position.lon_deg]))[0]
