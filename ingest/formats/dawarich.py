"""The places, areas and visits in Dawarich's account export. Its points are plain records with well-known names."""

from collections.abc import Iterator
from typing import Any

from ingest.formats import reported
from ingest.formats.clock import FileClock
from ingest.formats.readings import Entry
from ingest.formats.values import dig, number

_PLACEHOLDER_NAME = "Suggested place"
_PLACE_KEYS = ("created_at", "radius", "source")  # Tell a place of Dawarich's from any list of named positions.


def findings(record: dict[str, Any], clock: FileClock) -> Iterator[Entry]:
    """A visit counts only if the person confirmed it: the rest are guesses that we can make again from the points."""
    name = "" if record.get("name") == _PLACEHOLDER_NAME else record.get("name")
    if "place_reference" in record and record.get("status") == "confirmed":
        span = reported.ReportedTimes.of(record.get("started_at"), record.get("ended_at"), clock)
        yield from reported.visit(span, _position(record["place_reference"]), name, label=name)
    elif name and not record.keys().isdisjoint(_PLACE_KEYS):
        yield from reported.place(_position(record), name, label=name)


def _position(place: object) -> reported.LatLon:
    return number(dig(place, "latitude")), number(dig(place, "longitude"))
