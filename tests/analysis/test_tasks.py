from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from accounts.deletion import delete_account
from accounts.devices import add_phone
from analysis import tasks
from analysis.models import LastSeen, Progress, Visit
from analysis.rebuild import DERIVED, rebuild
from analysis.schedule import SLICE, is_catching_up, is_pending
from base.locks import ANALYSIS_LOCK, lock
from base.times import to_ms
from ingest.admission import Phone
from ingest.columns import Points
from ingest.formats.limits import BATCH_POINTS
from ingest.writer import write_from_phone
from jobs.models import Job, Queue
from jobs.status import HASTENED_TO
from jobs.tasks import work_in_place
from jobs.worker import Worker
from tests.analysis.stored import results, send, simulated

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def lost_wake_up(ada, workers):
    workers.stop()
    send(ada, simulated(8)[1])


def test_the_sweep_finds_a_change_that_no_job_was_asked_for(ada, lost_wake_up, workers):
    Job.objects.all().delete()
    assert (is_pending(ada.pk), is_catching_up(ada.pk)) == (True, True)

    workers.start()

    assert Visit.objects.exists()
    assert (is_pending(ada.pk), is_catching_up(ada.pk)) == (False, False)


def test_a_worker_leaves_alone_a_person_whom_another_has(ada, lost_wake_up):
    def second_worker():
        work_in_place()
        connection.close()

    with transaction.atomic(), ThreadPoolExecutor() as pool:
        lock(ANALYSIS_LOCK, ada.pk)
        pool.submit(second_worker).result()

    assert not Visit.objects.exists()
    assert is_pending(ada.pk)


def test_results_of_an_older_algorithm_are_rebuilt_by_themselves(ada):
    send(ada, simulated(8)[1])
    current = results(ada)
    Visit.objects.update(town="As it once was", digest=0)
    Progress.objects.update(algorithm_version=0)

    assert is_pending(ada.pk)
    tasks.sweep()

    assert results(ada) == current
    assert not is_pending(ada.pk)


def test_the_rebuild_command_restores_lost_results(ada):
    send(ada, simulated(8)[1])
    whole = results(ada)
    Visit.objects.all().delete()

    call_command("rebuild", "Ada")

    assert results(ada) == whole


def test_a_deleted_account_leaves_no_result_and_a_late_task_does_nothing(ada, workers):
    send(ada, simulated(8)[1])
    workers.stop()
    rebuild(ada.pk)

    delete_account(ada)
    work_in_place()

    assert not any(model.objects.exists() for model in (*DERIVED, Progress, Job))


def test_a_batch_of_an_import_is_left_to_the_bulk_queue(ada, workers):
    workers.stop()

    send(ada, Points.of(1_700_000_000_000 + 60_000 * np.arange(BATCH_POINTS), 48.85, 2.35))
    list(Worker(Job.objects.all(), Queue.LIVE).rounds())

    assert is_pending(ada.pk)
    assert not Visit.objects.exists()


@pytest.fixture
def failing_slice(ada, workers):
    send(ada, Points.of([to_ms(timezone.now() - timedelta(days=7))], 48.85, 2.35))
    workers.stop()
    send(ada, Points.of(1_700_000_000_000 + 60_000 * np.arange(BATCH_POINTS), 48.85, 2.35))
    list(Worker(Job.objects.all(), Queue.LIVE).rounds())
    assert SLICE.jobs(ada.pk).update(failures=6, not_before=timezone.now() + timedelta(days=1))
    return SLICE.jobs(ada.pk)


def test_a_failing_slice_of_old_history_does_not_stop_a_phones_points(ada, failing_slice):
    phone = Phone(ada.pk, add_phone(ada, "Phone")[0].pk, "owntracks")
    write_from_phone(phone, Points.of([to_ms(timezone.now()) + 1], 48.85, 2.35))

    tasks.sweep()
    list(Worker(Job.objects.all(), Queue.LIVE).rounds())

    assert LastSeen.objects.get().device_id == phone.device_id


def test_a_failing_step_is_tried_again_soon_once_the_history_has_changed(ada, failing_slice):
    rebuild(ada.pk)

    assert failing_slice.get(failures=6).not_before <= timezone.now() + HASTENED_TO
