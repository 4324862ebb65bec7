from dataclasses import replace

import pytest

from accounts.deletion import delete_account
from accounts.holdings import Selection
from accounts.models import Device
from ingest.admission import Phone
from ingest.batch import Batch
from ingest.models import ChangedSpan, PlaceReport, Point, SpareCopy, VisitReport
from ingest.quota import count_points
from ingest.reading import read_reported_places, read_reports
from ingest.removal import count_selected, delete_points, remove_device, withdraw_points
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit
from ingest.writer import write_batch, write_from_phone
from tests.ingest.helpers import NOON_MS, batch_of, changed_spans, point_counts, stored, stored_seconds, walk


def withdraw(person, import_id):
    withdraw_points(person.pk, import_id, 0, 2 * NOON_MS)


def test_a_range_goes_with_its_spare_copies_and_is_marked_as_changed(ada, bo):
    for person, import_id in [(ada, 1), (ada, 2), (bo, 3)]:
        write_batch(person.pk, batch_of([1, 2, 3, 4], tag="a"), import_id)
    ChangedSpan.objects.all().delete()
    span = Selection(ada.pk, NOON_MS + 1500, NOON_MS + 4000)

    assert count_selected(span) == 2
    delete_points(span)

    assert (stored_seconds(ada), stored_seconds(bo)) == ([1, 4], [1, 2, 3, 4])
    assert SpareCopy.objects.count() == count_points(ada.pk) == 2
    assert changed_spans(ada) == [(NOON_MS + 2000, NOON_MS + 3000)]


def test_a_devices_points_pass_to_their_other_suppliers_and_no_undo_brings_its_own_back(ada):
    write_batch(ada.pk, batch_of([1, 2], tag="tablet"), 1)
    write_batch(ada.pk, batch_of([2, 3], tag="watch"), 2)
    write_batch(ada.pk, batch_of([1, 3], tag="tablet"), 3)

    delete_points(Selection(ada.pk, device_id=Device.objects.get(tag="tablet").pk))

    assert (stored_seconds(ada), point_counts(ada)) == ([2, 3], {"tablet": 0, "watch": 2})
    assert not SpareCopy.objects.exists()


def test_each_of_three_phones_keeps_the_point_that_all_sent(ada):
    phones = [Device.objects.create(owner=ada, name=name) for name in "ABC"]
    for phone in phones * 2:
        write_from_phone(Phone(ada.pk, phone.pk, "overland"), walk([1]))

    for phone in phones:
        assert stored(ada).device.tolist() == [phone.pk]
        delete_points(Selection(ada.pk, device_id=phone.pk))
    assert not stored(ada)


def test_removing_a_device_without_points_loses_none_of_its_copies_or_reports(ada):
    visit = ReportedVisit(0, 10, 1, 1)
    write_batch(ada.pk, batch_of([1, 2], tag="first"), 1)
    write_batch(ada.pk, replace(batch_of([1, 2], tag="second"), visits=[visit]), 2)

    assert remove_device(Device.objects.get(tag="second"))
    withdraw(ada, 1)

    assert (stored_seconds(ada), point_counts(ada)) == ([1, 2], {"first": 2})
    assert read_reports(ada.pk, 0, 99) == ([visit], [])


def test_a_device_that_holds_only_reports_is_not_removed(ada):
    write_batch(ada.pk, Batch(walk([]), places=[ReportedPlace(1, 1, "Gym")]), 1)

    assert not remove_device(Device.objects.get())


def test_reports_are_cut_at_the_edges_of_a_span_and_places_go_with_everything(ada):
    visits, trips = [ReportedVisit(0, 30, 1, 1), ReportedVisit(12, 14, 2, 2)], [ReportedTrip(15, 35, "rail", 400)]
    write_batch(ada.pk, Batch(walk([]), visits=visits, trips=trips, places=[ReportedPlace(1, 1, "Gym")]))

    delete_points(Selection(ada.pk, 10, 20))
    left = [ReportedVisit(0, 10, 1, 1), ReportedVisit(20, 30, 1, 1)], [ReportedTrip(20, 35, "rail", 300)]
    assert read_reports(ada.pk, 0, 99) == left
    assert read_reported_places(ada.pk)

    delete_points(Selection(ada.pk))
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

    delete_account(ada)

    for model in (Point, VisitReport, PlaceReport, ChangedSpan, Device):
        assert set(model.objects.values_list("owner_id", flat=True)) == {bo.pk}
    assert not SpareCopy.objects.exists()
