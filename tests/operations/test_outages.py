import errno

import pytest
from django.db import OperationalError
from django.test import Client
from psycopg.errors import DiskFull
from redis import ConnectionError as RedisConnectionError

from accounts.credentials import create_api_token
from accounts.devices import add_phone


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def full_database():
    error = OperationalError()
    error.__cause__ = DiskFull()
    return error


def test_healthz_follows_the_database(db, client, monkeypatch):
    assert client.get("/healthz", headers={"Host": "any.example.org"}).status_code == 200

    with monkeypatch.context() as outage:
        outage.setattr("django.db.connection.cursor", raising(OperationalError()))
        assert client.get("/healthz").status_code == 503


@pytest.mark.parametrize("path", ["/settings/logins/", "/api/v1/logins/"])
@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (OperationalError(), 503, "not answering"),
        (RedisConnectionError(), 503, "not answering"),
        (full_database(), 503, "disk is full"),
        (OSError(errno.ENOSPC, "full"), 503, "disk is full"),
        (KeyError("bug"), 500, "went wrong"),
    ],
)
def test_an_outage_is_told_apart_from_a_fault(ada, monkeypatch, path, error, status, words):
    client = Client(raise_request_exception=False)
    client.force_login(ada)
    monkeypatch.setattr("allauth.usersessions.models.UserSessionManager.purge_and_list", raising(error))

    reply = client.get(path)

    assert (reply.status_code, words in reply.text) == (status, True)
    assert ("json" in reply["Content-Type"]) == path.startswith("/api/")


class BodyOnAFullDisk:
    def read(self, size=-1):
        raise OSError(errno.ENOSPC, "No space left on device")

    readline = read


@pytest.mark.parametrize("path", ["/ingest/overland", "/api/v1/corrections/"])
def test_a_body_that_found_no_room_is_not_blamed_on_its_sender(ada, client, path):
    token = (add_phone if path.startswith("/ingest/") else create_api_token)(ada, "Test")[1]
    client.raise_request_exception = False
    sent = {"HTTP_AUTHORIZATION": f"Bearer {token}", "wsgi.input": BodyOnAFullDisk()}

    reply = client.post(path, "{}", "application/json", **sent)

    assert reply.status_code == 503
    assert "disk is full" in reply.text
