"""Several files as one history, as importing them into one account would give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from base.text import Sentence
from ingest.batch import Batch, DeviceLabel
from ingest.columns import Points
from ingest.formats import read_file
from ingest.formats.errors import UnreadableFile
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit


@dataclass(frozen=True)
class History:
    points: Points
    software: dict[int, str]
    visits: list[ReportedVisit]
    trips: list[ReportedTrip]
    places: list[ReportedPlace]
    skipped: Counter[str]
    notes: list[str]


def read_history(paths: Sequence[Path], zone: ZoneInfo | None = None) -> History:
    numbers: dict[DeviceLabel, int] = {}
    batches = [batch for path in paths for batch in _batches(path, zone)]
    parts = []
    for batch in batches:
        devices = np.array([numbers.setdefault(label, len(numbers)) for label in batch.devices], np.int32)
        parts.append(replace(batch.points, device=devices[batch.points.device]))
    return History(
        Points.concatenate(parts).distinct(),
        {number: label.software for label, number in numbers.items()},
        sorted({visit for batch in batches for visit in batch.visits}),
        sorted({trip for batch in batches for trip in batch.trips}),
        sorted({place for batch in batches for place in batch.places}),
        sum((batch.skipped for batch in batches), Counter()),
        list(dict.fromkeys(note for batch in batches for note in batch.notes)),
    )


def _batches(path: Path, zone: ZoneInfo | None) -> Iterator[Batch]:
    with path.open("rb") as stream:
        try:
            for batch in read_file(stream, path.name, zone):
                yield replace(
                    batch, notes=[Sentence("%(name)s: %(fault)s", name=path.name, fault=note) for note in batch.notes]
                )
        except UnreadableFile as error:
            error.add_note(f"{path.name}:")
            raise
