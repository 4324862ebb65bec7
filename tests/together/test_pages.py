import pytest
from playwright.sync_api import expect

from accounts.consent import set_consent
from accounts.models import Person
from tests.conftest import DESKTOP, PHONE, make_person
from tests.pages import HOSTILE_NAME, check_page, press
from tests.together.conftest import BOS_HOME, CAFE, DAYS, EVENINGS, FIRST_DAY, LAST_DAY, deer, report, spend
from together import examples
from together.comparisons import agreeing
from together.models import Link, Study

NARROW_AND_DARK = {"viewport": PHONE, "color_scheme": "dark"}


def check_at_both_sizes(page, name):
    check_page(page, name)
    page.set_viewport_size(DESKTOP)
    page.emulate_media(color_scheme="light")
    check_page(page, name)


def test_from_an_invitation_to_the_map_of_meetings(ada, bo, page_for):
    spend(ada, (48.86, 2.33), dict.fromkeys(EVENINGS, CAFE))
    spend(bo, BOS_HOME, dict.fromkeys(EVENINGS, CAFE))
    adas, bos = page_for(ada), page_for(bo, **NARROW_AND_DARK)

    adas.goto("/together/")
    press(adas, "Invite someone")
    expect(adas.get_by_text("Expires in")).to_be_visible()
    check_page(adas, "together-empty")
    bos.goto(adas.get_by_label("Invitation", exact=True).input_value())
    press(bos, "Accept")
    press(bos, "Allow comparisons")
    expect(bos.get_by_text("once ada allows comparisons too")).to_be_visible()

    adas.goto(bos.url)
    press(adas, "Allow comparisons")
    adas.get_by_label("From", exact=True).fill(str(FIRST_DAY))
    adas.get_by_label("To", exact=True).fill(str(LAST_DAY))
    check_page(adas, "together-link")
    press(adas, "Propose a comparison")
    expect(adas.get_by_text("Waiting for bo")).to_be_visible()

    bos.goto(adas.url)
    check_page(bos, "together-proposal")
    press(bos, "Approve")
    expect(bos.get_by_text("You were together 16 hours; your routines alone would give about 4.")).to_be_visible(
        timeout=30_000  # The first run may have to compile.
    )
    adas.reload()
    for page in (bos, adas):
        page.get_by_role("link", name="See what it could show of me").click()
        expect(page.get_by_text("Only you see this preview")).to_be_visible()
        press(page, "Agree to show our meetings")
        expect(page.get_by_role("button", name="Take back my yes")).to_be_visible()
    expect(adas.locator("#map canvas").first).to_be_attached()
    bos.reload()
    for page in (adas, bos):
        check_page(page, "together-result")


def test_progress_gives_way_to_the_result_and_ending_the_link_asks_first(friends, ada, bo, page_for, workers):
    workers.stop()
    run = examples.proposal(friends, ada, DAYS, LAST_DAY)
    agreeing.approve(run, bo)
    page = page_for(ada)

    page.goto(f"/together/comparisons/{run.pk}/")
    expect(page.get_by_role("progressbar")).to_be_visible()
    workers.start()
    expect(page.get_by_text("a pattern, not a motive")).to_be_visible()

    page.goto(f"/together/links/{friends.pk}/")
    press(page, "End this link")
    assert Link.objects.exists()
    press(page.get_by_role("dialog"), "End this link")
    expect(page.get_by_text("You are linked to no one")).to_be_visible()


def test_sharing_puts_a_friend_on_the_maps(finished, link, ada, bo, page_for):
    rival = make_person(HOSTILE_NAME)
    spend(rival, BOS_HOME, dict.fromkeys(set(range(DAYS)) - set(EVENINGS), CAFE))
    examples.comparison(examples.link(ada, rival), DAYS, LAST_DAY)
    examples.proposal(examples.link(ada, cleo := make_person("cleo")), cleo)
    report(rival, CAFE)
    examples.share(examples.link(ada, rival), rival)
    page = page_for(ada, **NARROW_AND_DARK)

    page.goto(f"/together/links/{link.pk}/")
    press(page, "Start sharing")
    press(page, "Pause")
    expect(page.get_by_label("Notices")).to_contain_text("bo (paused)")
    check_page(page, "together-sharing")

    page.goto("/together/")
    page.get_by_role("button", name=HOSTILE_NAME).click()
    expect(page.get_by_text("Town only: the pin is its centre")).to_be_visible()
    expect(page.locator(".relations > svg .sign")).to_have_count(2)
    check_at_both_sizes(page, "together-full")
    page.goto("/")
    expect(page.locator(".pin.tone-friends")).to_be_attached()


def test_a_share_can_be_stopped_with_history_off_and_the_friend_disabled(finished, link, ada, bo, page_for):
    examples.share(link, ada, is_exact=True)
    set_consent(ada, False)
    Person.objects.filter(pk=bo.pk).update(is_active=False)
    page = page_for(ada, **NARROW_AND_DARK)

    page.goto(f"/together/links/{link.pk}/")
    check_at_both_sizes(page, "together-dormant")
    press(page, "Stop sharing")

    expect(page.get_by_text("See where I am now")).to_have_count(0)
    assert not link.shares.exists()


def test_a_study_from_its_file_to_its_graph(ada, page_for):
    page = page_for(ada, **NARROW_AND_DARK)
    content = deer(75).replace("Willow", HOSTILE_NAME).encode()

    page.goto("/studies/")
    check_page(page, "studies")
    page.get_by_label("CSV file").set_input_files({"name": "deer.csv", "mimeType": "text/csv", "buffer": content})
    press(page, "Run the study")

    expect(page.get_by_role("row", name="Bracken · Fern")).to_contain_text("Attraction", timeout=30_000)
    expect(page.get_by_role("rowheader", name=HOSTILE_NAME)).to_have_count(5)
    check_at_both_sizes(page, "study")


def test_a_verdict_that_rests_on_a_slight_difference_says_so(finished, ada, client_for):
    def text():
        return client_for(ada).get(f"/together/comparisons/{finished.pk}/").text

    assert "difference is slight" not in text()

    finished.totals |= {"verdict": "attract", "hours": 158, "expected_hours": 156}
    finished.save()

    assert "difference is slight" in text()


@pytest.mark.parametrize("state", [Study.State.QUEUED, Study.State.RUNNING, Study.State.FAILED])
def test_a_study_has_a_page_before_it_has_a_result(ada, client_for, state):
    study = Study.objects.create(owner=ada, name="deer.csv", state=state)

    assert "deer.csv" in client_for(ada).get(f"/studies/{study.pk}/").text
