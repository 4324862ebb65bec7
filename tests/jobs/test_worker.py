import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from datetime import timedelta
from itertools import count

import pytest
from django.db import connection, transaction
from django.utils import timezone

from accounts.models import Person
from analysis.schedule import LATEST
from jobs import tasks, worker
from jobs.kinds import KINDS, Kind, NotYet, in_thread
from jobs.models import AWAITED, Job, Queue
from jobs.status import failures, retry, wait_for
from jobs.worker import BACK_OFF_S, FAILED_AFTER, MOST_OPEN, Worker
from tests.conftest import make_person
from tests.workers import skip_back_offs

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def kind(monkeypatch, workers):
    """Declares a kind of job. Nothing runs until a test says so."""
    workers.stop()
    monkeypatch.setattr(worker, "LEFT_FOR_IDLE_WORKERS", timedelta(0))
    names = (f"test-{number}" for number in count())

    def declare(work, **options):
        declared = Kind(next(names), "Testing", work, **options)
        monkeypatch.setitem(KINDS, declared.name, declared)
        return declared

    return declare


def rounds(queue=None):
    return Worker(Job.objects.all(), queue).rounds()


def elsewhere(function):
    """On another connection, as another worker or a web thread would."""

    def run():
        with closing(connection):
            return function()

    with ThreadPoolExecutor() as pool:
        return pool.submit(run).result(timeout=20)


def in_turns(turns, log):
    def work(run):
        for _ in range(turns):
            log.append((run.owner_id, run.subject))
            yield

    return work


def test_requests_are_merged_and_one_made_during_a_run_gets_a_run_of_its_own(kind, ada):
    reasons = []

    def work(run):
        reasons.append(run.reasons)
        if len(reasons) == 1:
            elsewhere(lambda: job.request(ada.pk, reason="later"))

    job = kind(work)
    for reason in ("first", "second", "second"):
        job.request(ada.pk, reason=reason)
    list(rounds())

    assert reasons == [{"first", "second"}, {"later"}]
    assert not Job.objects.exists()


def test_turns_go_round_the_owners_however_many_jobs_one_of_them_has(kind, ada, bo):
    log = []
    studies, others, imports = (kind(in_turns(3, log)) for _ in range(3))
    for subject in (1, 2, 3):
        studies.request(ada.pk, subject)
    others.request(ada.pk, 4)
    imports.request(bo.pk)

    list(rounds())

    assert [owner_id for owner_id, _ in log[:6]] == [ada.pk, bo.pk] * 3
    assert [subject for _, subject in log if subject in (1, 2, 3)] == [1, 1, 1, 2, 2, 2, 3, 3, 3]


def test_in_a_backlog_someone_who_looks_at_their_day_goes_first(kind, ada, bo, client_for, monkeypatch):
    served, crowd = [], [make_person(f"person{number}").pk for number in range(4)]
    monkeypatch.setattr(worker, "CUT_IN_EVERY_S", 0)
    monkeypatch.setitem(KINDS, LATEST.name, replace(LATEST, work=lambda run: served.append(run.owner_id)))
    for owner_id in (*crowd, bo.pk, ada.pk):
        LATEST.request(owner_id, queue=Queue.LIVE, delay_s=-5)

    client_for(ada).get("/api/v1/days/2025-03-03/")
    list(rounds(Queue.LIVE))

    assert served == [crowd[0], ada.pk, *crowd[1:], bo.pk]


def test_a_job_that_keeps_cutting_in_leaves_every_other_turn_to_the_rest(kind, ada, monkeypatch):
    log, crowd = [], [make_person(f"person{number}").pk for number in range(3)]
    monkeypatch.setattr(worker, "CUT_IN_EVERY_S", 0)
    short = kind(lambda run: log.append((run.owner_id, run.subject)))
    for owner_id in crowd:
        short.request(owner_id, queue=Queue.LIVE)
    kind(in_turns(9, log)).request(ada.pk, queue=Queue.LIVE, reason=AWAITED)

    list(rounds(Queue.LIVE))

    assert [owner_id for owner_id, _ in log[:5]] == [crowd[0], ada.pk, crowd[1], ada.pk, crowd[2]]


