import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from django.urls import reverse

from accounts.security_log import events_of
from tests.accounts.helpers import run, sign_in
from tests.conftest import PASSWORD

PUBLIC = "sojourn.example.org"
PROXIED = {"Host": PUBLIC, "X-Forwarded-Proto": "https", "X-Forwarded-For": "10.9.9.9, 203.0.113.5"}


@pytest.fixture
def behind_a_proxy(db, settings_with):
    settings_with(URL=f"https://{PUBLIC}")


@pytest.mark.parametrize("host", ["192.168.1.20:8000", "[fd00::2]:8000", "nas:8000", "nas.local", "pi.tail1.ts.net"])
def test_a_home_server_answers_to_its_address_and_its_local_names(db, client, host):
    assert client.get(reverse("account_login"), headers={"Host": host}).status_code == 200


def test_a_public_name_must_be_the_configured_one(db, client, settings_with):
    refused = client.get(reverse("account_login"), headers={"Host": PUBLIC})
    settings_with(URL=f"http://{PUBLIC}")

    assert (refused.status_code, "SOJOURN_URL" in refused.text) == (400, True)
    assert client.get(reverse("account_login"), headers={"Host": PUBLIC}).status_code == 200


@pytest.mark.parametrize(
    ("variables", "site_url"),
    [
        ({"HOST": "192.168.1.20", "PORT": "8080"}, "http://192.168.1.20:8080"),
        ({"HOST": "0.0.0.0", "PORT": "8080"}, "http://127.0.0.1:8080"),
        ({"HOST": "::1", "PORT": "8080"}, "http://[::1]:8080"),
        ({"URL": "https://Sojourn.Example.org:443/"}, "https://sojourn.example.org"),
    ],
)
def test_printed_links_use_the_address_given(db, settings_with, variables, site_url):
    settings_with(**variables)
    assert run("setup_link").startswith(f"{site_url}/join/")


@pytest.mark.parametrize(
    "variables",
    [
        {"URL": "sojourn.example.org"},
        {"URL": "https://example.org/sojourn"},
        {"SIGNUP": "yes"},
        {"EMAIL_URL": "mail.example.org"},
        {"EMAIL_URL": "smtp://mail.example.org"},
    ],
)
def test_a_mistaken_variable_stops_the_start_and_is_named(settings_with, variables):
    with pytest.raises(ImproperlyConfigured, match=f"SOJOURN_{next(iter(variables))}"):
        settings_with(**variables)


def test_one_url_describes_the_mail_server(settings, settings_with):
    settings_with(URL=f"https://{PUBLIC}", EMAIL_URL="smtp+tls://me%40example.org:p%2Fw@mail.example.org")

    options = settings.MAILERS["default"]["OPTIONS"]

    assert (options["username"], options["password"], options["use_tls"]) == ("me@example.org", "p/w", True)


def test_one_https_address_passes_the_deployment_checks(behind_a_proxy):
    assert "no issues" in run("check", "--deploy", "--fail-level", "WARNING", "--tag", "security")


@pytest.mark.parametrize("headers", [PROXIED, {"Host": PUBLIC}, {"Host": "127.0.0.1:8000"}])
def test_signing_in_works_however_little_the_proxy_passes_on(behind_a_proxy, ada, settings, headers):
    client = Client(enforce_csrf_checks=True, headers={**headers, "Origin": f"https://{PUBLIC}"})
    token = client.get(reverse("account_login")).context["csrf_token"]

    reply = client.post(reverse("account_login"), {"login": "ada", "password": PASSWORD, "csrfmiddlewaretoken": token})

    assert reply.url == "/"
    assert reply.cookies[settings.SESSION_COOKIE_NAME]["secure"]
    assert "Strict-Transport-Security" in reply


def test_the_client_is_the_address_that_the_proxy_saw(behind_a_proxy, ada, client):
    sign_in(client, "ada", headers=PROXIED)
    assert events_of(ada).get().address == "203.0.113.5"


def test_without_a_proxy_a_forwarded_address_is_not_believed(ada, client):
    sign_in(client, "ada", headers={"X-Forwarded-For": "203.0.113.5"})
    assert events_of(ada).get().address == "127.0.0.1"


def test_plain_http_redirects_pages_but_never_phones_or_probes(behind_a_proxy):
    client = Client(headers={"Host": "192.168.1.20:8000"})

    assert client.get("/settings/").url == f"https://{PUBLIC}/settings/"
    assert client.get("/healthz").status_code == 200
    assert client.post("/ingest/overland").status_code == 401


def test_pages_allow_no_inline_code_and_stay_out_of_caches(ada, client_for):
    reply = client_for(ada).get(reverse("settings"))

    assert "default-src 'self'" in reply["Content-Security-Policy"]
    assert "unsafe" not in reply["Content-Security-Policy"]
    assert reply["Cache-Control"] == "no-store"
