"""Garmin's FIT, as written by watches and bike computers."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime

import fitdecode
import numpy as np

from base.text import Sentence
from ingest.batch import Batch
from ingest.columns import Activity
from ingest.formats.content import Content
from ingest.formats.errors import UnreadableFile
from ingest.formats.readings import ACTIVITIES, Reading, batches_of
from ingest.formats.values import number, text

_SEMICIRCLE_DEG = 180 / 2**31
MOST_HELD_POINTS = 500_000


def read(content: Content) -> Iterator[Batch]:
    """Most files name their sport only at the end, so the points wait for it, while empty batches end the turns."""
    sports: dict[int, int] = {}
    held: deque[Batch] = deque()
    for batch in batches_of(_readings(content, sports), content.clock):
        held.append(batch)
        is_full = sum(len(waiting.points) for waiting in held) > MOST_HELD_POINTS
        yield _with_sports(held.popleft(), sports) if is_full else Batch.empty()
    yield from (_with_sports(batch, sports) for batch in held)


def _with_sports(batch: Batch, sports: dict[int, int]) -> Batch:
    starts_ms, activities = np.array([(-1, Activity.UNKNOWN), *sorted(sports.items())]).T
    batch.points.activity[:] = activities[starts_ms.searchsorted(batch.points.time_ms, "right") - 1]
    return batch


def _readings(content: Content, sports: dict[int, int]) -> Iterator[Reading]:
    """Notes each sport's Activity in `sports`, by the time at which it begins."""
    content.upload.why_empty = Sentence(
        "The FIT file holds no positions. It may be an indoor activity, or health data."
    )
    is_course = False
    for message in _messages(content):
        if message.name == "file_id" and (is_course := message.get_value("type", fallback=None) == "course"):
            content.upload.why_empty = Sentence("The FIT file is a planned course. Export a recorded activity instead.")
        elif message.name in ("sport", "session"):
            start = message.get_value("start_time", fallback=None)
            start_ms = int(start.timestamp() * 1000) if isinstance(start, datetime) else 0
            sport = ACTIVITIES.get(text(message.get_value("sport", fallback=None)), Activity.UNKNOWN)
            sports.setdefault(start_ms, sport)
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
