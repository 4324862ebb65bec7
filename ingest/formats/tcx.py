"""Garmin's Training Center XML."""

from collections.abc import Iterator
from itertools import chain

from ingest.batch import Batch
from ingest.formats.content import Content
from ingest.formats.readings import Reading, batches_of
from ingest.formats.xml_stream import element_blocks, texts_within


def read(content: Content) -> Iterator[Batch]:
    return batches_of(_readings(content), content.clock)


def _readings(content: Content) -> Iterator[Reading]:
    content.upload.why_empty = "The TCX file holds no positions. It may be an indoor activity."
    for point in chain.from_iterable(element_blocks(content, "TrainingCenterDatabase", whole=["Trackpoint"])):
        if next(point.iterancestors("{*}Course"), None) is not None:
            content.upload.why_empty = "The TCX file is a planned course. Export a recorded activity instead."
            continue
        texts = texts_within(point)
        yield Reading(
            texts.get("Time"),
            texts.get("LatitudeDegrees"),
            texts.get("LongitudeDegrees"),
            altitude_m=texts.get("AltitudeMeters"),
            speed_mps=texts.get("Speed"),
            source="gps",
        )
