import re

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.core.management import CommandError
from django.test import Client
from django.urls import reverse

from accounts.security_log import KEPT_PER_KIND, Kind, record
from tests.accounts.helpers import logged, run, sign_in, signed_in_as, totp_code
from tests.conftest import PASSWORD

NEW_PASSWORD = "a different long phrase"


@pytest.fixture
def totp_secret(ada):
    secret = generate_totp_secret()
    TOTP.activate(ada, secret)
    return secret


def link_in(message):
    return re.search(r"https://\S+", message.body).group()


def test_signing_in_and_out(adas_browser):
    assert signed_in_as(adas_browser) == "ada"
    adas_browser.post(reverse("account_logout"))
    assert signed_in_as(adas_browser) is None


def test_guessing_is_throttled_and_the_owner_sees_it(ada, client):
    for attempt in range(5):
        sign_in(client, "ada", f"guess {attempt}")

    assert "Too many failed login attempts" in sign_in(client, "ada").text
    assert logged(ada) == ["wrong_password"] * 5


def test_two_factor_asks_for_a_code_after_the_password(ada, totp_secret, client):
    sign_in(client, "ada")
    client.post(reverse("mfa_authenticate"), {"code": "abcdef"})
    assert signed_in_as(client) is None

    client.post(reverse("mfa_authenticate"), {"code": totp_code(totp_secret)})

    assert signed_in_as(client) == "ada"
    assert logged(ada) == ["signed_in", "wrong_code"]


def test_a_recovery_code_works_once(ada, totp_secret):
    code = RecoveryCodes.activate(ada).get_unused_codes()[0]
    first, second = Client(), Client()

    for client in (first, second):
        sign_in(client, "ada")
        client.post(reverse("mfa_authenticate"), {"code": code})

    assert (signed_in_as(first), signed_in_as(second)) == ("ada", None)


def test_changing_the_password_ends_other_logins(ada, adas_browser, client):
    sign_in(client, "ada")
    change = {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}

    adas_browser.post(reverse("account_change_password"), change)

    assert (signed_in_as(adas_browser), signed_in_as(client)) == ("ada", None)
    assert logged(ada) == ["password_changed", "signed_in", "signed_in"]


def test_a_reset_by_email_links_to_our_own_address_and_is_logged(ada, adas_email, client, mailoutbox):
    client.post(reverse("account_reset_password"), {"email": adas_email.email}, headers={"Host": "other.lan"})
    link = link_in(mailoutbox[0])
    client.post(client.get(link).url, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD})
    sign_in(client, "ada", NEW_PASSWORD)

    assert link.startswith("https://sojourn.example.org/")
    assert logged(ada) == ["signed_in", "password_reset_by_email"]


def test_an_address_gets_resets_only_once_it_is_confirmed(ada, adas_browser, sends_email, client, mailoutbox):
    adas_browser.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    adas_browser.post(reverse("account_email"), {"email": "ada@example.org", "action_add": ""})
    client.post(reverse("account_reset_password"), {"email": "ada@example.org"})
    (confirmation,) = mailoutbox

    adas_browser.post(link_in(confirmation))
    client.post(reverse("account_reset_password"), {"email": "ada@example.org"})

    assert "/password/reset/key/" in link_in(mailoutbox[-1])
    assert "email_confirmed" in logged(ada)


def test_a_failing_mail_server_does_not_reveal_who_has_an_account(adas_email, client, monkeypatch):
    def refuse(*_):
        raise ConnectionRefusedError

    monkeypatch.setattr("django.core.mail.EmailMessage.send", refuse)
    known, unknown = (
        client.post(reverse("account_reset_password"), {"email": email})
        for email in (adas_email.email, "x@example.org")
    )
    assert known.url == unknown.url


def test_a_reset_from_the_shell_ends_logins_keeps_two_factor_and_is_logged(ada, adas_browser, totp_secret, client):
    password = run("reset_password", "ada")

    assert signed_in_as(adas_browser) is None
    assert sign_in(client, "ada", password).url == reverse("mfa_authenticate")
    assert logged(ada)[0] == "password_reset_from_shell"


def test_the_shell_can_remove_a_lost_second_factor(ada, totp_secret):
    run("reset_password", "ada", "--two-factor")

    assert not Authenticator.objects.exists()
    assert logged(ada) == ["two_factor_off_from_shell", "password_reset_from_shell"]
    with pytest.raises(CommandError, match="no account named nobody"):
        run("reset_password", "nobody")


def test_a_flood_of_events_cannot_bury_a_reset(ada):
    run("reset_password", "ada")
    for _ in range(KEPT_PER_KIND + 5):
        record(ada, Kind.SIGNED_IN)

    assert logged(ada) == ["signed_in"] * KEPT_PER_KIND + ["password_reset_from_shell"]
