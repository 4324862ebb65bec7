"""The demo, step by step. Everything takes the way that real data would, but in this process."""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from time import sleep

from django.contrib.auth.hashers import make_password
from django.db import connection
from django.utils import timezone

from accounts.models import Person
from analysis.status import is_pending
from analysis.tasks import sweep
from analysis.warm_up import warm_up
from config.celery import app
from dashboard.demo.corrections import add_corrections
from dashboard.demo.people import APPS, add_member, add_refusals, add_traffic
from roads.installed import install_extract
from simulation import Town
from simulation.cast import demo_cast
from simulation.herd import herd_csv
from together import examples

POLL_S = 0.2


def stage_demo(password: str, say: Callable[[str], None]) -> dict[Person, str]:
    """Returns each person's story, the lead's first."""
    town, now = Town(seed=1), timezone.now()
    say("Building a town and its roads…")
    with ThreadPoolExecutor() as pool:  # The roads are built in a child process, and so on another core.
        roads = pool.submit(_install_roads, town)
        warm_up()
        cast = demo_cast(town, now)
        roads.result()

    stories: dict[Person, str] = {}
    password_hash = make_password(password)
    with _tasks_run_here():
        for member, phone_app in zip(cast, APPS, strict=True):
            say(f"Working out {member.name}'s visits, places and commutes…")
            stories[add_member(member, phone_app, password_hash, is_lead=not stories)] = member.story
            add_traffic(member.points, phone_app, now)
        add_refusals(now)
        _wait_for_results(*stories)
        lead, friend, *others = stories
        add_corrections(lead)
        say("Comparing friends, and studying a herd of deer…")
        _add_friends(lead, friend, others)
        examples.study(lead, herd_csv(town.site, now), "Simulated deer.csv")
        _wait_for_results(lead)
    return stories


def _install_roads(town: Town) -> None:
    with tempfile.TemporaryDirectory() as folder, closing(connection):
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


def _wait_for_results(*people: Person) -> None:
    """A worker's sweep may have taken over some of the work."""
    while any(is_pending(person.pk) for person in people):
        sweep()
        sleep(POLL_S)


def _add_friends(lead: Person, friend: Person, others: list[Person]) -> None:
    close = examples.link(lead, friend)
    examples.comparison(close, with_meetings=True)
    examples.share(close, friend, is_exact=True)
    examples.share(close, lead)
    night_worker, colleague = (examples.link(other, lead) for other in others)
    examples.proposal(night_worker, night_worker.inviter)
    examples.comparison(colleague)
