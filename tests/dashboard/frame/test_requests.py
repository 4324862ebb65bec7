"""What every page does when its login has ended, the server is down, or a button is pressed twice."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from accounts.credentials import create_api_token
from accounts.models import ApiToken, Device
from ingest.models import Import
from operations.heartbeats import beat
from tests.conftest import PASSWORD
from tests.pages import at_both_sizes, check_page, press

NO_ANSWER = "The server is not answering"
FILE = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"1234"}


def opened(page, url):
    page.clock.install()
    page.goto(url)
    page.wait_for_load_state("networkidle")
    return page


def forgive_failed_requests(page):
    expected = ("Failed to load resource", "htmx:afterRequest", "htmx:sendError", "Response Status Error Code 502")
    page.faults[:] = [fault for fault in page.faults if not fault.startswith(expected)]


def wait_a_little(page):
    page.clock.fast_forward(20_000)


def zoom_in(page):
    page.locator("#map").press("Shift+Equal")


def add_phone(page):
    page.get_by_label("Name", exact=True).fill("Pixel")
    press(page, "Add phone")


@pytest.mark.parametrize(
    ("url", "act", "told"),
    [
        ("/devices/", wait_a_little, "Your login has ended"),
        ("/monitoring/?window=week", wait_a_little, "Your login has ended"),
        ("/places/#at-1", wait_a_little, "Your login has ended"),
        ("/places/", zoom_in, "Your login has ended"),
        ("/devices/", add_phone, "that was not saved"),
        ("/imports/", lambda page: page.get_by_label("Choose files").set_input_files(FILE), "that was not saved"),
        ("/consent/", lambda page: press(page, "Turn off location history"), "that was not saved"),
    ],
    ids=["devices", "monitoring", "progress", "tiles", "edit", "upload", "form"],
)
def test_an_ended_login_leads_to_signing_in_and_back(page_for, admin, live_server, url, act, told):
    page = opened(page_for(admin), url)
    if act is zoom_in:  # Or the page's own polling would notice first.
        page.route("**/progress/", lambda route: route.fulfill(json={"catching_up": False, "revision": 0}))
    Session.objects.all().delete()

    act(page)

    expect(page.get_by_text(told)).to_be_visible()
    expect(page.get_by_role("navigation")).to_have_count(0)
    check_page(page, "login-ended")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page).to_have_url(live_server.url + url)
    page.wait_for_load_state("networkidle")
    forgive_failed_requests(page)


@pytest.mark.parametrize(
    ("page", "back"), [("http://testserver/corrections/?page=2",) * 2, ("http://elsewhere.test/", "/"), ("", "/")]
)
def test_a_form_sent_too_late_leads_back_to_its_page_and_not_to_its_action(client, page, back):
    reply = client.post("/corrections/1/undo/", headers={"Referer": page})

    assert parse_qs(urlsplit(reply.url).query) == {"ended": ["unsaved"], "next": [back]}


@at_both_sizes
@pytest.mark.parametrize("fail", [lambda route: route.abort(), lambda route: route.fulfill(status=502)])
def test_monitoring_claims_nothing_while_the_server_is_down(page_for, admin, viewport, fail):
    beat("live-1", ["live"])
    page = opened(page_for(admin, viewport), reverse("monitoring"))

    page.route("**/monitoring/*", fail)
    wait_a_little(page)
    expect(page.get_by_text("The server's state is unknown")).to_be_visible()
    expect(page.get_by_text("Alive")).to_be_hidden()
    check_page(page, "monitoring-down")

    page.unroute("**/monitoring/*")
    wait_a_little(page)
    expect(page.get_by_text("Alive")).to_be_visible()
    expect(page.get_by_text(NO_ANSWER)).to_be_hidden()
    forgive_failed_requests(page)


def test_a_friends_pin_goes_while_the_server_is_down(page_for, ada):
    page = page_for(ada)
    friend = {"name": "bo", "lat": 48.1, "lon": 1.5, "is_exact": True, "seen_at": "2026-03-24T12:00:00Z"}
    page.route("**/friends/", lambda route: route.fulfill(json=[friend]))
    opened(page, "/places/").evaluate("""async () => {
        const from = document.querySelector("script[src$='js/frame.js']").src;
        const { showFriends } = await import(new URL("../together/friends.js", from));
        await showFriends(L.map(document.body.appendChild(document.createElement("div"))).setView([48, 1], 5));
    }""")
    expect(page.locator(".pin.tone-friends")).to_have_count(1)

    page.route("**/api/v1/**", lambda route: route.abort())
    wait_a_little(page)
    expect(page.locator(".pin.tone-friends")).to_have_count(0)
    expect(page.get_by_text(NO_ANSWER)).to_be_visible()

    page.unroute("**/api/v1/**")
    wait_a_little(page)
    expect(page.locator(".pin.tone-friends")).to_have_count(1)
    forgive_failed_requests(page)


@pytest.mark.parametrize(
    ("url", "field", "posts_to"),
    [("/devices/", "Name", "**/api/v1/devices/"), ("/settings/tokens/", "What is it for?", "**/api/v1/tokens/")],
)
def test_a_form_under_way_is_not_sent_again(page_for, ada, url, field, posts_to):
    page, held = opened(page_for(ada), url), []
    page.route(posts_to, lambda route: held.append(route))

    page.get_by_label(field, exact=True).fill("Pixel")
    for _ in range(3):
        page.keyboard.press("Enter")
    expect(page.locator("form[aria-busy=true]")).to_have_count(1)
    (only,) = held
    only.continue_()

    expect(page.locator("form[aria-busy=true]")).to_have_count(0)
    assert Device.objects.count() + ApiToken.objects.count() == 1


def test_a_form_that_the_browser_sends_itself_is_sent_once(page_for, ada):
    page = opened(page_for(ada), reverse("consent"))
    page.route("**/consent/", lambda route: route.fulfill(status=204))

    sent = page.evaluate("""() => {
        let count = 0;
        const form = document.querySelector("main form[method=post]");
        form.addEventListener("submit", () => count++);
        form.requestSubmit(), form.requestSubmit();
        return count;
    }""")

    assert sent == 1


def test_a_double_click_does_not_reach_the_row_that_moves_up(page_for, ada):
    for name in ("Old", "New"):
        create_api_token(ada, name)
    page = opened(page_for(ada), reverse("tokens"))

    page.get_by_role("button", name="Revoke").first.click()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)

    expect(page.locator("form[aria-busy=true]")).to_have_count(0)
    assert ApiToken.objects.get().name == "Old"


def test_removing_what_another_tab_has_removed_ends_calmly(page_for, ada):
    create_api_token(ada, "Script")
    page = opened(page_for(ada), reverse("tokens"))
    ApiToken.objects.all().delete()

    press(page, "Revoke")

    expect(page.get_by_text("You have no tokens.")).to_be_visible()
    expect(page.locator(".toast")).to_have_count(0)
    forgive_failed_requests(page)


def test_a_click_outlasts_a_refresh_of_its_list(page_for, ada):
    row = Import.objects.create(owner=ada, file_name="a.csv", size_bytes=4)
    page = page_for(ada)
    page.goto(reverse("imports"))
    page.get_by_role("button", name="Cancel").hover()

    page.mouse.down()
    Import.objects.filter(pk=row.pk).update(file_name="b.csv")
    expect(page.get_by_text("b.csv")).to_be_visible()
    with page.expect_response(re.compile("/cancel/$")) as reply:
        page.mouse.up()

    assert reply.value.status == 202
