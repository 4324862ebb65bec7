import subprocess

import pytest
from celery import Celery
from celery.beat import Scheduler

from config import celery
from jobs import waking
from launcher.app import MANAGE


@pytest.fixture
def app_sending_to(monkeypatch, settings):
    def configured(broker_url):
        app = Celery(set_as_current=False, fixups=[], broker=broker_url)
        app.conf.broker_transport_options = settings.CELERY_BROKER_TRANSPORT_OPTIONS
        monkeypatch.setattr(celery, "app", app)
        monkeypatch.setattr(waking, "app", app)
        return app

    return configured


def test_a_wake_up_waits_for_the_commit_and_takes_its_queue(app_sending_to, db, django_capture_on_commit_callbacks):
    with app_sending_to("memory://").connection() as broker:
        live = broker.SimpleQueue("live")

        with django_capture_on_commit_callbacks(execute=True):
            waking.wake("live")
            assert live.qsize() == 0

        assert live.get_nowait().payload[0] == ["live"]


def test_wake_ups_are_merged_until_a_worker_looks(app_sending_to, transactional_db):
    with app_sending_to("memory://").connection() as broker:
        (bulk := broker.SimpleQueue("bulk")).clear()
        for _ in range(3):
            waking.wake("bulk")
        assert bulk.qsize() == 1

        waking.note_awake("bulk")
        waking.wake("bulk")

        assert bulk.qsize() == 2


def test_a_wake_up_is_dropped_when_redis_is_down(
    app_sending_to, tmp_path, caplog, db, django_capture_on_commit_callbacks
):
    app_sending_to(f"redis+socket://{tmp_path}/gone.sock")

    with django_capture_on_commit_callbacks(execute=True):
        waking.wake("live")

    assert "Redis did not take a wake-up" in caplog.text


def test_a_daily_task_is_due_as_soon_as_the_scheduler_starts(app_sending_to):
    app = app_sending_to("memory://")

    @celery.every(24 * 3600)
    @app.task(name="daily", shared=False)
    def daily():
        pass

    entry = Scheduler(app).schedule["daily"]
    assert entry.is_due().is_due
    assert not next(entry).is_due().is_due


def test_nothing_is_imported_from_where_the_operator_stands(tmp_path):
    (tmp_path / "ingest").mkdir()
    (tmp_path / "ingest/__init__.py").write_text("raise SystemExit('This is another checkout.')")

    subprocess.run([*MANAGE, "check"], cwd=tmp_path, check=True)
