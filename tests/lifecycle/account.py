"""One person's side of the server: the public API and the phones' endpoints, and nothing else."""

import json
from contextlib import contextmanager

from django.core.files.base import ContentFile
from django.db import transaction
from django.test import TestCase
from rest_framework.test import APIClient

from jobs.tasks import work_in_place
from tests.conftest import make_person


@contextmanager
def then_jobs():
    """Every job is done as this block ends, and whatever else waits for a commit."""
    with TestCase.captureOnCommitCallbacks(execute=True):
        yield
        work_in_place()


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Account:
    def __init__(self, name):
        self.person, self.client = make_person(name), APIClient()
        self.client.force_authenticate(self.person)
        self.phones = {name: self.call("post", "devices/", {"name": name}) for name in ("Phone", "Tablet")}

    def call(self, method, path, data=None, *, format="json", may_be=()):
        reply = getattr(self.client, method)(f"/api/v1/{path}", data, format=format)
        assert reply.status_code < 300 or reply.status_code in may_be, (method, path, data, reply.content)
        return reply.json() if reply.content and reply.status_code < 300 else None

    def get(self, path):
        reply = self.call("get", path)
        return reply["results"] if isinstance(reply, dict) and "results" in reply else reply

    def post_points(self, device, points):
        """As OwnTracks does. The reply holds the friends that the app will show."""
        messages = [
            {"_type": "location", "tst": time, "lat": lat, "lon": lon, "acc": 10} for time, (lat, lon) in points
        ]
        token = self.phones[device]["token"]
        reply = APIClient().post(
            "/ingest/owntracks",
            json.dumps(messages),
            content_type="application/json",
            HTTP_AUTHORIZATION=f"Bearer {token}",
        )
        assert reply.status_code == 200
        return reply.json()

    def upload(self, name, content):
        return self.call("post", "imports/", {"file": ContentFile(content, name)}, format="multipart")["id"]

    def undo_import(self, pk):
        self.call("post", f"imports/{pk}/undo/", may_be=[404])  # A deletion may have left nothing of it to list.

    def device_id(self, name):
        """A phone by its name, or the device that the CSV files or Google's file made."""
        return next((device["id"] for device in self.get("devices/") if device["name"] == name), None)

    def delete(self, **what):
        self.call("post", "deletion/", {"confirm": self.person.username, **what})

    def archive(self):
        return b"".join(self.client.get("/api/v1/export/archive.zip").streaming_content)
