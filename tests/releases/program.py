"""Someone's own program, which knows a running install only by its API."""

import hashlib
import time
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import urllib3

FIRST_DAY, DAYS = date(2026, 3, 2), 35
MOST_POLLS = 3000  # Ten minutes. Only a failing test waits this long.


def until(condition):
    for _ in range(MOST_POLLS):
        if condition():
            return
        time.sleep(0.2)
    raise TimeoutError


def moment(text):
    return datetime.fromisoformat(text)


def middle_of(item):
    return moment(item["start"]) + (moment(item["end"]) - moment(item["start"])) / 2


def item_at(items, when):
    return next((item for item in items if moment(item["start"]) <= when < moment(item["end"])), None)


@dataclass(frozen=True)
class Program:
    port: int
    token: str

    def send(self, method, path, **options):
        url = f"http://127.0.0.1:{self.port}{path if path.startswith('/') else f'/api/v1/{path}'}"
        reply = urllib3.request(method, url, headers={"Authorization": f"Bearer {self.token}"}, timeout=600, **options)
        assert reply.status < 300, (path, reply.status, reply.data)
        return reply

    def get(self, path):
        return self.send("GET", path).json()

    def post(self, path, **body):
        return self.send("POST", path, json=body).json()

    def put(self, path, **body):
        return self.send("PUT", path, json=body).json()

    def upload(self, name, content, to="imports/"):
        """Returns the import or the study, once it has ended."""
        row = self.send("POST", to, fields={"file": (name, content)}).json()
        return self.ended(f"{to}{row['id']}/")

    def ended(self, path):
        until(lambda: self.get(path)["state"] not in ("queued", "running"))
        return self.get(path)

    def settle(self):
        for row in self.get("imports/")["results"]:
            self.ended(f"imports/{row['id']}/")
        until(lambda: not self.get("summary/")["analysis_pending"])

    def timeline(self):
        days = [self.get(f"days/{FIRST_DAY + timedelta(day)}/") for day in range(DAYS)]
        return [
            list({item["start"]: item for day in days for item in day[kind]}.values()) for kind in ("visits", "trips")
        ]

    def points(self):
        """How many, and a digest of each one's time, position and measurements."""
        lines = self.send("GET", "export/points.csv").data.splitlines()[1:]
        measured = sorted(b",".join(line.split(b",")[:9]) for line in lines)
        return [len(lines), hashlib.sha256(b"\n".join(measured)).hexdigest()]
