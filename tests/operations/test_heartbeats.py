import threading
from types import SimpleNamespace

from celery import signals

from config.celery import app
from operations import heartbeats


class Worker(SimpleNamespace):
    __hash__ = object.__hash__


def test_a_worker_beats_from_its_start_and_signs_off_when_stopped(monkeypatch):
    has_beaten, beat = threading.Event(), heartbeats.beat
    monkeypatch.setattr(heartbeats, "_stopping", threading.Event())
    monkeypatch.setattr(heartbeats, "beat", lambda *arguments: (beat(*arguments), has_beaten.set()))
    worker = Worker(hostname="bulk-1", app=app)

    signals.worker_ready.send(worker)
    assert has_beaten.wait(30)
    (heard,) = heartbeats.heartbeats()
    assert (heard["name"], "bulk" in heard["queues"], heard["is_alive"]) == ("bulk-1", True, True)

    signals.worker_shutdown.send(worker)
    assert heartbeats.heartbeats() == []
