from dataclasses import fields

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import Sum

from base.times import to_ms
from ingest.batch import Batch, DeviceLabel
from ingest.columns import Points
from ingest.imports.actions import submit
from ingest.models import ChangedSpan, Traffic
from ingest.reading import iter_points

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


def csv_of(seconds):
    rows = (f"{NOON_MS // 1000 + second},{52.5 + second % 10_000 * 1e-5:.5f},13.4\n" for second in seconds)
    return f"time,lat,lon\n{''.join(rows)}".encode()


def queue_import(person, content, name="walk.csv"):
    return submit(person.pk, ContentFile(content), name)


def kept_uploads():
    return default_storage.listdir("imports")[1] if default_storage.exists("imports") else []


def traffic_counts():
    totals = Traffic.objects.values_list("protocol", "outcome", "cause").annotate(Sum("count"))
    return {" ".join(filter(None, key)): count for *key, count in totals}
