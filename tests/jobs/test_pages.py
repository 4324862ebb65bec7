from playwright.sync_api import expect

from analysis.models import Visit
from analysis.store import steps
from analysis.warm_up import warm_up
from jobs.models import Job
from jobs.worker import FAILED_AFTER, Worker
from tests.analysis.stored import send, simulated
from tests.pages import at_both_sizes, check_page, press
from tests.workers import skip_back_offs


def fail_the_analysis(person, workers, monkeypatch):
    warm_up()  # Or the retry would compile the analysis while the browser waits.
    workers.stop()
    send(person, simulated(3)[1])
    with monkeypatch.context() as broken:
        broken.setattr(steps, "next_change", lambda *_: {}["47.14, 9.52"])
        for _ in range(FAILED_AFTER):
            skip_back_offs()
            list(Worker(Job.objects.all()).rounds())
    workers.start()


@at_both_sizes
def test_a_step_that_keeps_failing_is_told_to_its_owner_who_retries_it(ada, page_for, workers, monkeypatch, viewport):
    fail_the_analysis(ada, workers, monkeypatch)
    page = page_for(ada, viewport)

    page.goto("/places/")
    expect(page.get_by_text("Working through your history")).to_be_hidden()
    check_page(page, "failed-job-banner")
    page.get_by_role("link", name="See what, and retry").click()
    expect(page.get_by_text("Taking in the latest points")).to_be_visible()
    check_page(page, "failed-jobs")
    press(page, "Retry")

    expect(page.get_by_text("Nothing is failing")).to_be_visible()
    assert Visit.objects.exists()


def test_an_admin_sees_whose_job_fails_but_no_position_and_retries_it(ada, admin, page_for, workers, monkeypatch):
    fail_the_analysis(ada, workers, monkeypatch)
    page = page_for(admin)

    page.goto("/monitoring/")
    expect(page.get_by_text("1 job keeps failing")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="KeyError")).to_contain_text("ada")
    assert "47.14" not in page.content()
    check_page(page, "monitoring-failed-job")
    press(page, "Retry")

    expect(page.get_by_text("KeyError")).to_be_hidden()
    assert Visit.objects.exists()
