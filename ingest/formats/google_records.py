"""Google's Records.json and its forerunner, Location History.json: millions of raw fixes."""

import json
import re
from typing import Any

import msgspec

from ingest.batch import Batch
from ingest.formats.clock import FileClock
from ingest.formats.json_stream import items_of
from ingest.formats.readings import Skip, batch_of_columns
from ingest.formats.values import degrees_from_e7, numbers

_OWN_KEY = re.compile(rb'"(?:latitudeE7|deviceTag|timestampMs)"\s*:')
_LIKELIEST_ACTIVITY = re.compile(rb'"type"\s*:\s*"(\w+)"')  # Google lists them by confidence.


class Record(msgspec.Struct, rename="camel", gc=False):
    """The parser passes over every other key without building it, and leaves the nested activities as text."""

    timestamp: Any = None
    timestamp_ms: Any = None
    latitude_e7: Any = None
    longitude_e7: Any = None
    accuracy: Any = None
    altitude: Any = None
    velocity: Any = None
    source: Any = None
    device_tag: Any = None
    activity: msgspec.Raw = msgspec.Raw()
    activitys: msgspec.Raw = msgspec.Raw()  # As the oldest exports spell it.


_DECODER = msgspec.json.Decoder(list[Record])


def holds(run: bytes) -> bool:
    return _OWN_KEY.search(run) is not None


def batch_from(run: bytes, clock: FileClock) -> Batch:
    records, damaged = _records(run)
    columns = {
        "time": [record.timestamp or record.timestamp_ms for record in records],
        "lat_deg": degrees_from_e7(numbers([record.latitude_e7 for record in records])),
        "lon_deg": degrees_from_e7(numbers([record.longitude_e7 for record in records])),
        "accuracy_m": [record.accuracy for record in records],
        "altitude_m": [record.altitude for record in records],
        "speed_mps": [record.velocity for record in records],
        "source": [record.source for record in records],
        "device": [record.device_tag for record in records],
        "activity": [_activity(raw) if (raw := record.activity or record.activitys) else None for record in records],
        "software": ["google"] * len(records),
    }
    batch = batch_of_columns(columns, clock)
    batch.skipped.update([Skip.DAMAGED.value] * damaged)
    return batch


def _activity(nested: Any) -> str | None:
    """In a run with a damaged record, it has been parsed already."""
    found = _LIKELIEST_ACTIVITY.search(nested if isinstance(nested, msgspec.Raw) else json.dumps(nested).encode())
    return found[1].decode() if found else None


def _records(run: bytes) -> tuple[list[Record], int]:
    """Return the records, and how many more were damaged."""
    try:
        return _DECODER.decode(b"[%b]" % run), 0
    except (ValueError, msgspec.DecodeError):
        items = items_of(run)
    keys = Record.__struct_encode_fields__
    records = [Record(*map(item.get, keys)) for item in items if isinstance(item, dict)]  # type: ignore[arg-type]
    return records, len(items) - len(records)
