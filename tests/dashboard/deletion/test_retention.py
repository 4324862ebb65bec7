from datetime import UTC, datetime

import pytest

from accounts.models import Deletion, Person
from analysis.models import Correction, Place, Progress, Visit
from config.celery import app
from dashboard.tasks import delete_expired_histories
from ingest.writer import write_batch
from tests.dashboard.rows import ms
from tests.ingest.helpers import batch_of, stored


@pytest.fixture
def today(monkeypatch):
    def set_to(*day):
        monkeypatch.setattr("dashboard.deletion.plans.local_now", lambda _: datetime(*day, tzinfo=UTC))

    return set_to


def test_the_rule_applies_at_once_and_then_as_days_pass(clinic_day, ada, bo, delete, today):
    write_batch(bo.pk, batch_of(range(3)))
    today(2026, 6, 3)

    assert delete(what="older", keep_months=3).json() == {"points": 288}
    assert stored(ada).time_ms[0] == ms("2026-03-03T00:00")
    assert Correction.objects.count() == 3

    today(2026, 6, 5)
    delete_expired_histories()

    assert stored(ada).time_ms[0] == ms("2026-03-05T00:00")
    assert Visit.objects.get(owner=ada).start_date.day == 5
    assert Place.objects.get(owner=ada).name == Correction.objects.get().text == "Nest"
    assert len(stored(bo)) == 3
    assert delete_expired_histories.name in app.conf.beat_schedule


def test_much_that_is_too_old_goes_in_short_turns(clinic_day, ada, today, monkeypatch):
    monkeypatch.setattr("ingest.removal.POINTS_REMOVED_A_TURN", 200)
    Person.objects.filter(pk=ada.pk).update(keep_months=3)
    today(2026, 6, 5)
    before = len(stored(ada))

    delete_expired_histories()

    assert Deletion.objects.count() >= (before - len(stored(ada))) / 201 > 1
    assert stored(ada).time_ms[0] == ms("2026-03-05T00:00")
    assert Visit.objects.get(owner=ada).start_date.day == 5
    assert Place.objects.get(owner=ada).name == Correction.objects.get().text == "Nest"


def test_a_run_that_finds_nothing_old_leaves_the_results_alone(clinic_day, ada, delete, today):
    today(2026, 6, 3)
    delete(what="older", keep_months=3)
    revision = Progress.objects.get().revision

    delete_expired_histories()

    assert Progress.objects.get().revision == revision


def test_the_rule_can_be_read_and_turned_off(ada, delete, client_for):
    delete(what="older", keep_months=12)
    assert client_for(ada).get("/api/v1/retention/").json() == {"keep_months": 12}

    assert client_for(ada).delete("/api/v1/retention/").status_code == 204
    assert Person.objects.get().keep_months is None
