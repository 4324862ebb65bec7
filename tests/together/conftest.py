from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from accounts.devices import add_phone, phones_of
from analysis.models import Visit
from base.times import to_ms
from ingest.admission import Phone
from ingest.columns import Points
from ingest.writer import write_from_phone
from jobs.tasks import work_in_place
from simulation import BEAUCE
from simulation.herd import herd_csv
from together import examples

FIRST_DAY, DAYS = date(2025, 5, 5), 56
LAST_DAY = FIRST_DAY + timedelta(DAYS - 1)
ADAS_HOME, BOS_HOME = (48.8611, 2.3311), (48.8322, 2.3722)
CAFE, CLINIC = (48.8533, 2.3533), (48.8744, 2.3044)
EVENINGS = [0, 8, 16, 24, 32, 40, 48, 49]  # One a week, on a changing day.


def spend(person, home, outings=None):
    """Store eight weeks at home, but for 18:00 to 20:00 at `outings[day]`."""
    start = datetime.combine(FIRST_DAY, datetime.min.time(), UTC)
    arrivals = [(start, home)]
    for day, spot in sorted((outings or {}).items()):
        arrivals += [(start + timedelta(day, hours=18), spot), (start + timedelta(day, hours=20), home)]
    Visit.objects.filter(owner=person).delete()
    Visit.objects.bulk_create(
        Visit(
            **{"owner": person, "lat": lat, "lon": lon, "accuracy_m": 10, "zone": "Europe/Paris", "digest": 0},
            **{"start": since, "end": until - timedelta(seconds=1), "start_date": since, "end_date": until},
        )
        for (since, (lat, lon)), (until, _) in pairwise([*arrivals, (start + timedelta(DAYS), None)])
    )


def report(person, spot, minutes_ago=0, name="Phone"):
    """A point from a phone, and the analysis that follows it."""
    device = phones_of(person).filter(name=name).first() or add_phone(person, name)[0]
    point = Points.of([to_ms(timezone.now() - timedelta(minutes=minutes_ago))], *spot, accuracy_m=12)
    write_from_phone(Phone(person.pk, device.pk, "owntracks"), point)
    work_in_place()


def deer(days=30):
    return herd_csv(BEAUCE, datetime(2025, 6, 1, tzinfo=UTC), days)


@pytest.fixture
def wait(monkeypatch):
    """`wait(minutes)` puts the clock forward."""
    real_now, waited = timezone.now, []
    monkeypatch.setattr(timezone, "now", lambda: real_now() + timedelta(minutes=sum(waited)))
    return waited.append


@pytest.fixture
def link(ada, bo):
    return examples.link(ada, bo)


@pytest.fixture
def friends(link, ada, bo):
    """Ada and Bo meet for two hours a week. Bo also goes to a clinic, which is none of Ada's business."""
    spend(ada, ADAS_HOME, dict.fromkeys(EVENINGS, CAFE))
    spend(bo, BOS_HOME, dict.fromkeys(EVENINGS, CAFE) | dict.fromkeys([3, 19], CLINIC))
    return link


@pytest.fixture
def finished(friends):
    return examples.comparison(friends, DAYS, LAST_DAY)


@pytest.fixture
def worker(django_capture_on_commit_callbacks):
    """Tasks woken within `with worker():` run as it ends."""
    return lambda: django_capture_on_commit_callbacks(execute=True)
