"""Someone using the server over HTTP."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection, HTTPResponse
from itertools import chain
from pathlib import Path
from time import perf_counter
from typing import Any

from django.conf import settings
from django.test import Client
from django.utils import timezone

from accounts.credentials import create_api_token
from accounts.devices import add_phone
from accounts.models import Person
from benchmarks.timing import PATIENCE_S, wait_until
from launcher.address import Address

CHUNK_BYTES = 2**20
BOUNDARY = "a-line-that-no-simulated-file-holds"


class Refused(Exception):
    def __init__(self, request: str, response: HTTPResponse) -> None:
        super().__init__(f"{request} was answered with {response.status}: {response.read()[:80]!r}")
        self.status = response.status


class Connection:
    """One kept-alive connection. The standard library's client is the lightest, and it shares the server's cores."""

    def __init__(self, address: Address, headers: dict[str, str]) -> None:
        self.http, self.headers = HTTPConnection(address.ip, address.port, timeout=PATIENCE_S), headers
        self.address, self.used_s = address, perf_counter()

    def open(self, method: str, path: str, body: bytes | Iterable[bytes] | None = None, **headers: str) -> HTTPResponse:
        if perf_counter() - self.used_s > 5:  # The server may have closed it meanwhile.
            self.http.close()
        self.used_s = perf_counter()
        self.http.request(method, path, body, {"Content-Type": "application/json"} | self.headers | headers)
        response = self.http.getresponse()
        if response.status >= HTTPStatus.BAD_REQUEST:
            raise Refused(f"{method} {path}", response)
        return response

    def send(self, method: str, path: str, body: bytes | None = None) -> bytes:
        return self.open(method, path, body).read()

    def api(self, path: str, method: str = "GET", body: object = None) -> Any:
        reply = self.send(method, f"/api/v1/{path}", None if body is None else json.dumps(body).encode())
        return json.loads(reply or "null")

    def chunks(self, path: str) -> Iterator[bytes]:
        return iter(partial(self.open("GET", path).read, CHUNK_BYTES), b"")


class Account(Connection):
    """A new person who has opted in, with a login, an API token and a phone. An admin, so that every page answers."""

    def __init__(self, address: Address, name: str) -> None:
        self.person = Person.objects.create_user(name, opted_in_at=timezone.now(), is_staff=True)
        browser = Client()
        browser.force_login(self.person)
        self.session = browser.cookies[settings.SESSION_COOKIE_NAME].value
        token = create_api_token(self.person, "Benchmarks")[1]
        cookie = f"{settings.SESSION_COOKIE_NAME}={self.session}"
        super().__init__(address, {"Authorization": f"Bearer {token}", "Cookie": cookie, "Accept-Encoding": "gzip"})
        self.phone = Connection(address, {"Authorization": f"Bearer {add_phone(self.person, 'Phone')[1]}"})

    def another_client(self) -> Connection:
        return Connection(self.address, self.headers)

    def post_from_phone(self, overland_body: bytes) -> None:
        self.phone.send("POST", "/ingest/overland", overland_body)

    def upload(self, file: Path, to: str = "imports/") -> int:
        head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="{file.name}"\r\n\r\n'.encode()
        tail = f"\r\n--{BOUNDARY}--\r\n".encode()
        headers = {
            "Content-Type": f"multipart/form-data; boundary={BOUNDARY}",
            "Content-Length": str(len(head) + file.stat().st_size + len(tail)),
        }
        with file.open("rb") as stream:
            body = chain([head], iter(partial(stream.read, CHUNK_BYTES), b""), [tail])
            return json.load(self.open("POST", f"/api/v1/{to}", body, **headers))["id"]

    def has_imported(self, import_id: int) -> bool:
        row = self.api(f"imports/{import_id}/")
        if row["state"] == "failed":
            raise AssertionError(row["message"])
        return row["state"] == "done"

    def wait_for_analysis(self) -> None:
        wait_until(lambda: not self.api("summary/")["analysis_pending"], every_s=0.2)
