from datetime import timedelta

import pytest
from django.utils import timezone

from base.times import DAY_MS
from ingest.changes import note_spans
from ingest.models import ChangedSpan
from jobs.models import Job
from jobs.status import failures, retry
from jobs.tasks import work_in_place
from jobs.worker import FAILED_AFTER
from tests.together.conftest import ADAS_HOME, BOS_HOME, CLINIC, DAYS, EVENINGS, FIRST_DAY, LAST_DAY, spend
from tests.workers import in_this_thread, skip_back_offs
from together import examples, links
from together.comparisons import agreeing, computing
from together.models import Comparison, Disclosure


def api(run, part=""):
    return f"/api/v1/comparisons/{run.pk}/{part}"


def propose(client, link, **changes):
    wish = {"link": link.pk, "first_day": FIRST_DAY, "last_day": LAST_DAY, "within_m": 100}
    return client.post("/api/v1/comparisons/", wish | changes)


def agree(client, run):
    return client.put(api(run, "agreement/"), {"receipt": client.get(api(run, "preview/")).json()["receipt"]})


@pytest.fixture
def queued(friends, ada, bo):
    run = examples.proposal(friends, ada, DAYS, LAST_DAY)
    agreeing.approve(run, bo)
    return run


def test_a_run_needs_both_permissions_and_the_others_approval(friends, ada, bo, client_for, worker):
    links.allow_comparisons(friends, ada, True)
    assert propose(client_for(ada), friends).status_code == 400
    links.allow_comparisons(friends, bo, True)
    run = Comparison.objects.get(pk=propose(client_for(ada), friends).json()["id"])

    with worker():
        assert client_for(ada).post(api(run, "approval/")).status_code == 400
        agreeing.COMPARING.request(ada.pk, run.pk)
    assert client_for(ada).get(api(run)).json()["state"] == "proposed"
    with worker():
        client_for(bo).post(api(run, "approval/"))

    result = client_for(ada).get(api(run)).json()
    assert result == client_for(bo).get(api(run)).json()
    assert [result["totals"][key] for key in ("verdict", "hours", "expected_hours")] == ["attract", 16, 4]
    assert sum(bar["percent"] for bar in result["totals"]["histogram"]) == pytest.approx(100, abs=3)


@pytest.mark.parametrize(
    "changes",
    [
        {"within_m": 7},
        {"first_day": LAST_DAY - timedelta(3)},
        {"first_day": "2020-01-01"},
        {"first_day": "0001-01-01", "last_day": "0001-03-01"},
        {"first_day": timezone.now().date() - timedelta(40), "last_day": timezone.now().date() + timedelta(1)},
        {"last_day": "soon"},
    ],
)
def test_only_a_long_past_range_and_a_listed_distance_can_be_proposed(changes, link, ada, bo, client_for):
    link.comparers.set([ada, bo])

    assert propose(client_for(ada), link, **changes).status_code == 400
    assert propose(client_for(ada), link).status_code == 201
    assert propose(client_for(bo), link).status_code == 400  # One at a time.


def test_a_result_is_frozen(finished, ada, bo, client_for, worker):
    before = client_for(ada).get(api(finished)).json()
    spend(ada, CLINIC)

    with worker():
        client_for(bo).post(api(finished, "approval/"))
        agreeing.COMPARING.request(ada.pk, finished.pk)

    assert client_for(ada).get(api(finished)).json() == before


def test_meetings_show_only_while_both_agree_after_a_preview(finished, ada, bo, client_for):
    assert client_for(ada).put(api(finished, "agreement/"), {"receipt": "unseen"}).status_code == 400
    assert agree(client_for(ada), finished).json()["meetings"] is None

    meetings = agree(client_for(bo), finished).json()["meetings"]

    assert meetings["days"] == [{"date": str(FIRST_DAY + timedelta(day)), "hours": 2} for day in EVENINGS]
    assert meetings["squares"] == [{"lat": 48.855, "lon": pytest.approx(2.3533, abs=0.004), "hours": 16}]
    client_for(bo).delete(api(finished, "agreement/"))
    assert client_for(ada).get(api(finished)).json()["meetings"] is None


def test_an_invented_track_reveals_the_approved_totals_and_no_more(link, ada, bo, client_for):
    """Ada claims to live at the clinic. Whichever days Bo went, and wherever he lives, she is told the same."""
    spend(ada, CLINIC)

    def all_that_ada_learns(home, clinic_days):
        spend(bo, home, dict.fromkeys(clinic_days, CLINIC))
        run, client = examples.comparison(link, DAYS, LAST_DAY), client_for(ada)
        agree(client, run)
        page = client.get(f"/together/comparisons/{run.pk}/?preview").context
        assert "meetings" not in page
        result, preview = client.get(api(run)).json(), client.get(api(run, "preview/")).json()
        return result | preview | {"id": None, "receipt": None}

    learnt = all_that_ada_learns(BOS_HOME, [3, 19])

    assert learnt == all_that_ada_learns(ADAS_HOME, [30, 44])
    assert (learnt["totals"]["hours"], learnt["meetings"]) == (4, None)


def test_nothing_outside_the_approved_range_counts(link, ada, bo):
    spend(ada, BOS_HOME)
    spend(bo, BOS_HOME)

    assert examples.comparison(link, 28, FIRST_DAY + timedelta(37)).totals["hours"] == 28 * 24


def test_too_little_data_does_not_say_whose_or_how_little(link, ada, bo):
    spend(ada, BOS_HOME)
    with_none_of_bos = examples.comparison(link, DAYS, LAST_DAY)
    spend(bo, BOS_HOME)
    with_a_week_together = examples.comparison(link, DAYS, FIRST_DAY + timedelta(6))

    assert with_none_of_bos.totals == with_a_week_together.totals
    assert with_none_of_bos.totals["verdict"] == "too_little_data"
    assert not Disclosure.objects.exists()


def test_each_proposal_warns_of_earlier_runs_even_deleted_ones(finished, link, ada, bo, client_for):
    finished.delete()
    run = examples.proposal(link, ada)

    assert "have run 1 comparison before" in client_for(bo).get(f"/together/comparisons/{run.pk}/").text


def test_ending_the_link_during_a_run_leaves_no_result(queued, link, monkeypatch):
    totals = computing.totals
    monkeypatch.setattr("together.computing.in_thread", in_this_thread)
    monkeypatch.setattr(computing, "totals", lambda outcome: link.delete() and totals(outcome))

    work_in_place()

    assert not Comparison.objects.exists()
    assert not Disclosure.objects.exists()


def test_a_run_waits_for_an_import_to_be_analysed(queued, bo):
    note_spans(bo.pk, [(0, 30 * DAY_MS)])
    work_in_place()
    assert Comparison.objects.get().state == "queued"

    ChangedSpan.objects.all().delete()
    skip_back_offs()
    work_in_place()
    assert Comparison.objects.get().state == "done"


def test_a_run_that_keeps_failing_says_so_and_can_be_tried_again(queued, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(computing, "totals", lambda outcome: 1 / 0)
        for _ in range(FAILED_AFTER):
            skip_back_offs()
            with pytest.raises(ZeroDivisionError):
                work_in_place()
    assert Comparison.objects.get().state == "failed"
    assert [failure["kind"] for failure in failures(Job.objects.all())] == ["comparison"]

    retry(Job.objects.get(kind="comparison"))
    work_in_place()

    assert Comparison.objects.get().state == "done"
