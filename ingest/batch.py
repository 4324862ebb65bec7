"""What a reader or a phone protocol hands to the writer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from base.text import Sentence
from ingest.columns import Points
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit


class DeviceLabel(NamedTuple):
    """How a file names a device. The same label in two files is the same device."""

    software: str  # What collected the points, such as "google" or "owntracks"; empty where the file does not say.
    tag: str = ""  # Google's deviceTag, a CSV's id column, and the like.


@dataclass(slots=True)
class Batch:
    points: Points
    devices: Sequence[DeviceLabel] = (DeviceLabel(""),)  # `points.device` indexes this.
    visits: Sequence[ReportedVisit] = ()
    trips: Sequence[ReportedTrip] = ()
    places: Sequence[ReportedPlace] = ()
    skipped: Counter[str] = field(default_factory=Counter)  # By reason, such as "no position".
    notes: list[Sentence] = field(default_factory=list)  # For the person, such as "The file is cut short."

    @classmethod
    def empty(cls) -> Self:
        return cls(Points.of([], [], []))

    @property
    def size(self) -> int:
        """How many points and reports there are to store."""
        return len(self.points) + len(self.visits) + len(self.trips) + len(self.places)
