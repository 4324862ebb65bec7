"""In a real browser."""

import re

from django.urls import reverse
from django.utils.html import strip_tags
from playwright.sync_api import expect

from accounts.models import Person
from tests.accounts.helpers import run, totp_code
from tests.conftest import PASSWORD, PHONE
from tests.pages import HOSTILE_NAME, at_both_sizes, check_page, press


def sign_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    press(page, "Sign in")


def test_the_first_admin_is_led_from_the_setup_link_to_a_first_import(page_for, settings, live_server):
    settings.SITE_URL = live_server.url
    page = page_for(viewport=PHONE)

    page.goto(run("setup_link"))
    check_page(page, "signup")
    page.get_by_label("Username").fill("first")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password (again)").fill(PASSWORD)
    press(page, "Create account")
    expect(page.get_by_role("heading", name="Who can see it")).to_be_visible()
    check_page(page, "consent")
    press(page, "Turn on location history")

    expect(page.get_by_role("link", name="Import a file")).to_have_attribute("href", reverse("imports"))
    expect(page.get_by_role("link", name="Connect a phone")).to_have_attribute("href", reverse("devices"))


@at_both_sizes
def test_preferences_save_at_once_and_a_token_comes_and_goes(ada, page_for, viewport):
    page = page_for(ada, viewport)

    page.goto(reverse("settings"))
    check_page(page, "settings")
    page.get_by_label("Miles").check()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert Person.objects.get().distance_unit == "mi"

    page.get_by_role("link", name="API tokens").click()
    page.get_by_label("What is it for?").fill(HOSTILE_NAME)
    press(page, "Create token")
    expect(page.get_by_text(HOSTILE_NAME)).to_be_visible()
    assert len(page.get_by_label("Your new token").input_value()) == 40
    check_page(page, "tokens")
    press(page, "Revoke")
    expect(page.get_by_text("You have no tokens.")).to_be_visible()


def test_ada_signs_in_turns_on_two_factor_and_finds_it_in_her_log(ada, adas_email, page_for):
    page = page_for()

    page.goto(reverse("mfa_activate_totp"))
    check_page(page, "sign-in")
    sign_in(page, "ada")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Confirm")
    page.get_by_label("Authenticator code").fill(totp_code(page.get_by_label("Authenticator secret").input_value()))
    check_page(page, "two-factor-setup")
    press(page, "Activate")
    expect(page.get_by_label("Unused codes")).to_be_visible()

    for name in ("mfa_index", "account_change_password", "account_email", "logins", "security-log"):
        page.goto(reverse(name))
        check_page(page, name)
    expect(page.get_by_text("Two-factor sign-in turned on")).to_be_visible()


@at_both_sizes
def test_an_admin_invites_disables_and_deletes(admin, ada, bo, page_for, viewport):
    page = page_for(admin, viewport)
    page.goto(reverse("people"))

    page.get_by_label("Who is it for?").fill(HOSTILE_NAME)
    press(page, "Create link")
    expect(page.get_by_text(HOSTILE_NAME)).to_be_visible()
    assert "/join/?key=" in page.get_by_label("Invitation link").input_value()

    press(page, "Manage bo")
    press(page, "Disable")
    expect(page.get_by_text("Disabled", exact=True)).to_be_visible()
    check_page(page, "people")

    press(page, "Manage ada")
    press(page, "Delete…")
    page.get_by_role("dialog").get_by_role("textbox").fill("ada")
    press(page, "Delete account")
    expect(page.get_by_text("ada", exact=True)).to_have_count(0)
    assert not Person.objects.filter(username="ada").exists()


def test_the_api_reference_works_offline_and_can_try_a_call(ada, page_for):
    page = page_for(ada)

    page.goto(reverse("api-docs"))
    call = page.locator(".opblock-put", has_text="/consent/")
    expect(call).to_be_visible(timeout=20_000)
    check_page(page, "api-docs")
    call.click()
    press(page, "Try it out")
    press(page, "Execute")

    expect(page.locator(".live-responses-table .response .response-col_status")).to_have_text("200")


def test_allauths_pages_are_in_sentence_case(ada, client_for):
    html = client_for(ada).get(reverse("account_change_password")).text

    assert re.search(r"<h1>\s*Change password", html)
    assert re.findall(r"\w Password", strip_tags(html)) == []


def test_a_form_sent_before_its_script_has_loaded_goes_nowhere(ada, page_for):
    page = page_for(ada)
    page.route("**/*.js", lambda route: route.fulfill(content_type="text/javascript", body=""))
    page.goto("/settings/tokens/")

    page.get_by_label("What is it for?").fill("Too early")
    press(page, "Create token")

    assert page.url.endswith("/settings/tokens/")
