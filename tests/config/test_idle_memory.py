import threading
from unittest.mock import Mock

from django.db import connection

from config import autoscaling
from config.web.threads import close_with_its_thread


def test_a_connection_closes_when_its_thread_ends(db):
    opened = []

    def serve():
        connection.ensure_connection()
        close_with_its_thread(connection)
        opened.extend([connection.connection, connection.connection.closed])

    (thread := threading.Thread(target=serve)).start()
    thread.join()

    assert (opened[1], opened[0].closed) == (False, True)


def test_the_live_process_ends_only_after_analysis_has_come_and_gone(settings, monkeypatch):
    pool, worker, task = Mock(), Mock(), Mock()
    worker.app.amqp.queues.consume_from, task.name = ["live"], autoscaling.WORK_TASK
    scaler = autoscaling.KeepsAnalysisWhileInUse(pool, 1, worker=worker, keepalive=1e-9)

    def shrinks_at(time_s):
        monkeypatch.setattr(autoscaling, "monotonic", lambda: time_s)
        pool.shrink.reset_mock()
        scaler.scale_down(1)
        return pool.shrink.called

    scaler.scale_up(1)
    assert not shrinks_at(0)
    scaler.note_task(task)
    assert not shrinks_at(autoscaling.KEEP_ANALYSIS_S - 1)
    assert shrinks_at(autoscaling.KEEP_ANALYSIS_S + 1)
    scaler.scale_up(1)
    assert not shrinks_at(1000)
