"""Someone using the server through its API, and their phone."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from http import HTTPStatus
from pathlib import Path
from typing import Any

import urllib3

from benchmarks.drill import Failure, wait_until
from benchmarks.drill.server import Server
from ingest.columns import Points
from simulation.files import overland_body

POINTS_PER_POST = 5
HTTP = urllib3.PoolManager(retries=False, timeout=60, maxsize=4)


class Account:
    def __init__(self, server: Server, name: str) -> None:
        self.server, self.name = server, name
        self.url = f"http://{server.address.ip}:{server.address.port}"
        self.token = json.loads(server.command("adduser", name, "--json"))["api_token"]
        self.api("PUT", "consent/", json={"history": True})
        self.phone_token = self.api("POST", "devices/", json={"name": "Phone"})["token"]

    def request(self, method: str, path: str, token: str = "", **options: Any) -> urllib3.BaseHTTPResponse:
        return HTTP.request(
            method, self.url + path, headers={"Authorization": f"Bearer {token or self.token}"}, **options
        )

    def api(self, method: str, path: str, **options: Any) -> Any:
        response = self.request(method, f"/api/v1/{path}", **options)
        if response.status >= HTTPStatus.BAD_REQUEST:
            raise Failure(f"{method} {path} was answered with {response.status}")
        return response.json()

    def upload(self, file: Path) -> int:
        return self.api("POST", "imports/", fields={"file": (file.name, file.read_bytes())})["id"]

    def wait_for_import(self, number: int, *states: str) -> dict[str, Any]:
        seen: dict[str, Any] = {}

        def has_got_there() -> bool:
            with suppress(Failure, urllib3.exceptions.HTTPError):  # The server may still be recovering.
                seen.update(self.api("GET", f"imports/{number}/"))
            return seen.get("state") in (*states, "done", "failed")

        wait_until(has_got_there, f"import {number} was {' or '.join(states) or 'over'}")
        return seen

    def post(self, points: Points) -> urllib3.BaseHTTPResponse:
        return self.request("POST", "/ingest/overland", self.phone_token, body=overland_body(points))

    def stored_times_ms(self) -> list[int]:
        rows = self.server.query(
            "SELECT (extract(epoch FROM time) * 1000)::bigint FROM ingest_point"
            " WHERE owner_id = (SELECT id FROM accounts_person WHERE username = %s) ORDER BY time",
            self.name,
        )
        return [time_ms for (time_ms,) in rows]

    def delete(self, day: date) -> int:
        asked = {"what": "range", "from": str(day), "to": str(day), "confirm": self.name}
        return self.api("POST", "deletion/", json=asked)["points"]

    def wait_for_analysis(self) -> None:
        wait_until(lambda: not self.api("GET", "summary/")["analysis_pending"], f"{self.name}'s analysis was done")

    def results(self, days: list[date]) -> dict[str, list[object]]:
        """What the person is shown once the analysis has caught up, less the ids."""
        self.wait_for_analysis()
        summary, pages = self.api("GET", "summary/"), [self.api("GET", f"days/{day}/") for day in days]
        dates = f"?from={days[0]}&to={days[-1]}"
        found = {
            "homes and workplaces": summary["homes"] + summary["works"],
            "visits and trips": [item for page in pages for item in page["visits"] + page["trips"]],
            "places": self.api("GET", f"places/{dates}")["places"],
            "commutes": self.api("GET", f"commutes/{dates}")["commutes"],
        }
        fields = ("start", "end", "from", "until", "lat", "lon", "mode", "distance_m", "name", "visits", "direction")
        return {name: [[item.get(field) for field in fields] for item in items] for name, items in found.items()}


class Phone:
    """Keeps each point until the server acknowledges it, and never sends it again afterwards."""

    def __init__(self, account: Account, points: Points) -> None:
        self.account, self.points = account, points
        self.sent_count = 0
        self.refusals: list[tuple[int, str]] = []

    @property
    def acknowledged(self) -> Points:
        return self.points[: self.sent_count]

    def send(self, count: int = POINTS_PER_POST) -> bool:
        batch = self.points[self.sent_count : self.sent_count + count]
        try:
            response = self.account.post(batch)
        except urllib3.exceptions.HTTPError:
            return False
        if response.status != HTTPStatus.OK:
            self.refusals.append((response.status, response.data.decode()))
            return False
        self.sent_count += len(batch)
        return True

    @contextmanager
    def posting(self) -> Iterator[None]:
        stop = threading.Event()

        def keep_posting() -> None:
            while not stop.wait(0.2):
                self.send()

        thread = threading.Thread(target=keep_posting)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            wait_until(self.send, "the phone's last post was acknowledged")
