"""Accounts with something of everything in them, and ways to take them out and bring them back."""

import csv
import io
from dataclasses import replace
from datetime import UTC, datetime

from django.contrib.gis.geos import Point

from accounts.devices import add_phone
from accounts.models import Device, Pause, Person
from analysis.corrections.editing import make
from analysis.models import Correction, Place, Trip, Visit
from base.times import DAY_MS, EARLIEST_MS, HOUR_MS, LATEST_MS
from ingest.admission import Phone
from ingest.batch import Batch, DeviceLabel
from ingest.columns import Points
from ingest.reading import read_reported_places, read_reports
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit
from ingest.writer import write_batch, write_from_phone
from tests.analysis.stored import simulated
from tests.ingest.helpers import queue_import, stored


def add_reporting_phone(person, name, points):
    phone, _ = add_phone(person, name)
    write_from_phone(Phone(person.pk, phone.pk, "owntracks"), points)
    return phone


def add_history(person, days=4):
    """Simulated days from a phone, and a tablet of the same name that stays at home."""
    points = simulated(days)[1]
    add_reporting_phone(person, "Pixel", points)
    at_home = Points.of(points.time_ms[::20] + 1, points.lat_deg[0], points.lon_deg[0], accuracy_m=30)
    add_reporting_phone(person, "Pixel", at_home)
    return points


def add_reports(person, points):
    start_ms, lat, lon = int(points.time_ms[0]) - DAY_MS, points.lat_deg[0] + 0.1, points.lon_deg[0]
    batch = replace(
        Batch.empty(),
        devices=[DeviceLabel("google", "7")],
        visits=[ReportedVisit(start_ms, start_ms + HOUR_MS, float(lat), float(lon), "Café Ünï")],
        trips=[ReportedTrip(start_ms + HOUR_MS, start_ms + 2 * HOUR_MS, "rail", 11_000.0)],
        places=[ReportedPlace(float(lat), float(lon), "Café Ünï")],
    )
    write_batch(person.pk, batch)


def correct(person, edit, at=None, **fields):
    correction = Correction(owner=person, edit=edit, at=at and Point(at.lon, at.lat, srid=4326), **fields)
    make(correction)
    return correction


def fill_account(person):
    add_reports(person, add_history(person))
    place = Place.objects.filter(owner=person).earliest("lat")
    for name in ("=1+1", "Second thought", "=1+1"):
        correct(person, "rename_place", place, text=name)
    visit, trip = Visit.objects.filter(owner=person).latest("start"), Trip.objects.filter(owner=person).latest("start")
    correct(person, "note_visit", start=visit.start, end=visit.end, text="Two\nlines")
    correct(person, "set_mode", start=trip.start, end=trip.end, text="run")
    Device.objects.filter(owner=person, tag="7").update(name="Old phone")
    Pause.objects.create(owner=person, start=datetime(2025, 1, 1, tzinfo=UTC), end=datetime(2025, 1, 2, tzinfo=UTC))
    Person.objects.filter(pk=person.pk).update(distance_unit="mi", clock=12, week_start=6)


def fetch(client, name, **query):
    response = client.get(f"/api/v1/export/{name}", query)
    assert response.status_code == 200
    return response.getvalue()


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))


def upload(person, content):
    row = queue_import(person, content, "upload")
    row.refresh_from_db()
    return row


def device_of_each_point(person, *fields):
    devices = {pk: values for pk, *values in Device.objects.filter(owner=person).values_list("pk", *fields)}
    return [devices[pk] for pk in stored(person).device]


def facts(person):
    """All but the points."""
    used = ("edit", "start", "end", "at", "to", "new_start", "new_end", "text", "created_at")
    return {
        "corrections": list(Correction.objects.filter(owner=person).order_by("created_at", "pk").values_list(*used)),
        "reports": read_reports(person.pk, EARLIEST_MS, LATEST_MS),
        "places": read_reported_places(person.pk),
        "devices": sorted(Device.objects.filter(owner=person).values_list("name", "software", "point_count")),
        "pauses": list(Pause.objects.filter(owner=person).values_list("start", "end")),
        "preferences": Person.objects.values_list("distance_unit", "clock", "week_start").get(pk=person.pk),
    }
