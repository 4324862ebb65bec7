from datetime import UTC, datetime

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accounts.models import Device, Pause, Person
from base.times import from_ms, to_ms
from ingest import reading
from ingest.admission import Phone
from ingest.batch import Batch, DeviceLabel
from ingest.columns import Kind, Points, Source
from ingest.models import ChangedSpan, Point, SpareCopy
from ingest.reading import iter_points, read_points, read_reported_places, read_reports
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit
from ingest.writer import Written, write_batch, write_from_phone
from tests.ingest.helpers import (
    NOON_MS,
    assert_same_points,
    batch_of,
    changed_spans,
    point_counts,
    stored,
    stored_seconds,
    walk,
)

MEASURED = {"accuracy_m": 7.5, "altitude_m": -3, "speed_mps": 1.25, "battery_percent": 71, "source": Source.WIFI}


@pytest.fixture(params=["file", "phone", "phone, one at a time"])
def write(request, ada):
    """Each way in must keep the same rules."""
    if request.param == "file":
        return lambda points: write_batch(ada.pk, Batch(points), import_id=1)
    phone = Phone(ada.pk, Device.objects.create(owner=ada, name="Phone").pk, "owntracks")
    if request.param == "phone":
        return lambda points: write_from_phone(phone, points)
    return lambda points: Written(
        *map(sum, zip(*(write_from_phone(phone, points[i : i + 1]) for i in range(len(points))), strict=True))
    )


@pytest.mark.parametrize("columns", [{}, MEASURED, {"kind": Kind.PLACE_CENTRE}, MEASURED | {"activity": [7, 0]}])
def test_points_come_back_as_they_were_written(ada, write, columns):
    points = Points.of([-1, NOON_MS + 123], [-89.1234567, 0], [-179.9999999, 180], **columns)

    assert write(points) == Written(added=2)

    assert_same_points(stored(ada), points)
    assert Point.objects.earliest("time").position.coords == (-179.9999999, -89.1234567)


def test_the_same_point_twice_is_stored_once_and_the_first_copy_stands(ada, write):
    write(walk([1, 2], accuracy_m=5))

    assert write(walk([3, 2, 3], accuracy_m=99)) == Written(added=1, duplicates=2)

    assert stored(ada).accuracy_m.tolist() == [5, 5, 99]
    assert list(point_counts(ada).values()) == [3]
    assert not SpareCopy.objects.exists()


def test_two_positions_can_share_a_moment(ada, write):
    write(Points.of([NOON_MS], 1, 1))
    assert write(Points.of([NOON_MS] * 3, [2, 1, 3], 1)) == Written(added=2, duplicates=1)


def test_nothing_is_stored_without_consent(ada, write):
    Person.objects.update(opted_in_at=None)

    assert write(walk([1, 2])) == Written(dropped=2)

    assert not stored(ada)
    assert not Device.objects.filter(last_report_at__isnull=False).exists()


def test_points_timed_within_a_pause_are_dropped(ada, bo, write):
    Pause.objects.create(owner=ada, start=from_ms(NOON_MS + 2000), end=from_ms(NOON_MS + 4000))
    Pause.objects.create(owner=ada, start=from_ms(NOON_MS + 6000))
    Pause.objects.create(owner=bo, start=from_ms(0))

    assert write(walk(range(1, 8))) == Written(added=3, dropped=4)
    assert stored_seconds(ada) == [1, 4, 5]


def test_only_what_was_added_is_marked_as_changed(ada, write):
    write(walk([1, 9]))
    ChangedSpan.objects.all().delete()

    write(walk([1, 5, 9]))

    assert changed_spans(ada) == [(NOON_MS + 5000, NOON_MS + 5000)]


def test_a_point_from_1970_does_not_mark_the_years_between(ada):
    write_batch(ada.pk, Batch(Points.of([NOON_MS, 0, NOON_MS + 9], 1, 1)))
    assert changed_spans(ada) == [(0, 0), (NOON_MS, NOON_MS + 9)]


def test_the_ends_of_the_calendar_break_nothing(ada, write):
    years = [to_ms(datetime(year, 1, 1, tzinfo=UTC)) for year in (1, 2, 9998, 9999)]

    assert write(Points.of([-(2**62), *years, 2**62], 1, 1)) == Written(added=2, dropped=4)
    assert read_points(ada.pk, -(2**62), 2**62).time_ms.tolist() == years[1:3]


def test_a_label_names_the_same_device_in_every_file_of_one_person(ada, bo):
    labels = [DeviceLabel("google", "7"), DeviceLabel("unused"), DeviceLabel("", "tab\0let")]
    write_batch(ada.pk, Batch(walk([1, 2, 3], device=[0, 2, 2]), labels))
    write_batch(ada.pk, Batch(walk([4]), labels[2:]))
    write_batch(bo.pk, Batch(walk([1]), labels))

    assert point_counts(ada) == {"Google 7": 1, "tablet": 3}
    assert point_counts(bo) == {"Google 7": 1}


def test_a_range_is_half_open_and_holds_only_its_owners_points(ada, bo):
    write_batch(ada.pk, batch_of([1, 2, 3]))
    write_batch(bo.pk, batch_of([2]))
    assert_same_points(read_points(ada.pk, NOON_MS + 1000, NOON_MS + 3000), walk([1, 2]))


def test_pages_can_end_in_the_middle_of_a_moment(ada, monkeypatch):
    monkeypatch.setattr(reading, "PAGE_POINTS", 2)
    points = Points.of([5] * 5 + [6], range(1, 7), 1)
    write_batch(ada.pk, Batch(points))

    assert [len(page) for page in iter_points(ada.pk)] == [2, 2, 2]
    assert_same_points(stored(ada), points.distinct())


def test_reports_are_read_once_however_often_they_were_supplied(ada):
    visit, trip = ReportedVisit(10, 20, 1.5, 2.5, "Café", "home"), ReportedTrip(20, 30, "walk", 80.0)
    batch = Batch(walk([]), visits=[visit], trips=[trip], places=[ReportedPlace(1.5, 2.5, "Café")])
    write_batch(ada.pk, batch, import_id=1)
    assert changed_spans(ada)[0] == (10, 30)
    ChangedSpan.objects.all().delete()

    write_batch(ada.pk, batch, import_id=2)

    assert read_reports(ada.pk, 15, 25) == ([visit], [trip])
    assert read_reports(ada.pk, 21, 25) == ([], [trip])
    assert read_reported_places(ada.pk) == batch.places
    assert changed_spans(ada) == []


def test_a_reported_visit_that_reaches_into_a_pause_is_dropped(ada):
    Pause.objects.create(owner=ada, start=from_ms(15), end=from_ms(16))
    before, across = ReportedVisit(0, 9, 1, 1), ReportedVisit(10, 20, 1, 1)
    write_batch(ada.pk, Batch(walk([]), visits=[before, across]))
    assert read_reports(ada.pk, 0, 99) == ([before], [])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 4)), min_size=1, max_size=12), max_size=4))
def test_any_pieces_in_any_order_give_the_distinct_points(ada, pieces):
    parts = [Points.of(*zip(*piece, strict=True), 1) for piece in pieces]
    with transaction.atomic():
        added = sum(write_batch(ada.pk, Batch(part), index % 2).added for index, part in enumerate(parts))

        assert_same_points(stored(ada), Points.concatenate(parts).distinct())
        assert added == len(stored(ada)) == sum(point_counts(ada).values())
        transaction.set_rollback(True)
