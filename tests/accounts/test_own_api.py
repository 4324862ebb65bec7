import pytest
from django.test import Client
from django.urls import reverse

from accounts.models import Device
from tests.accounts.helpers import logged, sign_in, signed_in_as


def test_opting_out_and_in_again_is_logged_once_each(ada, client_for):
    for history in (False, False, True):
        assert client_for(ada).put(reverse("api-consent"), {"history": history}, "json").json() == {"history": history}

    assert logged(ada) == ["opted_in", "opted_out"]


@pytest.mark.parametrize("encoding", ["json", "multipart"])
@pytest.mark.parametrize("body", [{}, {"history": "perhaps"}])
def test_an_unclear_answer_changes_no_consent(ada, client_for, body, encoding):
    assert client_for(ada).put(reverse("api-consent"), body, encoding).status_code == 400
    assert logged(ada) == []


def test_opting_out_offers_deletion_of_what_is_stored(ada, client_for):
    Device.objects.create(owner=ada, name="Phone", point_count=3)

    page = client_for(ada).post(reverse("consent"), {"history": "off"}, follow=True)

    ada.refresh_from_db()
    assert not ada.has_opted_in
    assert "Export or delete it" in page.text


def test_settings_change_one_at_a_time_and_grant_no_rights(ada, client_for):
    client = client_for(ada)

    client.patch(reverse("api-settings"), {"distance_unit": "mi"}, "json")
    now = client.patch(reverse("api-settings"), {"clock": 12, "is_admin": True, "is_staff": True}, "json").json()

    assert (now["distance_unit"], now["clock"], now["is_admin"]) == ("mi", 12, False)
    assert client.patch(reverse("api-settings"), {"week_start": 3}, "json").status_code == 400


def test_a_token_is_shown_once_and_works_until_its_owner_revokes_it(ada, stranger, client_for):
    made = client_for(ada).post(reverse("api-tokens"), {"name": "Script"}).json()
    program = Client(headers={"Authorization": f"Bearer {made['token']}"})
    url = reverse("api-token", args=[made["id"]])

    assert client_for(stranger).delete(url).status_code == 404
    (listed,) = program.get(reverse("api-tokens")).json()
    assert listed["last_used_at"]
    assert "token" not in listed

    client_for(ada).delete(url)
    assert program.get(reverse("api-tokens")).status_code == 401
    assert logged(ada) == ["token_revoked", "token_created"]


def test_only_its_owner_can_end_a_login(adas_browser, admin, client_for, client):
    sign_in(client, "ada")
    (other,) = [login for login in adas_browser.get(reverse("api-logins")).json() if not login["is_current"]]
    url = reverse("api-login", args=[other["id"]])

    assert client_for(admin).delete(url).status_code == 404
    assert adas_browser.delete(url).status_code == 204
    assert (signed_in_as(adas_browser), signed_in_as(client)) == ("ada", None)


def test_the_security_log_is_ones_own(adas_browser, admin, client_for):
    assert [event["kind"] for event in adas_browser.get(reverse("api-security-log")).json()] == ["signed_in"]
    assert client_for(admin).get(reverse("api-security-log")).json() == []


def test_the_api_describes_itself(client):
    description = client.get(reverse("api-schema")).json()

    assert "put" in description["paths"]["/api/v1/consent/"]
    assert "bearer" in [scheme.get("scheme") for scheme in description["components"]["securitySchemes"].values()]
