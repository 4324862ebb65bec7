"""Real Celery workers on a test's database and files, with Redis keys of their own."""

import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from django.db import connection
from redis import Redis

from analysis.schedule import find_overlooked_work
from jobs import waking
from jobs.models import Job
from jobs.tasks import work_in_place
from jobs.worker import Worker

SETTINGS = """
from config.settings import *

DATABASES["default"]["NAME"] = {database!r}
STORAGES["default"] = {storage!r}
CELERY_BROKER_TRANSPORT_OPTIONS["global_keyprefix"] = {prefix!r}
CACHES["default"]["KEY_PREFIX"] = {prefix!r}
BACKUP_EVERY_HOURS = 0
"""


@pytest.fixture
def worker(transactional_db, settings, tmp_path):
    """`with worker(...)` runs one that keeps the schedule, in folders of its own, and kills it at the end."""
    prefix = f"test-{uuid.uuid4().hex}"
    storage = {**settings.STORAGES["default"], "OPTIONS": {"location": str(tmp_path / "files")}}
    common = SETTINGS.format(database=connection.settings_dict["NAME"], storage=storage, prefix=prefix)

    @contextmanager
    def run(more_settings, pool="prefork"):
        (folder := tmp_path / uuid.uuid4().hex).mkdir()
        (folder / "worker_settings.py").write_text(common + more_settings)
        command = [sys.executable, "-m", "celery", "--app=config", "--skip-checks", "worker", "--queues=live,bulk"]
        command += [f"--pool={pool}", "--concurrency=1", "--without-mingle", "--without-gossip"]
        environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "worker_settings",
            "PYTHONPATH": os.pathsep.join([str(folder), str(settings.BASE_DIR)]),
            "SOJOURN_DATA": str(folder / "data"),
            "SOJOURN_CACHE": str(folder / "cache"),
        }
        with subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True) as process:
            try:
                yield
            finally:
                os.killpg(process.pid, signal.SIGKILL)

    yield run
    with Redis.from_url(settings.CACHES["default"]["LOCATION"]) as redis:
        for key in redis.scan_iter(f"{prefix}*"):
            redis.delete(key)


def wait_until(is_so, every_s=0.005):
    deadline = time.monotonic() + 180
    while not is_so():
        assert time.monotonic() < deadline, "the workers did not get there"
        time.sleep(every_s)


@pytest.fixture
def workers(monkeypatch):
    """Lets a test stop the workers that tasks run in place stand for, and start them again."""
    send = waking._send

    def start():
        monkeypatch.setattr(waking, "_send", send)
        find_overlooked_work()
        work_in_place()

    return SimpleNamespace(stop=lambda: monkeypatch.setattr(waking, "_send", lambda *_: None), start=start)


def rounds_of(kind, person):
    """One owner's jobs of a kind, a turn for each `next`."""
    return Worker(kind.jobs(person.pk), in_place=True).rounds()


def skip_back_offs():
    Job.objects.update(not_before=None)


def in_this_thread(work, show):
    """Stands in for `in_thread` where the work has to see the test's transaction."""
    yield from ()
    return work(show)
