"""GPX 1.0 and 1.1."""

import re
from collections.abc import Iterator
from typing import Any

from base.text import Sentence
from ingest.batch import Batch
from ingest.formats.content import Content
from ingest.formats.fields import reading_fields
from ingest.formats.readings import batch_of_columns
from ingest.formats.values import numbers
from ingest.formats.xml_stream import Element, local_name, record_blocks

_CREATOR = re.compile(r"""creator\s*=\s*["'][^"']*?(gpslogger|osmand|owntracks)""", re.IGNORECASE)


def read(content: Content) -> Iterator[Batch]:
    """A waypoint's time may be when it was saved, so waypoints count only in a file with no timed track."""
    content.upload.why_empty = Sentence(
        "The GPX file has no points with times. It may be a planned route: export a recorded track instead."
    )
    creator = _CREATOR.search(content.head_text)
    software = creator[1] if creator else ""
    for name in ("trkpt", "wpt"):
        has_points = False
        for elements in filter(None, record_blocks(content, "gpx", name)):
            batch = batch_of_columns({"software": [software] * len(elements)} | _columns(elements), content.clock)
            has_points |= len(batch.points) > 0
            yield batch
        if has_points:
            return


def _columns(points: list[Element]) -> dict[str, Any]:
    """Children and extensions are taken by name, at whatever depth they are."""
    children = [{child.tag: child.text for child in point.iterdescendants()} for point in points]
    tags_by_name: dict[str, list[Any]] = {}
    for tag in sorted(set().union(*children), key=str):
        tags_by_name.setdefault(local_name(tag), []).append(tag)
    columns: dict[str, Any] = {"time": [None] * len(points)}
    for field in reading_fields(tuple(tags_by_name)):
        first, *others = tags_by_name[field.key]
        column = [texts.get(first) for texts in children]
        for tag in others:
            column = [value or texts.get(tag) for value, texts in zip(column, children, strict=True)]
        columns[field.role] = field.in_our_units(numbers(column)) if field.is_converted else column
    return columns | {
        "lat_deg": [point.get("lat") for point in points],
        "lon_deg": [point.get("lon") for point in points],
    }