def test_a_worker_keeps_few_jobs_open_and_gets_to_all(kind):
    log = []
    job = kind(in_turns(2, log))
    for number in range(MOST_OPEN + 2):
        job.request(make_person(f"person{number}").pk)

    with closing(rounds()) as work:
        next(work)
        assert len(log) == MOST_OPEN
        list(work)

    assert len(log) == 2 * (MOST_OPEN + 2)


def test_long_jobs_of_one_kind_leave_room_for_the_other_kinds(kind, ada):
    log = []
    imports = kind(in_turns(3, []))
    for number in range(MOST_OPEN):
        imports.request(make_person(f"person{number}").pk)
    kind(in_turns(1, log)).request(ada.pk)

    with closing(rounds()) as work:
        next(work)

    assert log == [(ada.pk, 0)]


def test_a_live_job_is_not_left_for_another_process(kind, ada, bo, monkeypatch):
    monkeypatch.setattr(worker, "LEFT_FOR_IDLE_WORKERS", timedelta(hours=1))
    log = []
    for person in (ada, bo):
        kind(in_turns(2, log)).request(person.pk, queue=Queue.LIVE)

    list(rounds(Queue.LIVE))

    assert [owner_id for owner_id, _ in log] == [ada.pk, bo.pk] * 2


def test_a_job_waits_for_its_time_and_its_queue(kind, ada, bo):
    log = []
    job = kind(in_turns(1, log))
    job.request(ada.pk, delay_s=60)
    job.request(bo.pk, queue=Queue.LIVE)

    list(rounds(Queue.BULK))
    assert log == []
    job.request(ada.pk, queue=Queue.LIVE)
    list(rounds(Queue.LIVE))

    assert log == [(bo.pk, 0), (ada.pk, 0)]
    assert not Job.objects.exists()


def test_two_workers_never_have_one_job(kind, ada):
    log = []
    kind(in_turns(3, log)).request(ada.pk)

    with closing(rounds()) as first:
        next(first)
        assert elsewhere(lambda: list(rounds())) == []
        list(first)

    assert len(log) == 3


def test_a_failing_job_backs_off_is_reported_and_can_be_retried(kind, ada):
    told, is_mended = [], []
    job = kind(lambda run: None if is_mended else {}["47.14, 9.52"], on_failure=told.append)
    job.request(ada.pk)

    list(rounds())
    job.request(ada.pk)  # A new request is no reason to try sooner.
    assert list(rounds()) == []
    assert (failures(Job.objects.all()), told) == ([], [])
    while not told:
        skip_back_offs()
        list(rounds())

    [failure] = failures(Job.objects.all())
    assert (failure["username"], failure["cause"], failure["attempts"]) == ("ada", "KeyError", FAILED_AFTER)
    assert failure["next_attempt_at"] > timezone.now() + timedelta(seconds=BACK_OFF_S[FAILED_AFTER - 1] / 2)
    is_mended.append(True)
    retry(Job.objects.get(pk=failure["id"]))
    list(rounds())
    assert not Job.objects.exists()


def test_only_the_job_whose_turn_it_was_is_blamed_for_a_dead_worker(kind, ada, bo):
    kind(in_turns(3, [])).request(ada.pk)
    kind(lambda run: sys.exit()).request(bo.pk)

    for _ in range(2):
        with suppress(SystemExit):
            list(rounds())

    assert dict(Job.objects.values_list("owner", "cause")) == {ada.pk: "", bo.pk: "Interrupted"}


def test_a_job_whose_thread_kills_the_worker_between_two_turns_is_blamed(kind, ada):
    has_died = threading.Event()
    kind(lambda run: in_thread(lambda report: has_died.wait(20), print)).request(ada.pk)
    with closing(rounds()) as work:
        next(work)
        has_died.set()

    skip_back_offs()
    with closing(rounds()) as work:
        next(work)

    assert Job.objects.get().cause == "Interrupted"


