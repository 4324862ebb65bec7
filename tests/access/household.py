"""A server on which Ada has something in every app, Bo is linked to her, and the stranger and the admin are not."""

from datetime import date, timedelta
from types import SimpleNamespace
from uuid import uuid4

from allauth.usersessions.models import UserSession
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from accounts import invitations
from accounts.credentials import create_api_token
from accounts.devices import add_phone
from accounts.models import Person
from analysis.core.corrections import Edit
from analysis.corrections import editing
from analysis.models import Commute, Correction, Place
from base.times import to_ms
from ingest.admission import Phone
from ingest.columns import Points
from ingest.writer import write_from_phone
from jobs.models import Job
from jobs.worker import FAILED_AFTER
from roads.models import Region
from simulation import LISBON, MIXED, Holiday
from tests.analysis.stored import FIRST_DAY, send, simulated
from tests.dashboard.rows import add_visit
from tests.ingest.helpers import csv_of, queue_import
from together import examples, links
from together.studies.actions import STUDYING

DAYS = 35
LAST_DAY = FIRST_DAY + timedelta(DAYS - 1)
WORKDAY = date(2026, 3, 25)
PLACE_NAME, NOTE, FILE_NAME, FILE_TEXT = "Quiet Clinic", "Second opinion", "adas-secret-walks", "dear diary"
STUDY = "id,time,lat,lon\n" + "".join(f"{dog},2025-01-01T{hour:02}:00Z,1,1\n" for dog in "ab" for hour in range(24))


def furnish(ada, bo, stranger, region):
    """Return what requests need in order to name things. It takes a transactional database, for the tasks."""
    add_visit(bo, f"{FIRST_DAY}T00:00", f"{LAST_DAY}T23:00")
    things = _history(ada) | _imports(ada) | _account(ada)
    things |= _together(ada, bo, stranger, things["phone"], things["home"])
    waiting = Region.objects.create(name="Waiting", state="queued", next_build=uuid4(), requested_at=timezone.now())
    later = timezone.now() + timedelta(days=1)
    failed = {"kind": STUDYING.name, "queue": "bulk", "due_at": later, "not_before": later, "failures": FAILED_AFTER}
    things["failed_job"] = Job.objects.create(owner=ada, **failed).pk
    return SimpleNamespace(**things, stranger=stranger, region=region.pk, waiting_region=waiting.pk)


def secrets_of(ada):
    """Her latitudes count from three decimals on, which is about 100 m."""
    latitudes = Place.objects.filter(owner=ada).values_list("lat", flat=True)
    return {
        "a position": {text for lat in latitudes for text in (f"{lat:.3f}", f"{lat:.7f}"[:-4])},
        "a place's name": {PLACE_NAME},
        "a note": {NOTE},
        "a file's name": {FILE_NAME},
        "a file's contents": {FILE_TEXT},
    }


def _history(ada):
    send(ada, simulated(DAYS, MIXED.every(400), holidays=(Holiday(17, 2, LISBON),))[1])
    home = Place.objects.get(owner=ada, role="home")
    visit = home.visits.filter(start_date=WORKDAY).earliest("start")
    editing.make(Correction(owner=ada, edit=Edit.NOTE_VISIT, start=visit.start, end=visit.end, text=NOTE))
    editing.make(renaming := Correction(owner=ada, edit=Edit.RENAME_PLACE, at=home.position, text=PLACE_NAME))
    trip = ada.trip_set.filter(start_date=WORKDAY).earliest("start")
    editing.make(of_mode := Correction(owner=ada, edit=Edit.SET_MODE, start=trip.start, end=trip.end, text=trip.mode))
    return {
        "mode_correction": of_mode.pk,
        "home": home,
        "work": Place.objects.get(owner=ada, role="work"),
        "correction": renaming.pk,
        "commute": to_ms(Commute.objects.filter(owner=ada).earliest("start").start),
    }


def _imports(ada):
    done = queue_import(ada, csv_of(range(3)), f"{FILE_NAME}.csv")
    failed = queue_import(ada, f"{FILE_TEXT},b\n1,2\n".encode(), f"{FILE_NAME}.csv")
    return {"done_import": done.pk, "failed_import": failed.pk}


def _account(ada):
    phone, device_token = add_phone(ada, "Phone")
    spare_phone, spare_token = add_phone(ada, "Spare phone")
    api_token_row, api_token = create_api_token(ada, "Home automation")
    (session := SessionStore()).create()
    return {
        "phone": phone.pk,
        "device_token": device_token,
        "spare_phone": spare_phone.pk,
        "spare_token": spare_token,
        "api_token_id": api_token_row.pk,
        "api_token": api_token,
        "login": UserSession.objects.create(user=ada, ip="192.0.2.1", session_key=session.session_key).pk,
        "invitation": invitations.invite(None)[0].pk,
    }


def _together(ada, bo, stranger, phone, home):
    """Ada shares her town with Bo, and has compared totals with him. Neither has agreed to more."""
    link = examples.link(ada, bo)
    comparison = examples.comparison(link, DAYS, LAST_DAY)
    write_from_phone(Phone(ada.pk, phone, "owntracks"), Points.of([to_ms(timezone.now())], home.lat, home.lon))
    assert examples.share(link, ada).town
    examples.share(link, bo)
    second_link = examples.link(ada, Person.objects.create_user("cy", opted_in_at=timezone.now()))
    for person in (ada, second_link.invitee):
        links.allow_comparisons(second_link, person, True)
    return {
        "link": link.pk,
        "second_link": second_link.pk,
        "comparison": comparison.pk,
        "disclosure": comparison.disclosures.get(owner=ada),
        "proposal": examples.proposal(link, bo).pk,
        "link_invitation": links.invite(ada)[0].pk,
        "strangers_invitation": links.invite(stranger)[1],
        "study": examples.study(ada, STUDY, f"{FILE_NAME}.csv").pk,
    }
