"""The accounts of the simulated people, and how their points arrive."""

import tempfile
from datetime import datetime
from pathlib import Path

import numpy as np
from django.core.files import File
from django.db import transaction

from accounts.consent import set_consent
from accounts.devices import add_phone
from accounts.models import Person
from base.times import DAY_MS, HOUR_MS, from_ms, to_ms
from ingest.admission import Phone
from ingest.columns import Points
from ingest.imports.actions import submit
from ingest.models import Traffic
from ingest.traffic import Cause
from ingest.writer import write_from_phone
from simulation import write_records
from simulation.cast import Member

APPS = ("owntracks", "gpslogger", "overland", "traccar")
IMPORTED_AGES_DAYS = (112, 365)  # The few points with an unset clock are left to the phone.
TRAFFIC_DAYS = 31
TURNED_AWAY = {
    (Traffic.Outcome.REFUSED, Cause.BAD_TOKEN): 3,
    (Traffic.Outcome.UNUSABLE, Cause.NO_POINT): 14,
    (Traffic.Outcome.UNUSABLE, Cause.INVALID_POINT): 2,
}


def add_account(member: Member, password_hash: str, *, is_admin: bool) -> Person:
    person = Person.objects.create(username=member.name, password=password_hash, is_staff=is_admin)
    set_consent(person, True)
    return person


def add_points(person: Person, points: Points, app: str, now: datetime) -> None:
    """The admin brings the older weeks from Google. All else comes from a phone."""
    phone, _ = add_phone(person, f"{person.username}'s simulated phone")
    age_days = (to_ms(now) - points.time_ms) / DAY_MS
    is_imported = person.is_staff & (IMPORTED_AGES_DAYS[0] < age_days) & (age_days < IMPORTED_AGES_DAYS[1])
    with transaction.atomic():  # The import, and then the analysis, start once all of this is in.
        if is_imported.any():
            _import(person, points[is_imported])
        write_from_phone(Phone(person.pk, phone.pk, app), points[~is_imported])
    _add_traffic(points, app, now)


def _import(person: Person, points: Points) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "Records.json"
        write_records(points, path)
        with path.open("rb") as file:
            submit(person.pk, File(file), "Records (simulated).json")


def _add_traffic(points: Points, app: str, now: datetime) -> None:
    """What monitoring would have counted, had the phone sent each point when it was taken."""
    recent_ms = points.time_ms[points.time_ms > to_ms(now) - TRAFFIC_DAYS * DAY_MS]
    hours, counts = np.unique(recent_ms // HOUR_MS, return_counts=True)
    Traffic.objects.bulk_create(
        Traffic(hour=from_ms(hour * HOUR_MS), protocol=app, outcome=Traffic.Outcome.RECEIVED, count=count)
        for hour, count in zip(hours.tolist(), counts.tolist(), strict=True)
    )


def add_refusals(now: datetime) -> None:
    hour = now.replace(minute=0, second=0, microsecond=0)
    Traffic.objects.bulk_create(
        Traffic(hour=hour, protocol=app, outcome=outcome, cause=cause, count=count)
        for app, ((outcome, cause), count) in zip(APPS, TURNED_AWAY.items(), strict=False)
    )
