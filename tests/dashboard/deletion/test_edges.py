"""A deletion takes exactly what was named, and cuts at its edges whatever reaches across them."""

import sys
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from django.utils import timezone

from accounts.models import Device
from analysis import models
from base.times import DAY_MS, HOUR_MS, MINUTE_MS, from_ms, to_ms
from dashboard.exports.dates import selection_of
from dashboard.frame.ranges import DateRange
from ingest.columns import Points
from ingest.imports.actions import undo
from ingest.models import Import
from simulation import LOGGER, MIXED, THRIFTY
from tests.analysis.stored import items, results, send, simulated
from tests.dashboard.deletion.conftest import CLINIC_LAT, HOME_LAT, LON
from tests.dashboard.deletion.remains import table_contents
from tests.dashboard.deletion.test_history import assert_as_if_rebuilt
from tests.dashboard.exports.accounts import add_reporting_phone, correct, upload
from tests.dashboard.rows import ms
from tests.ingest.helpers import stored

pytestmark = pytest.mark.django_db(transaction=True)


def at(text):
    return from_ms(ms(f"2026-03-{text}"))


def shown(person, outside=None):
    """Each item's times and what it is, less a selection."""
    return [
        (*part, (item.reported_name, item.note, round(item.lat, 2)) if isinstance(item, models.Visit) else item.mode)
        for item in items(person)
        for times in [(to_ms(item.start), to_ms(item.end))]
        for part in (outside.parts_outside(*times) if outside else [times])
    ]


def csv_of(points):
    rows = zip(points.time_ms, points.lat_deg, points.lon_deg, strict=True)
    return ("time,lat,lon\n" + "".join(f"{from_ms(t).isoformat()},{lat},{lon}\n" for t, lat, lon in rows)).encode()


@pytest.fixture
def delete_day(ada, delete):
    """Deletes a day, and checks that the timeline is the same but for that day."""

    def delete_and_compare(day, within_ms=0):
        day = date.fromisoformat(day) if isinstance(day, str) else day
        before = shown(ada, outside=selection_of(ada, DateRange(day, day)))
        assert delete(what="range", **{"from": day, "to": day}).status_code == 200
        after = shown(ada)
        assert [what for *_, what in after] == [what for *_, what in before]
        assert np.abs(np.array([item[:2] for item in after]) - [item[:2] for item in before]).max() <= within_ms

    return delete_and_compare


@pytest.fixture
def week_at_home(ada):
    add_reporting_phone(
        ada, "Phone", Points.of(np.arange(ms("2026-03-01T00:00"), ms("2026-03-09T00:00"), HOUR_MS), HOME_LAT, LON)
    )
    return models.Visit.objects.get()


@pytest.mark.parametrize(
    ("file", "day"),
    [
        ("google-semantic/gpsbabel_2013_MAY.json", "2013-05-27"),
        ("google-semantic/gpsbabel_2013_MAY.json", "2013-05-26"),
        ("google-timeline-ios/reitti_timeline_from_ios_randomized.json", None),
    ],
)
def test_a_day_of_googles_summary_goes_alone_and_the_file_brings_it_back(ada, delete_day, shared, file, day):
    content = (shared / "data/formats" / file).read_bytes()
    upload(ada, content)
    whole = results(ada)

    delete_day(day or next(item.end_date for item in items(ada) if item.start_date < item.end_date))

    assert_as_if_rebuilt(ada)
    upload(ada, content)
    assert (results(ada)["visits"], results(ada)["trips"]) == (whole["visits"], whole["trips"])


@pytest.mark.parametrize("phone", [MIXED, THRIFTY, LOGGER.every(30)], ids=["mixed", "thrifty", "logger"])
def test_simulated_days_go_one_by_one_and_come_back_when_posted_again(ada, delete_day, phone):
    points = simulated(8, phone)[1]
    send(ada, points)
    whole = results(ada)

    for day in ("2026-03-25", "2026-03-29", "2026-03-26", "2026-03-25"):  # The 29th has 23 hours.
        delete_day(day, within_ms=MINUTE_MS)

    assert_as_if_rebuilt(ada)
    send(ada, points)
    assert results(ada) == whole


def asleep_at_the_clinic():
    """A drive that ends at 21:00 on the 3rd without a point on arrival. The phone next reports at 03:00."""
    minutes = np.r_[np.arange(18 * 60, 21 * 60), np.arange(27 * 60, 28 * 60)]
    lat = np.interp(minutes, [20 * 60 + 50, 21 * 60], [HOME_LAT, CLINIC_LAT])
    return Points.of(ms("2026-03-03T00:00") + minutes * MINUTE_MS, lat, LON)


def test_a_visit_that_only_deleted_points_showed_keeps_its_outside_part_until_its_import_is_undone(ada, delete_day):
    row = upload(ada, csv_of(asleep_at_the_clinic()))

    delete_day("2026-03-04")
    assert (items(ada)[-1].end, round(items(ada)[-1].lat, 2)) == (at("04T00:00"), CLINIC_LAT)
    undo(row)

    assert not items(ada)
    assert str(CLINIC_LAT) not in str(table_contents())


