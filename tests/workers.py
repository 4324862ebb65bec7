"""Real Celery workers on a test's database and files, with Redis keys of their own."""

import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import pytest
from django.db import connection
from redis import Redis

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
