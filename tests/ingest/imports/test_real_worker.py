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

from ingest.models import Import
from tests.ingest.helpers import csv_of, queue_import, stored

POINTS = 20_000
# The real worker and its scheduler, on the test's database and files, with Redis keys of its own.
WORKER_SETTINGS = """
from config.settings import *
from ingest.formats import limits

limits.BATCH_POINTS, limits.BLOCK_BYTES = 100, 16384
DATABASES["default"]["NAME"] = {database!r}
STORAGES["default"] = {storage!r}
CELERY_BROKER_TRANSPORT_OPTIONS["global_keyprefix"] = {prefix!r}
CACHES["default"]["KEY_PREFIX"] = {prefix!r}
ON_HISTORY_CHANGED_TASK = "nobody.listens"
CELERY_TASK_ROUTES = {{"ingest.tasks." + name: {{"queue": "imports"}} for name in ("sweep", "run_imports")}}
"""


@pytest.fixture
def running_worker(settings, tmp_path):
    prefix = f"test-{uuid.uuid4().hex}"
    storage = {**settings.STORAGES["default"], "OPTIONS": {"location": str(tmp_path / "files")}}
    database = connection.settings_dict["NAME"]
    (tmp_path / "worker_settings.py").write_text(
        WORKER_SETTINGS.format(database=database, storage=storage, prefix=prefix)
    )
    command = [sys.executable, "-m", "celery", "--app=config", "--skip-checks", "worker", "--beat", "--queues=imports"]
    command += [f"--schedule={tmp_path / 'schedule'}", "--concurrency=1", "--without-mingle", "--without-gossip"]
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "worker_settings", "PYTHONPATH": str(tmp_path)}

    @contextmanager
    def run():
        with subprocess.Popen(command, cwd=settings.BASE_DIR, env=environment, start_new_session=True) as worker:
            try:
                yield
            finally:
                os.killpg(worker.pid, signal.SIGKILL)

    yield run
    with Redis.from_url(settings.CACHES["default"]["LOCATION"]) as redis:
        for key in redis.scan_iter(f"{prefix}*"):
            redis.delete(key)


def wait_for_import(**state):
    deadline = time.monotonic() + 90
    while not Import.objects.filter(**state).exists():
        assert time.monotonic() < deadline, Import.objects.values().get()
        time.sleep(0.005)


def test_an_import_resumes_by_itself_after_its_worker_is_killed(transactional_db, ada, running_worker, monkeypatch):
    monkeypatch.setattr("ingest.imports.actions.wake", lambda task: None)  # As if Redis had lost it.
    row = queue_import(ada, csv_of([*range(POINTS), *range(100)]))

    with running_worker():
        wait_for_import(batches_done__gte=2)
    row.refresh_from_db()
    assert row.state == "running"
    assert 0 < row.added < POINTS

    with running_worker():
        wait_for_import(state="done")

    row.refresh_from_db()
    assert (row.added, row.duplicates, row.skipped) == (POINTS, 100, 0)
    assert len(stored(ada)) == ada.device_set.get().point_count == POINTS
