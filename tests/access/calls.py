"""Making a request as someone, and leaving the database as it was."""

import json
from collections.abc import Callable
from contextlib import contextmanager
from enum import Enum, auto
from http.cookies import SimpleCookie
from typing import NamedTuple

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from ingest.models import Import

CSRF_TOKEN = "c" * 32


class Rule(Enum):
    PUBLIC = auto()  # Anyone may ask.
    MAP_DATA = auto()  # The same for everyone who is signed in.
    PERSONAL = auto()  # Everyone who is signed in reaches their own.
    SIGN_IN_SETTINGS = auto()  # The same, but some exist only with two-factor sign-in or e-mail set up.
    ADAS = auto()  # It names something of Ada's, which for others is not there.
    LINKED = auto()  # It names something of Ada's and Bo's.
    ADMIN = auto()
    PHONE = auto()
    METRICS = auto()


class Call(NamedTuple):
    rule: Rule
    method: str
    path: str  # TOKEN stands for the caller's.
    body: bytes = b""
    content_type: str = "application/json"
    prepare: Callable[[], object] | None = None

    @property
    def is_api(self):
        return self.path.startswith("/api/v1/")

    def __str__(self):
        return f"{self.method} {self.path[:150]} {self.body[:80] or ''}".strip()


def as_json(**fields):
    return json.dumps(fields).encode(), "application/json"


def as_form(file=None, **fields):
    files = {"file": SimpleUploadedFile("upload.csv", file)} if file else {}
    return encode_multipart(BOUNDARY, fields | files), MULTIPART_CONTENT


def queue_failed_imports():
    """Only for one call, since nothing can be deleted while an import waits."""
    Import.objects.filter(state=Import.State.FAILED).update(state=Import.State.QUEUED)


@contextmanager
def undone():
    """Nothing commits, so no task runs and nothing is downloaded or sent."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Caller:
    def __init__(self, person=None, token=None, csrf_token=CSRF_TOKEN):
        self.client = Client(enforce_csrf_checks=True, raise_request_exception=False)
        if person:
            self.client.force_login(person)
        self.cookies = {name: cookie.value for name, cookie in self.client.cookies.items()}
        self.cookies[settings.CSRF_COOKIE_NAME] = CSRF_TOKEN
        self.token = token
        self.headers = {"X-CSRFToken": csrf_token} | ({"Authorization": f"Bearer {token}"} if token else {})

    def send(self, call):
        if call.prepare:
            call.prepare()
        self.client.cookies = SimpleCookie(self.cookies)
        path = call.path.replace("TOKEN", self.token or "none")
        reply = self.client.generic(call.method, path, call.body, call.content_type, headers=self.headers)
        reply.body = "" if reply.has_header("Content-Encoding") else reply.getvalue().decode(errors="replace")
        return reply

    def tries(self, call):
        with undone():
            return self.send(call)
