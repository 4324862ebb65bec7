import pytest
from django.test import Client
from django.urls import reverse

from accounts.credentials import create_api_token
from accounts.models import Person
from accounts.security_log import events_of
from tests.accounts.helpers import sign_in, signed_in_as
from tests.conftest import PASSWORD


def url_of(person, **query):
    return reverse("api-person", args=[person.pk], query=query)


@pytest.mark.parametrize("name", ["people", "api-people", "api-invitations"])
def test_only_admins_see_people(admin, ada, client_for, name):
    assert client_for(admin).get(reverse(name)).status_code == 200
    assert client_for(ada).get(reverse(name)).status_code == 403


def test_only_admins_change_people(ada, bo, client_for):
    client = client_for(ada)

    assert client.patch(url_of(ada), {"is_admin": True}).status_code == 403
    assert client.delete(url_of(bo, username="bo")).status_code == 403
    assert client.post(reverse("api-invitations")).status_code == 403


def test_disabling_shuts_every_door_until_the_account_is_enabled(admin, ada, adas_browser, client_for, client):
    program = Client(headers={"Authorization": f"Bearer {create_api_token(ada, 'Script')[1]}"})

    client_for(admin).patch(url_of(ada), {"is_active": False})
    sign_in(client, "ada")
    assert [signed_in_as(door) for door in (program, client)] == [None, None]

    client_for(admin).patch(url_of(ada), {"is_active": True})
    assert [signed_in_as(door) for door in (program, adas_browser)] == ["ada", None]
    assert list(events_of(ada).values_list("kind", "address")[:2]) == [("enabled", None), ("disabled", None)]


def test_an_admin_cannot_change_how_someone_signs_in(admin, ada, client_for):
    takeover = {"password": "mine now", "email": "admin@example.org", "username": "eve"}

    assert client_for(admin).patch(url_of(ada), takeover).status_code == 200

    ada.refresh_from_db()
    assert (ada.username, ada.email, ada.is_active, ada.check_password(PASSWORD)) == ("ada", "", True, True)


def test_the_last_admin_stays_until_there_is_another(admin, ada, client_for):
    client = client_for(admin)

    refusals = [
        client.patch(url_of(admin), {"is_admin": False}),
        client.patch(url_of(admin), {"is_active": False}),
    ]
    assert all("only admin" in refusal.json()["detail"] for refusal in refusals)

    client.patch(url_of(ada), {"is_admin": True})
    assert client.patch(url_of(admin), {"is_admin": False}).status_code == 200


def test_deleting_someone_takes_their_name(admin, ada, client_for):
    assert client_for(admin).delete(url_of(ada, username="bo")).status_code == 400
    assert client_for(admin).delete(url_of(ada, username="ada")).status_code == 204
    assert list(Person.objects.all()) == [admin]


def test_an_admin_cannot_delete_themselves_while_tidying_up(admin, client_for):
    assert "your own account" in client_for(admin).delete(url_of(admin, username="admin")).json()["detail"]


@pytest.mark.parametrize(("host", "is_warned"), [("localhost:8000", True), ("192.168.1.20:8000", False)])
def test_an_admin_is_told_when_invitations_would_not_reach_anyone(admin, client_for, host, is_warned):
    page = client_for(admin).get(reverse("people"), headers={"Host": host})
    assert ("only on this computer" in page.text) == is_warned
