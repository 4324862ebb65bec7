"""The demo, step by step. Everything takes the way that real data would, but in this process."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from time import sleep

from django.contrib.auth.hashers import make_password
from django.utils import timezone

from accounts.models import Person
from analysis.schedule import is_pending
from analysis.tasks import sweep
from config.celery import app
from dashboard.demo.corrections import add_corrections
from dashboard.demo.people import APPS, add_account, add_points, add_refusals
from jobs.tasks import work_in_place
from roads.installed import install_extract
from simulation import Town
from simulation.cast import demo_cast, demo_town
from simulation.herd import herd_csv
from together import examples

STUDY_DAYS = 160  # Among fifteen pairs, one needs about this many to stand out.
POLL_S = 0.2


def stage_demo(password: str, say: Callable[[str], None]) -> dict[Person, str]:
    """Returns each person's story, the lead's first."""
    town, now, password_hash = demo_town(), timezone.now(), make_password(password)
    with _tasks_run_here():
        say("Building a town, its roads and its people…")
        _install_roads(town)
        cast = demo_cast(town, now)
        people = [add_account(member, password_hash, is_admin=member is cast[0]) for member in cast]
        examples.study(people[0], herd_csv(town.site, now, STUDY_DAYS), "Simulated deer.csv")
        for person, member, phone_app in zip(people, cast, APPS, strict=True):
            say(f"Working out {member.name}'s visits, places and commutes…")
            add_points(person, member.points, phone_app, now)
        add_refusals(now)
        _wait_for_results(people)
        say("Comparing friends…")
        add_corrections(people[0], cast[0].life)
        _add_friends(*people)
        _wait_for_results(people)
    return {person: member.story for person, member in zip(people, cast, strict=True)}


def _install_roads(town: Town) -> None:
    with tempfile.TemporaryDirectory() as folder:
        extract = Path(folder) / "town.osm.pbf"
        town.write_extract(extract)
        install_extract(extract, "Simulated town")


@contextmanager
def _tasks_run_here() -> Iterator[None]:
    """Each worker would first have to load the engine that this process already has."""
    was_eager, app.conf.CELERY_TASK_ALWAYS_EAGER = app.conf.task_always_eager, True
    try:
        yield
    finally:
        app.conf.CELERY_TASK_ALWAYS_EAGER = was_eager


def _wait_for_results(people: list[Person]) -> None:
    """A worker's sweep may have taken over some of the work."""
    while any(is_pending(person.pk) for person in people):
        sweep()
        work_in_place()
        sleep(POLL_S)


def _add_friends(lead: Person, friend: Person, night_worker: Person, colleague: Person) -> None:
    close = examples.link(lead, friend)
    examples.comparison(close, with_meetings=True)
    examples.share(close, friend, is_exact=True)
    # Over whole weeks, the colleagues' verdict does not depend on the day that the demo is started.
    today = timezone.now().date()
    examples.comparison(examples.link(colleague, lead), last_day=today - timedelta(today.isoweekday()))
    examples.proposal(examples.link(night_worker, lead), night_worker)
