import json

import pytest
from django.core.management import CommandError
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from accounts.invitations import invite, sign_in_link
from accounts.models import ApiToken, Invitation, Person, SignInLink
from tests.accounts.helpers import logged, run, sign_in, sign_up, signed_in_as


def join(link, name):
    client = Client()
    client.get(link)
    sign_up(client, name)
    return Person.objects.filter(username=name).first()


def test_the_setup_link_creates_an_admin_who_is_led_to_the_opt_in(db, client):
    assert client.get(run("setup_link")).url == reverse("account_signup")

    assert sign_up(client, "first").url == reverse("consent")

    first = Person.objects.get()
    assert (first.is_staff, first.has_opted_in) == (True, False)
    assert run("setup_link") == ""


def test_every_setup_link_dies_once_there_is_an_admin(db, client):
    link = run("setup_link")
    client.get(run("setup_link"))

    run("adduser", "root", "--admin")
    sign_up(client, "late")

    assert Client().get(link).status_code == 410
    assert not Person.objects.filter(username="late").exists()


@pytest.mark.parametrize(("signup", "gets_in"), [("invite", False), ("oidc", False), ("open", True)])
def test_signing_up_uninvited_needs_an_open_server(db, client, settings, signup, gets_in):
    settings.SIGNUP = signup
    sign_up(client, "walk-in")
    assert Person.objects.filter(is_staff=False).exists() == gets_in


def test_an_invitation_survives_a_preview_and_creates_one_account(admin, client_for, client):
    link = client_for(admin).post(reverse("api-invitations"), {"note": "For Cy"}).json()["link"]
    client.get(link)

    cy = join(link, "cy")
    sign_up(client, "second")

    assert not cy.is_staff
    assert not Person.objects.filter(username="second").exists()


def test_an_invitation_can_make_an_admin_and_names_the_public_address(admin, client_for, settings):
    settings.PUBLIC_URL = "https://sojourn.example.org"
    link = client_for(admin).post(reverse("api-invitations"), {"is_admin": True}).json()["link"]

    assert link.startswith("https://sojourn.example.org/join/")
    assert join(link, "cy").is_staff


def test_an_invitation_ends_with_its_time_its_withdrawal_or_its_inviters_rights(admin, client_for):
    (expired, first), (withdrawn, second), (_, third) = (invite(admin) for _ in range(3))

    Invitation.objects.filter(pk=expired.pk).update(expires_at=timezone.now())
    client_for(admin).delete(reverse("api-invitation", args=[withdrawn.pk]))
    assert [Client().get(link).status_code for link in (first, second, third)] == [410, 410, 302]

    Person.objects.update(is_staff=False)
    assert join(third, "cy") is None


def test_adduser_prints_credentials_that_work(db, client):
    made = json.loads(run("adduser", "cy", "--json"))

    consent = client.get(reverse("api-consent"), headers={"Authorization": f"Bearer {made['api_token']}"})

    assert consent.json() == {"history": False}
    assert made["api_token"] not in str(ApiToken.objects.values().get())
    assert sign_in(client, made["username"], made["password"]).url == reverse("consent")


@pytest.mark.parametrize(("name", "reason"), [("ADA", "exists"), ("a b", "valid"), ("", "blank"), ("x" * 200, "150")])
def test_adduser_says_what_is_wrong_with_a_name(ada, name, reason):
    with pytest.raises(CommandError, match=reason):
        run("adduser", name)


def test_a_sign_in_link_works_once_and_is_logged(ada, client):
    link = sign_in_link(ada)

    client.get(link)

    assert signed_in_as(client) == "ada"
    assert "signed_in_by_link" in logged(ada)
    assert Client().get(link).status_code == 410


def test_a_sign_in_link_expires(ada, client):
    link = sign_in_link(ada)
    SignInLink.objects.update(expires_at=timezone.now())
    assert client.get(link).status_code == 410
