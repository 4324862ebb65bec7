"""The places, areas and visits in Dawarich's account export. Its points are plain records with well-known names."""

from collections.abc import Iterator
from typing import Any

from ingest.formats import reported
from ingest.formats.clock import Clock
from ingest.formats.readings import Finding
from ingest.formats.values import dig, number

_PLACEHOLDER_NAME = "Suggested place"


def is_report(record: dict[str, Any]) -> bool:
    is_place = {"name", "latitude", "longitude"} <= record.keys() and not record.keys() & {"timestamp", "time"}
    return "place_reference" in record or (
        is_place and not record.keys().isdisjoint(("created_at", "radius", "source"))
    )


def findings(record: dict[str, Any], clock: Clock) -> Iterator[Finding]:
    """A visit counts only if the person confirmed it: the rest are guesses that we can make again from the points."""
    name = "" if record.get("name") == _PLACEHOLDER_NAME else record.get("name")
    place = record.get("place_reference", record)
    position = number(dig(place, "latitude")), number(dig(place, "longitude"))
    if "place_reference" not in record and name:
        yield from reported.place(position, name, label=name)
    elif record.get("status") == "confirmed":
        span = reported.Span.of(record.get("started_at"), record.get("ended_at"), clock)
        yield from reported.visit(span, position, name, label=name)
