"""Garmin's FIT, as written by watches and bike computers."""

from collections.abc import Iterator
from datetime import datetime

import fitdecode

from base.text import Sentence
from ingest.batch import Batch
from ingest.formats.content import Content
from ingest.formats.errors import UnreadableFile
from ingest.formats.readings import Reading, batches_of
from ingest.formats.values import number

_SEMICIRCLE_DEG = 180 / 2**31


def read(content: Content) -> Iterator[Batch]:
    return batches_of(_readings(content), content.clock)


def _readings(content: Content) -> Iterator[Reading]:
    content.upload.why_empty = Sentence(
        "The FIT file holds no positions. It may be an indoor activity, or health data."
    )
    is_course = False
    for message in _messages(content):
        if message.name == "file_id" and (is_course := message.get_value("type", fallback=None) == "course"):
            content.upload.why_empty = Sentence("The FIT file is a planned course. Export a recorded activity instead.")
        elif message.name == "record" and not is_course:
            yield _reading({field.name: field.value for field in reversed(message.fields) if field.value is not None})


def _messages(content: Content) -> Iterator[fitdecode.FitDataMessage]:
    content.seek(0)
    frames = fitdecode.FitReader(
        content, check_crc=fitdecode.CrcCheck.RAISE, error_handling=fitdecode.ErrorHandling.IGNORE
    )
    try:
        yield from (frame for frame in frames if isinstance(frame, fitdecode.FitDataMessage))
    except (UnreadableFile, OSError):
        raise
    except Exception:  # Besides its own errors, fitdecode lets out whatever a damaged definition provokes.
        content.is_damaged = True


def _reading(values: dict[str, object]) -> Reading:
    moment = values.get("timestamp")  # A plain number here is the device's uptime, not a date.
    return Reading(
        moment.timestamp() if isinstance(moment, datetime) else None,
        number(values.get("position_lat")) * _SEMICIRCLE_DEG,
        number(values.get("position_long")) * _SEMICIRCLE_DEG,
        accuracy_m=values.get("gps_accuracy"),
        altitude_m=values.get("enhanced_altitude", values.get("altitude")),
        speed_mps=values.get("enhanced_speed", values.get("speed")),
        source="gps",
    )
