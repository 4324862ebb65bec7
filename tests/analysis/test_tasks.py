from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.core.management import call_command
from django.db import connection, transaction

from accounts.deletion import delete_account
from analysis import tasks
from analysis.models import Progress, Visit
from analysis.rebuild import DERIVED, rebuild
from analysis.schedule import is_catching_up, is_pending
from base.locks import ANALYSIS_LOCK, lock
from ingest.columns import Points
from ingest.formats.limits import BATCH_POINTS
from jobs.models import Job, Queue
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