def test_a_failed_job_gathers_no_rows_and_goes_with_its_subject(kind, ada):
    subjects = {7}
    job = kind(lambda run: 1 / 0, is_wanted=lambda run: run.subject in subjects)
    job.request(ada.pk, 7)
    for _ in range(FAILED_AFTER):
        skip_back_offs()
        list(rounds())
    reported = failures(Job.objects.all())
    for reason in ("one", "other") * 10:
        job.request(ada.pk, 7, reason=reason)

    tasks.sweep()
    assert sorted(Job.objects.values_list("reason", flat=True)) == ["", "one", "other"]
    assert failures(Job.objects.all()) == reported

    subjects.clear()
    tasks.sweep()
    assert not Job.objects.exists()


def test_a_turn_that_meets_a_lock_gives_way_and_has_not_failed(kind, ada, bo):
    log, adas_row = [], Person.objects.filter(pk=ada.pk)
    kind(lambda run: adas_row.update(keep_months=1) and None).request(ada.pk, queue=Queue.LIVE)
    kind(in_turns(1, log)).request(bo.pk, queue=Queue.LIVE)

    with transaction.atomic():
        adas_row.update(keep_months=2)
        elsewhere(lambda: list(rounds(Queue.LIVE)))
    assert log == [(bo.pk, 0)]
    assert list(Job.objects.values_list("failures", "is_in_turn")) == [(0, False)]

    skip_back_offs()
    list(rounds())
    assert adas_row.get().keep_months == 1


def test_a_job_of_one_turn_costs_four_statements(kind, ada, django_assert_num_queries):
    job = kind(lambda run: None)
    for subject in range(10):
        job.request(ada.pk, subject)

    with django_assert_num_queries(10 * (1 + 4) + 3):  # Each round lists the jobs first.
        list(rounds())


def test_a_job_that_cannot_start_yet_has_not_failed(kind, ada):
    def work(run):
        raise NotYet(60)

    kind(work).request(ada.pk)

    assert len(list(rounds())) == 1
    assert Job.objects.get().failures == 0


def test_no_worker_waits_for_a_job_that_a_long_transaction_is_cancelling(kind, ada, bo):
    log = []
    job = kind(in_turns(1, log))
    job.request(ada.pk)
    job.request(bo.pk)

    with transaction.atomic():
        job.cancel(ada.pk)
        elsewhere(lambda: list(rounds()))

    assert log == [(bo.pk, 0)]


def test_work_in_a_thread_leaves_the_turns_to_others_and_stops_when_cancelled(kind, ada, bo):
    log, shown, has_stopped = [], [], threading.Event()

    def endless(report):
        try:
            for step in count():
                report(step)
                has_stopped.wait(0.001)
        finally:
            has_stopped.set()

    slow = kind(lambda run: in_thread(endless, shown.append))
    slow.request(ada.pk)
    kind(in_turns(5, log)).request(bo.pk)

    for _ in rounds():
        if len(log) == 5 and shown:
            slow.cancel(ada.pk)

    assert has_stopped.is_set()


def test_the_sweep_wakes_only_the_queues_that_have_work_soon(kind, ada, monkeypatch):
    woken = []
    monkeypatch.setattr(tasks, "wake", lambda queue, delay_s: woken.append((queue, round(delay_s, -1))))
    job = kind(lambda run: None)
    job.request(ada.pk, 1, delay_s=9)
    job.request(ada.pk, 2, delay_s=600, queue=Queue.LIVE)

    tasks.sweep()

    assert woken == [("bulk", 10)]


def test_waiting_for_a_job_ends_when_it_does_or_at_the_limit(kind, ada):
    kind(lambda run: None).request(ada.pk)
    wait_for(Job.objects.all(), 0.01)
    assert Job.objects.exists()

    (later := threading.Timer(0.2, elsewhere, [lambda: list(rounds())])).start()
    wait_for(Job.objects.all(), 600)

    assert not Job.objects.exists()
    later.join()
