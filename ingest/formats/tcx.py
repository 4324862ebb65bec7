"""Garmin's Training Center XML."""

from collections.abc import Iterator

from base.text import Sentence
from ingest.batch import Batch
from ingest.formats.content import Content
from ingest.formats.readings import Reading, batch_of
from ingest.formats.xml_stream import Element, local_name, record_blocks


def read(content: Content) -> Iterator[Batch]:
    content.upload.why_empty = Sentence("The TCX file holds no positions. It may be an indoor activity.")
    for points in record_blocks(content, "TrainingCenterDatabase", "Trackpoint"):
        recorded = [point for point in points if next(point.iterancestors("{*}Course"), None) is None]
        if len(recorded) < len(points):
            content.upload.why_empty = Sentence("The TCX file is a planned course. Export a recorded activity instead.")
        yield batch_of(map(_reading, recorded), content.clock)


def _reading(point: Element) -> Reading:
    texts = {local_name(child.tag): child.text for child in point.iterdescendants()}
    activity = next(point.iterancestors("{*}Activity"), None)
    return Reading(
        texts.get("Time"),
        texts.get("LatitudeDegrees"),
        texts.get("LongitudeDegrees"),
        altitude_m=texts.get("AltitudeMeters"),
        speed_mps=texts.get("Speed"),
        source="gps",
        activity=None if activity is None else activity.get("Sport"),
    )
