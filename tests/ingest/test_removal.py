import pytest

from accounts.models import Device
from ingest.batch import Batch
from ingest.models import ChangedSpan, PlaceReport, Point, SpareCopy, VisitReport
from ingest.reading import read_reported_places, read_reports
from ingest.removal import count_points, delete_points, withdraw_points
from ingest.reports import ReportedPlace, ReportedVisit
from ingest.writer import Phone, write_batch, write_from_phone
from tests.ingest.helpers import NOON_MS, batch_of, changed_spans, point_counts, stored, stored_seconds, walk


def withdraw(person, import_id):
    withdraw_points(person.pk, import_id, 0, 2 * NOON_MS)


def test_a_range_goes_with_its_spare_copies_and_is_marked_as_changed(ada, bo):
    for person, import_id in [(ada, 1), (ada, 2), (bo, 3)]:
        write_batch(person.pk, batch_of([1, 2, 3, 4], tag="a"), import_id)
    ChangedSpan.objects.all().delete()
    span = (NOON_MS + 1500, NOON_MS + 4000)

    assert count_points(ada.pk, *span) == delete_points(ada.pk, *span) == 2

    assert (stored_seconds(ada), stored_seconds(bo)) == ([1, 4], [1, 2, 3, 4])
    assert SpareCopy.objects.count() == count_points(ada.pk) == 2
    assert changed_spans(ada) == [(NOON_MS + 2000, NOON_MS + 3000)]


def test_a_devices_points_go_and_no_undo_brings_them_back(ada):
    write_batch(ada.pk, batch_of([1, 2], tag="tablet"), 1)
    write_batch(ada.pk, batch_of([2, 3], tag="watch"), 2)
    write_batch(ada.pk, batch_of([3], tag="tablet"), 3)
    tablet = Device.objects.get(tag="tablet")

    assert count_points(ada.pk, device_id=tablet.pk) == delete_points(ada.pk, device_id=tablet.pk) == 2

    assert point_counts(ada) == {"tablet": 0, "watch": 1}
    assert not SpareCopy.objects.exists()


def test_reports_go_with_the_range_that_they_overlap_and_places_with_everything(ada):
    early, late = ReportedVisit(0, 10, 1, 1), ReportedVisit(20, 30, 1, 1)
    write_batch(ada.pk, Batch(walk([]), visits=[early, late], places=[ReportedPlace(1, 1, "Gym")]))

    delete_points(ada.pk, 5, 20)
    assert read_reports(ada.pk, 0, 99) == ([late], [])
    assert read_reported_places(ada.pk)

    delete_points(ada.pk)
    assert (read_reports(ada.pk, 0, 99), read_reported_places(ada.pk)) == (([], []), [])


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_a_point_stays_until_its_last_supplier_is_withdrawn(ada, order):
    seconds = {1: [1, 2, 3], 2: [2, 3, 4]}
    for import_id in (1, 2):
        write_batch(ada.pk, batch_of(seconds[import_id], tag=str(import_id), accuracy_m=import_id), import_id)
    first, second = order

    withdraw(ada, first)
    assert stored_seconds(ada) == seconds[second]
    assert set(stored(ada).accuracy_m) == {second}
    assert point_counts(ada) == {str(first): 0, str(second): 3}

    withdraw(ada, second)
    assert (stored_seconds(ada), SpareCopy.objects.count(), count_points(ada.pk)) == ([], 0, 0)


def test_a_point_that_a_phone_also_sent_is_handed_to_the_phone(ada):
    phone = Device.objects.create(owner=ada, name="Phone")
    write_batch(ada.pk, batch_of([1, 2], tag="file"), 1)
    for _ in range(2):
        write_from_phone(Phone(ada.pk, phone.pk, "overland"), walk([2]))

    withdraw(ada, 1)

    assert stored(ada).device.tolist() == [phone.pk]
    assert point_counts(ada) == {"file": 0, "Phone": 1}


def test_deleting_an_account_leaves_no_point_or_report(ada, bo):
    batch = Batch(walk([1]), visits=[ReportedVisit(0, 10, 1, 1)], places=[ReportedPlace(1, 1)])
    for person, import_id in [(ada, 1), (ada, 2), (bo, 3)]:
        write_batch(person.pk, batch, import_id)

    ada.delete()

    for model in (Point, VisitReport, PlaceReport, ChangedSpan, Device):
        assert set(model.objects.values_list("owner_id", flat=True)) == {bo.pk}
    assert not SpareCopy.objects.exists()
