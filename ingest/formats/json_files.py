"""JSON files and JSON lines: find the lists of records, and hand each record to the module that knows its shape."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ingest.batch import Batch
from ingest.formats import dawarich, geojson, google_records, google_timeline
from ingest.formats.content import Content
from ingest.formats.fields import reading_fields, reading_of
from ingest.formats.json_stream import items_of, parse, root_keys, runs
from ingest.formats.phones import overland_reading, owntracks_reading
from ingest.formats.readings import Entry, Skip, batches_of
from ingest.formats.recognition import EXPORT_FROM_THE_PHONE, unknown_format

_JSON_LINES = re.compile(r"\{[^\n]*\}\s*\n\{")
_GLANCE_LENGTH = 16_384
_GOOGLE_KEYS = {
    "timelineObjects",
    "timelineEdits",
    "semanticSegments",
    "rawSignals",
    "userLocationProfile",
    "deviceSettings",
}
_RECORD_KEYS = {"geometry", "_type", "lat", "latitude", "place_reference"}


def read(content: Content) -> Iterator[Batch]:
    is_recognised = False
    for batch in _read_lines(content) if _is_json_lines(content.head_text) else _read_document(content):
        is_recognised = True
        yield batch
    if not is_recognised and content.head_text.rstrip() != "[]":
        raise unknown_format()


def _is_json_lines(head: str) -> bool:
    return bool(_JSON_LINES.match(head)) and _is_record(root_keys(head[:_GLANCE_LENGTH]))


def _is_record(keys: set[str]) -> bool:
    return bool(keys & _RECORD_KEYS) or _names_a_position(sorted(keys))


def _names_a_position(keys: Iterable[str]) -> bool:
    """Unlike in a table, x and y are not enough: all kinds of JSON have those."""
    fields = reading_fields(tuple(keys))
    return {"time", "lat_deg", "lon_deg"} <= {field.role for field in fields if len(field.word) > 1}


def _read_lines(content: Content) -> Iterator[Batch]:
    for lines in content.line_blocks():
        yield from _batches((parse(line.encode()) for line in lines if line.strip()), "", content)


def _read_document(content: Content) -> Iterator[Batch]:
    keys = root_keys(content.head_text[:_GLANCE_LENGTH])
    is_wrapper = content.head_text.startswith("{") and not (_is_record(keys) or keys == {"type", "properties"})
    for key, run in runs(content, level=int(is_wrapper)):
        if key in ("locations", "") and google_records.holds(run):
            yield google_records.batch_from(run, content.clock)
        else:
            yield from _batches(items_of(run), key, content)
        if key in _GOOGLE_KEYS or (key == "locations" and not run):
            content.upload.why_empty = EXPORT_FROM_THE_PHONE
        if key in _GOOGLE_KEYS or key in ("locations", "features", "points"):
            yield Batch.empty()


def _batches(records: Iterable[Any], key: str, content: Content) -> Iterator[Batch]:
    findings = (finding for record in records for finding in _findings(record, key, content))
    return batches_of(findings, content.clock)


def _findings(record: Any, key: str, content: Content) -> Iterable[Entry]:
    """Nothing at all comes of a record of no known shape, so unrelated JSON in an archive is passed over."""
    if not isinstance(record, dict):
        return [Skip.DAMAGED] if record is None else []
    if "_type" in record:
        return [owntracks_reading(record)]
    if "geometry" in record or record.get("type") == "Feature":
        return [overland_reading(record)] if key == "locations" else geojson.findings(record, content.upload)
    if key in _GOOGLE_KEYS or (not key and google_timeline.is_segment(record)):
        return google_timeline.findings(record, content.clock)
    return [reading_of(record)] if _names_a_position(record) else dawarich.findings(record, content.clock)