def test_a_process_without_the_engine_keeps_the_same_part(ada, delete_day, monkeypatch):
    upload(ada, csv_of(asleep_at_the_clinic()))
    monkeypatch.setattr("analysis.store.remnants.sys", SimpleNamespace(modules={}, executable=sys.executable))

    delete_day("2026-03-04")


def test_a_later_file_that_shows_an_outing_overrules_what_a_deletion_kept(ada, delete_day):
    upload(ada, csv_of(asleep_at_the_clinic()))
    delete_day("2026-03-04")

    minutes = np.arange(22 * 60, 24 * 60)
    send(ada, Points.of(ms("2026-03-03T00:00") + minutes * MINUTE_MS, CLINIC_LAT + (minutes - 22 * 60) / 200, LON))

    assert isinstance(items(ada)[-1], models.Trip)


def test_a_tablet_at_home_does_not_take_over_the_nights_beside_a_deleted_day(ada, delete_day):
    awake_ms = np.r_[
        asleep_at_the_clinic().time_ms, ms("2026-03-04T18:00"), ms("2026-03-05T07:00") + np.arange(60) * MINUTE_MS
    ]
    lat = np.r_[asleep_at_the_clinic().lat_deg, np.full(61, CLINIC_LAT)]
    add_reporting_phone(ada, "Phone", Points.of(awake_ms, lat, LON))
    add_reporting_phone(ada, "Tablet", Points.of(np.arange(awake_ms[0] + 1, awake_ms[-1], HOUR_MS // 3), HOME_LAT, LON))

    delete_day("2026-03-04")

    assert [round(visit.lat, 2) for visit in items(ada)[-2:]] == [CLINIC_LAT, CLINIC_LAT]
    assert_as_if_rebuilt(ada)


@pytest.mark.parametrize("edit", ["merge_visits", "retime_visit"])
def test_a_correction_whose_visit_has_gone_does_not_come_back_when_it_is_cut(ada, delete_day, edit):
    send(ada, Points.of(np.arange(ms("2026-03-01T00:00"), ms("2026-03-02T00:00"), HOUR_MS), HOME_LAT, LON))
    row = upload(ada, csv_of(asleep_at_the_clinic()))
    clinic = items(ada)[-1]
    earlier = {"new_start": at("02T20:00"), "new_end": clinic.end} if edit == "retime_visit" else {}
    correct(ada, edit, clinic, start=clinic.start, end=clinic.end, seen=clinic.position, **earlier)
    undo(row)

    delete_day("2026-03-03")

    assert [round(item.lat, 2) for item in items(ada)] == [HOME_LAT]
    assert_as_if_rebuilt(ada)


def flight(leaves, lands):
    """Two hours at Zurich's airport, a silence, and two hours at Singapore's."""
    waits_ms = np.arange(0, 2 * HOUR_MS, MINUTE_MS)
    return Points.concatenate(
        [Points.of(ms(leaves) - waits_ms[::-1], 47.458, 8.548), Points.of(ms(lands) + waits_ms, 1.356, 103.989)]
    )


def test_a_flight_into_a_deleted_day_is_cut_and_no_longer_tells_where_it_went(ada, delete_day):
    send(ada, flight("2026-03-03T20:00", "2026-03-04T08:00"))

    delete_day("2026-03-04")

    assert models.Trip.objects.values_list("from_airport", "to_airport").get() == ("ZRH", "")
    assert "103.9" not in str(table_contents())


def test_no_flight_bridges_a_deleted_day_and_deleting_it_again_takes_no_more(ada, delete_day):
    first_ms = ms("2026-03-03T20:00")
    send(ada, flight("2026-03-04T02:00", "2026-03-04T14:00"))
    send(ada, Points.of(np.arange(first_ms, first_ms + 4 * HOUR_MS, MINUTE_MS), 47.458, 8.548))
    send(ada, Points.of(np.arange(first_ms + 20 * HOUR_MS, first_ms + 40 * HOUR_MS, MINUTE_MS), 1.356, 103.989))

    delete_day("2026-03-04")
    left = len(stored(ada))
    delete_day("2026-03-04")

    assert not models.Trip.objects.exists()
    assert len(stored(ada)) == left


def test_with_no_timeline_yet_a_date_is_still_the_local_one(ada, delete, workers):
    workers.stop()
    midnight_ms = to_ms(datetime.fromisoformat("2026-03-04T00:00+11:00"))
    send(ada, Points.of(midnight_ms + np.arange(-48, 72) * HOUR_MS, -33.87, 151.21))

    delete(what="range", **{"from": "2026-03-04", "to": "2026-03-04"})

    assert ((stored(ada).time_ms - midnight_ms) // HOUR_MS).tolist() == [*range(-48, 0), *range(24, 72)]


def test_a_phone_that_goes_on_posting_does_not_fill_in_the_deleted_part_of_today(ada, delete):
    now_ms, today = to_ms(timezone.now()), timezone.now().date()
    phone_ms = np.arange(now_ms - 3 * DAY_MS, now_ms, MINUTE_MS // 2)
    send(ada, Points.of(phone_ms[:-2], 64.14, -21.9))  # Reykjavik keeps UTC.

    delete(what="range", **{"from": today, "to": today + timedelta(days=1)})
    send(ada, Points.of(phone_ms[-2:], 64.14, -21.9))

    assert models.Visit.objects.get().end_date == today - timedelta(days=1)


@pytest.mark.parametrize("hours", [1, 5])
def test_what_a_phone_had_yet_to_send_does_not_fill_in_the_rest_of_a_deleted_day(week_at_home, ada, delete_day, hours):
    delete_day("2026-03-04")
    backlog_ms = np.arange(ms("2026-03-05T00:00") - hours * HOUR_MS, ms("2026-03-05T00:00"), 10 * MINUTE_MS)

    send(ada, Points.of(backlog_ms, HOME_LAT, LON))

    assert [(item.start, item.end) for item in items(ada)] == [
        (week_at_home.start, at("04T00:00")),
        (from_ms(backlog_ms[0].item()), week_at_home.end),
    ]
    assert_as_if_rebuilt(ada)


def test_a_day_that_was_deleted_while_empty_shows_once_it_is_imported(ada, delete):
    delete(what="range", **{"from": "2026-03-04", "to": "2026-03-04"})

    upload(ada, csv_of(Points.of(np.arange(ms("2026-03-03T00:00"), ms("2026-03-06T00:00"), HOUR_MS), HOME_LAT, LON)))

    assert [(item.start, item.end) for item in items(ada)] == [(at("03T00:00"), at("05T23:00"))]


@pytest.mark.parametrize("day", ["2026-03-01", "2026-03-04", "2026-03-08"])
def test_an_added_week_and_its_note_lose_only_the_deleted_day(ada, delete_day, day):
    week = {"start": at("01T15:00"), "end": at("08T11:00")}
    correct(ada, "add_visit", models.Place(lat=HOME_LAT, lon=LON), **week)
    correct(ada, "note_visit", **week, text="Hotel")

    delete_day(day)

    assert_as_if_rebuilt(ada)


def test_a_deleted_visit_does_not_come_back_when_the_next_day_is_deleted(ada, delete_day):
    send(ada, asleep_at_the_clinic())
    night = items(ada)[-1]
    correct(ada, "delete_visit", start=night.start, end=night.end, seen=night.position)

    delete_day("2026-03-04")

    assert models.Visit.objects.count() == 1


@pytest.mark.parametrize(
    ("edit", "fields"),
    [
        ("note_visit", {"text": "Ill"}),
        ("move_visit", {"to": f"POINT({LON} {CLINIC_LAT})"}),
        ("retime_visit", {"new_start": at("02T09:00"), "new_end": at("07T09:00")}),
        ("retime_visit", {"new_start": at("04T09:00"), "new_end": at("07T09:00")}),
        ("merge_visits", {}),
    ],
)
def test_a_correction_across_the_day_is_split_and_undoing_it_leaves_the_plain_days(
    week_at_home, ada, delete_day, client_for, edit, fields
):
    visit = week_at_home
    there = visit if edit in ("retime_visit", "merge_visits") else None
    correct(ada, edit, there, start=visit.start, end=visit.end, seen=visit.position, **fields)

    delete_day("2026-03-04")

    for row in models.Correction.objects.all():
        assert row.span[1] <= at("04T00:00") or at("05T00:00") <= row.span[0]
        client_for(ada).delete(f"/api/v1/corrections/{row.pk}/")
    assert [(item.start, item.end) for item in items(ada)] == [
        (visit.start, at("04T00:00")),
        (at("05T00:00"), visit.end),
    ]


def test_a_note_made_while_a_visit_was_under_way_stays_with_the_rest_of_it(week_at_home, ada, delete_day):
    start = week_at_home.start
    correct(ada, "note_visit", start=start, end=at("01T02:00"), seen=week_at_home.position, under_way=True, text="Ill")

    delete_day("2026-03-01")

    assert models.Visit.objects.get().note == "Ill"


def test_a_home_that_begins_in_the_deleted_days_begins_after_them(week_at_home, ada, delete_day):
    correct(ada, "set_home", week_at_home, start=at("04T12:00"))

    delete_day("2026-03-04")

    assert models.Correction.objects.values_list("start", "end").get() == (at("05T00:00"), None)


def test_imports_show_only_the_dates_that_are_left(ada, delete):
    upload(ada, csv_of(asleep_at_the_clinic()))

    delete(what="range", **{"from": "2026-03-04", "to": "2026-03-04"})
    assert Import.objects.get().last < at("04T00:00")
    delete(what="range", **{"from": "2026-03-03", "to": "2026-03-03"})

    assert not Import.objects.exists()
    assert not Device.objects.exists()
