"""With real transactions, on a connection for each thread."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection, transaction

from accounts.consent import set_consent
from accounts.deletion import delete_account
from accounts.devices import add_phone
from ingest import admission, traffic, upkeep
from ingest.admission import Phone, UnknownPhone, lock_history
from ingest.imports.actions import IMPORTING
from ingest.models import Point
from ingest.quota import count_points
from ingest.removal import withdraw_points
from ingest.writer import Written, write_batch, write_from_phone
from tests.ingest.helpers import NOON_MS, batch_of, csv_of, queue_import, stored, stored_seconds, traffic_counts, walk
from tests.workers import rounds_of

pytestmark = pytest.mark.usefixtures("transactional_db", "wakes")


@pytest.fixture
def in_thread():
    def run(work):
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        yield lambda work: pool.submit(run, work)


def wait_until(is_true):
    deadline = time.monotonic() + 30
    while not is_true():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def someone_waits_for_us():
    with connection.cursor() as cursor:
        cursor.execute("SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))")
        return cursor.rowcount


def test_imports_a_phone_and_an_undo_at_once_keep_every_point_and_count(ada, in_thread):
    phone = Phone(ada.pk, add_phone(ada, "Phone")[0].pk, "owntracks")
    starts = range(0, 200, 10)

    def import_and_undo():
        for start in starts:
            write_batch(ada.pk, batch_of(range(start, start + 30), "undone"), 3)
            withdraw_points(ada.pk, 3, 0, 2 * NOON_MS)

    jobs = [
        in_thread(lambda: [write_batch(ada.pk, batch_of(range(at, at + 10, 2), "a"), 1) for at in starts]),
        in_thread(lambda: [write_batch(ada.pk, batch_of(range(at, at + 10, 2), "b"), 2) for at in starts[::-1]]),
        in_thread(lambda: [write_from_phone(phone, walk([second])) for second in range(0, 200, 3)]),
        in_thread(import_and_undo),
    ]
    for job in jobs:
        job.result()

    assert stored_seconds(ada) == sorted({*range(0, 200, 2), *range(0, 200, 3)})
    for device in ada.device_set.all():
        assert device.point_count == (stored(ada).device == device.pk).sum()


@pytest.mark.parametrize("withdraw", [lambda person: set_consent(person, False), delete_account])
@pytest.mark.parametrize("seconds", [[1], [1, 2]])
def test_a_write_that_meets_an_opt_out_or_a_deletion_stores_nothing(ada, in_thread, withdraw, seconds):
    phone = Phone(ada.pk, add_phone(ada, "Phone")[0].pk, "owntracks")
    with transaction.atomic():
        withdraw(ada)
        write = in_thread(lambda: write_from_phone(phone, walk(seconds)))
        wait_until(someone_waits_for_us)

    with suppress(UnknownPhone):
        assert write.result() == Written(dropped=len(seconds))
    assert not Point.objects.exists()


def test_a_post_gives_up_on_a_locked_history_and_is_taken_when_sent_again(ada, token, client, in_thread, monkeypatch):
    def post():
        return client.get(f"/ingest/osmand/{token}?lat=48.1&lon=1.5&timestamp=1774300000")

    monkeypatch.setattr(admission, "PHONE_LOCK_WAIT_MS", 20)
    with transaction.atomic():
        lock_history(ada.pk)
        refused = in_thread(post).result(timeout=60)

    assert (refused.status_code, refused["Retry-After"], count_points(ada.pk)) == (503, "30", 0)
    assert (post().status_code, count_points(ada.pk)) == (200, 1)


def test_an_import_outwaits_a_lock_that_a_phone_would_give_up_on(ada):
    def limit_after(write):
        with transaction.atomic(), connection.cursor() as cursor:
            write()
            return cursor.execute("SHOW lock_timeout").fetchone()[0]

    phone = Phone(ada.pk, add_phone(ada, "Phone")[0].pk, "owntracks")

    assert limit_after(lambda: write_from_phone(phone, walk([1]))) == "2s"
    assert limit_after(lambda: write_batch(ada.pk, batch_of([2]), 1)) == "0"


def test_a_post_does_not_scan_the_backlog_of_others(ada):
    def scans():
        return cursor.execute("SELECT pg_stat_get_xact_numscans('ingest_changedspan'::regclass)").fetchone()[0]

    phone = Phone(ada.pk, add_phone(ada, "Phone")[0].pk, "owntracks")

    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("ANALYZE ingest_changedspan")  # While it is empty, a scan looks cheapest.
        before = scans()
        write_from_phone(phone, walk([1]))
        write_from_phone(phone, walk([2, 3]))

        assert scans() == before


def test_two_workers_never_import_for_one_person(ada, in_thread, small_batches, workers):
    workers.stop()
    queue_import(ada, csv_of(range(1000)))
    first = rounds_of(IMPORTING, ada)
    next(first)

    assert in_thread(lambda: list(rounds_of(IMPORTING, ada))).result() == []

    first.close()
    assert in_thread(lambda: list(rounds_of(IMPORTING, ada))).result()
    assert count_points(ada.pk) == 1000


def test_traffic_is_stored_without_a_further_post(settings):
    settings.TRAFFIC_FLUSH_S = 0.01
    for _ in range(3):
        traffic.count("osmand", "received")
    wait_until(lambda: traffic_counts() == {"osmand received": 3})


def test_a_point_takes_at_most_150_bytes_whoever_came_first(ada, bo, monkeypatch):
    monkeypatch.setattr(upkeep, "MIN_INDEX_SLACK_BYTES", 0)
    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE ingest_point")
        for person, seconds in [(bo, range(1000)), (ada, range(150_000))]:
            write_batch(person.pk, batch_of(seconds))

        upkeep.compact_point_index()

        cursor.execute("SELECT pg_total_relation_size('ingest_point') / count(*) FROM ingest_point")
        assert cursor.fetchone()[0] <= 150
