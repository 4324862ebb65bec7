import sys
from contextlib import closing, suppress
from datetime import timedelta
from itertools import islice

import pytest
from django.core.files.storage import default_storage

from accounts.consent import set_consent
from accounts.deletion import delete_account
from accounts.models import Device
from base.text import Sentence
from ingest import upkeep
from ingest.formats.errors import Cause, UnreadableFile
from ingest.imports import actions, storing
from ingest.imports.actions import IMPORTING
from ingest.models import Import, SpareCopy
from jobs.models import Job
from jobs.tasks import work_in_place
from jobs.worker import FAILED_AFTER, Worker
from tests.ingest.helpers import batch_of, csv_of, kept_uploads, queue_import, stored, stored_seconds
from tests.workers import rounds_of, skip_back_offs

pytestmark = pytest.mark.usefixtures("small_batches", "wakes")

MANY = range(3000)


def work_briefly(person, steps=2):
    with closing(rounds_of(IMPORTING, person)) as work:
        list(islice(work, steps))


def reader_that_raises(error):
    def read(stream, name, zone):
        yield batch_of([1, 2])
        raise error

    return read


def test_an_interrupted_import_ends_with_the_counts_of_an_undisturbed_one(ada):
    row = queue_import(ada, csv_of([*MANY, *MANY[:500]]) + b"1,,\n")
    work_briefly(ada)
    row.refresh_from_db()
    assert 0 < row.progress < 1
    assert 0 < row.added == len(stored(ada)) < len(MANY)

    work_in_place()

    row.refresh_from_db()
    assert (row.state, row.added, row.duplicates, row.skipped) == ("done", len(MANY), 500, 1)


@pytest.mark.parametrize("stop", [actions.cancel, lambda row: set_consent(row.owner, False)])
def test_cancelling_or_opting_out_midway_takes_back_only_that_import(ada, monkeypatch, stop):
    monkeypatch.setattr("ingest.removal.POINTS_REMOVED_A_TURN", 70)
    queue_import(ada, csv_of([5]))
    work_in_place()
    row = queue_import(ada, csv_of(MANY))
    work = rounds_of(IMPORTING, ada)
    next(work)

    stop(row)
    list(work)

    row.refresh_from_db()
    assert (row.state, row.added, row.upload.name) == ("cancelled", 0, "")
    assert (stored_seconds(ada), SpareCopy.objects.count()) == ([5], 0)


def test_an_account_deleted_midway_gets_nothing_more(ada):
    queue_import(ada, csv_of(MANY))
    owner_id, work = ada.pk, rounds_of(IMPORTING, ada)
    next(work)

    delete_account(ada)
    list(work)

    ada.pk = owner_id
    assert not stored(ada)


@pytest.mark.parametrize(
    ("error", "cause"),
    [(UnreadableFile(Cause.TOO_DEEP, Sentence("Too deep.")), "too_deep"), (KeyError("lat"), "internal")],
)
def test_a_file_that_fails_late_leaves_nothing_behind(ada, monkeypatch, error, cause):
    monkeypatch.setattr(storing, "read_file", reader_that_raises(error))
    row = queue_import(ada, b"anything")

    work_in_place()

    row.refresh_from_db()
    assert (row.state, row.cause, row.added) == ("failed", cause, 0)
    assert (stored_seconds(ada), Device.objects.count()) == ([], 0)


def test_an_outage_is_waited_out_but_not_for_ever(ada, monkeypatch):
    row = queue_import(ada, csv_of([1, 2]))
    with monkeypatch.context() as outage:
        outage.setattr(storing, "read_file", reader_that_raises(TimeoutError()))
        for _ in range(FAILED_AFTER):
            skip_back_offs()
            with pytest.raises(TimeoutError):
                work_in_place()
        work_in_place()
    row.refresh_from_db()
    assert (row.state, row.cause) == ("failed", "interrupted")

    actions.retry(row)
    work_in_place()

    row.refresh_from_db()
    assert (row.state, row.added, row.cause) == ("done", 2, "")


def test_a_file_that_cannot_be_read_does_not_interrupt_someone_elses_import(ada, bo, monkeypatch):
    def read_file(stream, name, zone, read=storing.read_file):
        return (reader_that_raises(PermissionError()) if name == "closed.csv" else read)(stream, name, zone)

    monkeypatch.setattr(storing, "read_file", read_file)
    queue_import(ada, csv_of(MANY), "large.csv")
    queue_import(bo, csv_of([1]), "closed.csv")

    list(Worker(Job.objects.all()).rounds())

    assert dict(Import.objects.values_list("file_name", "state")) == {"large.csv": "done", "closed.csv": "running"}


def test_a_file_that_kills_its_worker_does_not_take_someone_elses_import_with_it(ada, bo, monkeypatch):
    def read_file(stream, name, zone, read=storing.read_file):
        return sys.exit() if name == "deadly.csv" else read(stream, name, zone)

    monkeypatch.setattr(storing, "read_file", read_file)
    queue_import(ada, csv_of(MANY), "large.csv")
    work_briefly(ada, steps=3)
    queue_import(bo, csv_of([1]), "deadly.csv")

    while Import.objects.filter(state__in=Import.ACTIVE).exists():
        skip_back_offs()
        with suppress(SystemExit):
            work_in_place()

    assert dict(Import.objects.values_list("file_name", "state")) == {"large.csv": "done", "deadly.csv": "failed"}


def test_a_lost_file_fails_its_import(ada):
    row = queue_import(ada, csv_of([1]))
    default_storage.delete(row.upload.name)
    work_in_place()
    assert Import.objects.get().cause == "upload_missing"


def test_a_small_import_does_not_wait_for_someone_elses_large_one(ada, bo, monkeypatch):
    queue_import(ada, csv_of(MANY), "large.csv")
    queue_import(bo, csv_of([1]), "small.csv")

    work_in_place()

    finished = Import.objects.filter(state="done").order_by("updated_at")
    assert [row.file_name for row in finished] == ["small.csv", "large.csv"]


def test_a_file_without_an_import_is_removed_once_it_cannot_be_an_upload_under_way(ada, monkeypatch):
    queue_import(ada, csv_of([1])).delete()
    queue_import(ada, csv_of([2]))

    upkeep.remove_stale_uploads()
    assert len(kept_uploads()) == 2

    monkeypatch.setattr(upkeep, "UNCLAIMED_UPLOAD_LIFETIME", timedelta(minutes=-1))
    upkeep.remove_stale_uploads()
    assert len(kept_uploads()) == 1
