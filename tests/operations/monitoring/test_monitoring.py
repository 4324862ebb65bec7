from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families
from redis import Redis

from accounts.models import Device, Pause, Person
from ingest.models import ChangedSpan, Import
from operations.monitoring.snapshot import snapshot
from operations.monitoring.traffic import WINDOWS
from tests.pages import HOSTILE_NAME, at_both_sizes, check_page


@pytest.fixture
def watch(admin, client_for):
    return lambda **query: client_for(admin).get(reverse("api-monitoring"), query).json()


@pytest.fixture
def scrape(client, settings):
    settings.METRICS_TOKEN = "for-prometheus"
    return lambda token="for-prometheus": client.get("/metrics", headers={"Authorization": f"Bearer {token}"})


def problem_codes():
    return [problem["code"] for problem in snapshot(WINDOWS["day"])["problems"]]


@pytest.mark.parametrize("name", ["monitoring", "api-monitoring"])
def test_admins_alone_may_watch_and_see_nothing_private(busy_server, admin, ada, client_for, name):
    shown = client_for(admin).get(reverse(name)).text

    assert "cut_off" in shown
    assert not any(private in shown for private in ("SECRET", "52.512", "13.412"))
    assert client_for(ada).get(reverse(name)).status_code == 403


@pytest.mark.parametrize(("window", "steps", "owntracks"), [("day", 24, 65), ("week", 7, 700), ("month", 30, 700)])
def test_points_are_counted_by_protocol_over_time(busy_server, watch, window, steps, owntracks):
    received = watch(window=window)["received"]

    assert len(received) == steps
    assert sum(step["points"].get("owntracks", 0) for step in received) == owntracks


def test_refusals_filters_and_sources_add_up(busy_server, watch):
    now = watch()

    assert now["turned_away"][0] == {"outcome": "refused", "cause": "bad_token", "protocol": "traccar", "requests": 12}
    assert now["quality"]["sources"] == {"gps": 600, "wifi": 250, "cell": 100, "unknown": 50}
    assert now["quality"]["rejected"]["jitter"] == 20


def test_silent_phones_come_first_and_a_pause_looks_the_same(busy_server, bo, watch):
    accounts = watch()["accounts"]
    Pause.objects.create(owner=bo, start=timezone.now() - timedelta(days=3))

    assert [(account["username"], account["points"]) for account in accounts] == [
        ("bo", 0),
        ("ada", 1000),
        ("admin", 0),
    ]
    assert accounts[0]["phones"][0]["is_silent"]
    assert watch()["accounts"] == accounts


def test_a_healthy_empty_server_has_no_problems(admin, workers, client_for):
    assert "All is well" in client_for(admin).get(reverse("monitoring")).text


def test_workers_that_stop_beating_are_missed(db, workers, monkeypatch):
    monkeypatch.setattr("operations.heartbeats.DEAD_AFTER", timedelta(0))
    assert problem_codes() == ["no_worker", "no_worker", "no_scheduler"]


def test_errors_come_before_warnings(ada, workers, monkeypatch, settings, tmp_path):
    long_ago = timezone.now() - timedelta(days=3)
    ChangedSpan.objects.create(owner=ada, start=long_ago, end=long_ago, created_at=long_ago)
    Person.objects.update(date_joined=long_ago)
    settings.DATA_DIR = tmp_path
    monkeypatch.setattr("operations.monitoring.storage.last_backup", lambda: None)
    monkeypatch.setattr("operations.monitoring.problems.LITTLE_DISK_BYTES", 2**80)

    assert problem_codes() == ["disk_low", "analysis_behind", "backup_overdue"]


def test_the_page_outlives_redis(admin, client_for, monkeypatch, tmp_path):
    monkeypatch.setattr("operations.heartbeats.redis_client", lambda: Redis.from_url(f"unix://{tmp_path}/none"))
    assert "Redis is down" in client_for(admin).get(reverse("monitoring")).text


def test_an_admin_retries_a_failed_import_once(failed_import, admin, stranger, client_for):
    url = reverse("api-monitoring-retry", args=[failed_import.pk])

    assert [client_for(person).post(url).status_code for person in (stranger, admin, admin)] == [403, 204, 204]
    assert Import.objects.get().state == Import.State.QUEUED


def test_the_cost_does_not_grow_with_the_accounts(busy_server, django_assert_max_num_queries):
    with CaptureQueriesContext(connection) as with_few:
        snapshot(WINDOWS["day"])
    for number in range(20):
        Device.objects.create(owner=Person.objects.create(username=f"person{number}"), token_digest=str(number))

    with django_assert_max_num_queries(len(with_few)):
        snapshot(WINDOWS["day"])


def test_metrics_need_their_token(db, scrape, settings):
    assert [scrape().status_code, scrape("guess").status_code] == [200, 401]
    settings.METRICS_TOKEN = ""
    assert scrape("").status_code == 404


def test_metrics_give_the_same_numbers_and_name_no_one(busy_server, scrape):
    text = scrape().text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}

    assert values["sojourn_points_received_last_day", "overland"] == 200
    assert values["sojourn_workers", "live"] == values["sojourn_imports", "failed"] == 1
    assert not any(name in text for name in ("SECRET", "Pixel", "ada"))


@at_both_sizes
def test_the_page_in_a_browser(busy_server, admin, page_for, viewport):
    Device.objects.filter(name="iPhone").update(name=HOSTILE_NAME)
    page = page_for(admin, viewport)

    page.goto(reverse("monitoring"))
    expect(page.get_by_text("1 phone has gone silent.")).to_be_visible()
    expect(page.get_by_text(HOSTILE_NAME)).to_be_visible()
    check_page(page, "monitoring")

    with page.expect_response("**/retry/") as reply:
        page.get_by_role("button", name="Retry").click()
    assert reply.value.status == 204
