from dataclasses import fields

import numpy as np

from ingest.batch import Batch, DeviceLabel
from ingest.columns import Points
from ingest.models import ChangedSpan
from ingest.reading import iter_points
from ingest.times import to_ms

NOON_MS = 1_718_452_800_000  # 2024-06-15T12:00:00Z


def walk(seconds, **columns):
    """A point at each of these seconds after noon, whose position depends only on its time."""
    seconds = np.asarray(seconds, np.int64)
    return Points.of(NOON_MS + seconds * 1000, 52.5 + seconds % 10_000 * 1e-5, 13.4, **columns)


def batch_of(seconds, tag="", **columns):
    return Batch(walk(seconds, **columns), [DeviceLabel("", tag)])


def stored(person):
    return Points.concatenate(list(iter_points(person.pk)))


def stored_seconds(person):
    return ((stored(person).time_ms - NOON_MS) // 1000).tolist()


def changed_spans(person):
    spans = ChangedSpan.objects.filter(owner=person).order_by("start").values_list("start", "end")
    return [(to_ms(start), to_ms(end)) for start, end in spans]


def point_counts(person):
    return dict(person.device_set.values_list("name", "point_count"))


def assert_same_points(actual, expected):
    for field in fields(Points):
        if field.name != "device":
            np.testing.assert_array_equal(getattr(actual, field.name), getattr(expected, field.name), strict=True)
