import re
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command
from django.db.models import Count
from django.urls import reverse

from accounts.models import Person
from analysis.models import Commute, Correction, Place, Trip
from analysis.schedule import is_pending
from base.times import DAY_MS, to_ms
from ingest.models import Import, Traffic
from simulation.cast import demo_cast, demo_town
from together.models import Comparison, Share, Study

PAGES = ("map", "overview", "places", "travel", "flights", "commutes", "history", "together", "studies", "monitoring")


def test_the_demo_leaves_every_page_something_to_show(transactional_db, client, settings, tmp_path, monkeypatch):
    settings.CACHE_DIR = tmp_path
    monkeypatch.setattr("dashboard.demo.staging.demo_cast", last_weeks_of_the_cast)

    printed = call_command("demo")

    assert "simulated" in printed
    client.get(re.search(r"/enter/\S+", printed)[0])
    assert [name for name in PAGES if client.get(reverse(name)).status_code != 200] == []
    ada = Person.objects.get(is_staff=True)
    assert not is_pending(ada.pk)
    assert Import.objects.get(owner=ada).added > 1000
    assert Commute.objects.filter(owner=ada, fitted=True).exists()
    assert Trip.objects.filter(owner=ada, mode="flight").exists()
    assert Correction.objects.filter(owner=ada).count() >= 2
    assert Comparison.objects.filter(state="done").count() == 2
    assert set(Place.objects.filter(role__in=["home", "work"]).values_list("town", flat=True)) == {demo_town().name}
    assert Share.objects.filter(viewer=ada).exists()
    assert Study.objects.get(owner=ada).state == "done"
    assert len(Traffic.objects.values("outcome").annotate(Count("hour"))) == 3


def last_weeks_of_the_cast(town, end):
    """And the first days, which are the ones imported. It keeps the test short."""
    cast = demo_cast(town, end)
    ages_days = ((to_ms(end) - member.points.time_ms) / DAY_MS for member in cast)
    return [replace(one, points=one.points[(age < 28) | (age > 137)]) for one, age in zip(cast, ages_days, strict=True)]


def test_the_demo_refuses_a_server_that_has_an_account(ada):
    with pytest.raises(CommandError, match="in use"):
        call_command("demo")

    assert Person.objects.count() == 1
