"""Against a mock provider on loopback that knows one person."""

import base64
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from allauth.account.models import EmailAddress
from django.test import Client
from django.urls import reverse

from accounts.invitations import invite
from accounts.models import Person
from tests.accounts.helpers import logged, signed_in_as
from tests.conftest import PASSWORD

CLAIMS = {"sub": "17", "preferred_username": "ada", "email": "ada@example.org", "email_verified": True}


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        url = self.server.url
        endpoints = {f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")}
        self.reply(CLAIMS if self.path == "/userinfo" else {"issuer": url, "jwks_uri": f"{url}/keys", **endpoints})

    def do_POST(self):
        """The code is the PKCE challenge, so only the browser that began can redeem it."""
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if (form["code"], form["client_secret"]) != (challenge.decode(), "hush"):
            return self.reply({"error": "invalid_grant"}, 400)
        claims = {**CLAIMS, "iss": self.server.url, "aud": "sojourn", "iat": int(time.time()), "exp": time.time() + 60}
        return self.reply({"access_token": "granted", "id_token": jwt.encode(claims, "k" * 32)})

    def reply(self, body, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def provider(db, settings, settings_with, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings_with(OIDC_URL=server.url, OIDC_CLIENT_ID="sojourn", OIDC_CLIENT_SECRET="hush", OIDC_NAME="Family ID")
        yield server
        server.shutdown()


def visit_provider(client, process="login", code=None):
    to_provider = client.post(reverse("openid_connect_login", args=["sso"], query={"process": process}))
    asked = dict(parse_qsl(urlsplit(to_provider.url).query))
    answer = {"state": asked["state"], "code": code or asked["code_challenge"]}
    return client.get(asked["redirect_uri"], answer, follow=True)


def test_a_connected_provider_signs_its_owner_in(ada, adas_browser, client):
    adas_browser.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    visit_provider(adas_browser, "connect")

    assert "Continue with Family ID" in client.get(reverse("account_login")).text
    visit_provider(client)

    assert signed_in_as(client) == "ada"
    assert "provider_connected" in logged(ada)


def test_the_same_name_and_address_at_the_provider_open_no_account(ada, client):
    EmailAddress.objects.create(user=ada, email=CLAIMS["email"], verified=True)

    assert "By invitation only" in visit_provider(client).text
    assert signed_in_as(client) is None


def test_an_invitation_can_be_taken_up_through_the_provider(admin, client):
    link = invite(admin)[1]
    client.get(link)

    visit_provider(client)
    client.post(reverse("socialaccount_signup"), {"username": "cy"})

    assert signed_in_as(client) == "cy"
    assert Client().get(link).status_code == 410


def test_someone_without_a_password_can_join_and_set_up_two_factor(settings, client):
    settings.SIGNUP = "oidc"

    visit_provider(client)
    client.post(reverse("socialaccount_signup"), {"username": "cy"})

    assert not Person.objects.get(username="cy").has_usable_password()
    assert client.get(reverse("mfa_activate_totp")).status_code == 200


def test_a_wrong_code_signs_no_one_in(settings, client):
    settings.SIGNUP = "oidc"
    assert visit_provider(client, code="stale").status_code == 401


def test_a_provider_that_is_down_gets_an_explanation(provider):
    provider.shutdown()
    provider.server_close()

    reply = Client(raise_request_exception=False).post(reverse("openid_connect_login", args=["sso"]))

    assert (reply.status_code, "not answering" in reply.text) == (503, True)
