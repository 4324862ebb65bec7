"""The calls that other programs rely on, by their literal addresses, with only what `adduser --json` prints."""

import json
from datetime import datetime

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from rest_framework.test import APIClient

from simulation import write_csv
from tests.analysis.stored import simulated


def program_for(name):
    account = json.loads(call_command("adduser", name, "--json"))
    assert set(account) == {"username", "password", "api_token"}
    return APIClient(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {account['api_token']}"})


def upload(program, content):
    return program.post("/api/v1/imports/", {"file": SimpleUploadedFile("points.csv", content)})


def outcome_of(program, content):
    reply = program.get(f"/api/v1/imports/{upload(program, content).json()['id']}/").json()
    return {name: reply[name] for name in ("state", "added", "duplicates", "skipped", "message")}


def test_from_opting_in_to_an_export_that_imports_again(transactional_db, tmp_path):
    program, points = program_for("ada"), simulated(3)[1]
    write_csv(points, file := tmp_path / "points.csv")
    done = {"state": "done", "added": len(points), "duplicates": 0, "skipped": 0, "message": ""}

    assert upload(program, file.read_bytes()).status_code == 403
    assert program.put("/api/v1/consent/", {"history": True}, format="json").json() == {"history": True}
    assert outcome_of(program, file.read_bytes()) == done

    day = program.get("/api/v1/days/2026-03-24/").json()
    assert {"start", "end", "lat", "lon"} <= day["visits"][0].keys()
    assert {"start", "end", "mode", "distance_m"} <= day["trips"][0].keys()
    assert datetime.fromisoformat(day["visits"][0]["start"]).utcoffset().seconds == 3600

    exported = program.get("/api/v1/export/points.csv", headers={"Accept": "text/csv"}).getvalue()
    assert outcome_of(program, exported) == done | {"added": 0, "duplicates": len(points)}

    assert program.put("/api/v1/consent/", {"history": False}, format="json").status_code == 200
    assert upload(program, exported).status_code == 403
    summary = program.get("/api/v1/summary/").json()
    assert (summary["points"], summary["analysis_pending"]) == (len(points), False)


def test_a_phones_token_sends_and_cannot_read_and_the_newest_home_wins(transactional_db, client):
    program, move = program_for("ada"), "2026-03-01T00:00:00+01:00"
    program.put("/api/v1/consent/", {"history": True}, format="json")
    token = program.post("/api/v1/devices/", {"name": "Phone"}, format="json").json()["token"]

    client.get(f"/ingest/osmand/{token}?lat=48.1&lon=1.5&timestamp=1774300000")
    program.put("/api/v1/home/", {"lat": 48.1, "lon": 1.5}, format="json")
    program.put("/api/v1/home/", {"lat": 48.2, "lon": 1.5, "from": move}, format="json")
    program.put("/api/v1/work/", {"lat": 48.3, "lon": 1.5}, format="json")

    summary = program.get("/api/v1/summary/").json()
    assert summary["points"] == 1
    assert [(home["lat"], home["from"], home["until"]) for home in summary["homes"]] == [
        (48.1, None, move),
        (48.2, move, None),
    ]
    assert [work["lat"] for work in summary["works"]] == [48.3]
    assert client.get("/api/v1/summary/", headers={"Authorization": f"Bearer {token}"}).status_code == 401
