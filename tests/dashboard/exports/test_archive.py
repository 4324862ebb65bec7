import io
import json
import zipfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.gis.geos import Point
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accounts.credentials import create_api_token
from accounts.devices import paused_since, set_paused
from accounts.models import Device, Pause, Person
from analysis.corrections.serializers import SHAPES
from analysis.models import Correction, Place, Visit
from dashboard.exports.archive import read_archive
from ingest.formats.errors import UnreadableFile
from ingest.imports.actions import IMPORTING, cancel
from tests.analysis.stored import results
from tests.dashboard.exports.accounts import device_of_each_point, facts, fetch, fill_account, upload
from tests.ingest.helpers import assert_same_points, queue_import, stored
from tests.workers import rounds_of

# Four simulated days, as the first release wrote them. It is never made again: every release must restore it.
VERSION_1 = (Path(__file__).parent / "archive-version-1.zip").read_bytes()


def members_of(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def edited(name, old, new):
    members = members_of(VERSION_1)
    assert old in members[name]
    members[name] = members[name].replace(old, new, 1)
    return zipped(members)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def run_import(person, content):
    """Without the analysis."""
    row = queue_import(person, content)
    list(rounds_of(IMPORTING, person))
    row.refresh_from_db()
    return row


def test_an_archive_restores_everything_and_a_second_import_changes_nothing(transactional_db, ada, bo, client_for):
    fill_account(ada)
    archive = fetch(client_for(ada), "archive.zip")

    for added in (len(stored(ada)), 0):
        row = upload(bo, archive)

        assert (row.state, row.added, row.skipped) == ("done", added, 0)
        assert_same_points(stored(bo), stored(ada))
        assert device_of_each_point(bo, "name", "software") == device_of_each_point(ada, "name", "software")
        assert facts(bo) == facts(ada)
        assert results(bo) == results(ada)
    assert members_of(fetch(client_for(bo), "archive.zip"))["reports.jsonl"] == members_of(archive)["reports.jsonl"]


def test_an_archive_of_version_1_restores(transactional_db, ada):
    row = upload(ada, VERSION_1)

    restored = facts(ada)
    assert (row.state, row.added) == ("done", members_of(VERSION_1)["points.csv"].count(b"\n") - 1)
    assert [name for name, *_ in restored["devices"]] == ["Old phone", "Pixel", "Pixel"]
    assert [len(restored[name]) for name in ("corrections", "places", "pauses")] == [5, 1, 1]
    assert list(map(len, restored["reports"])) == [1, 1]
    assert restored["preferences"] == ("mi", 12, 6)
    assert Place.objects.filter(name="=1+1").exists()
    assert Visit.objects.filter(note="Two\nlines").exists()


def test_an_archive_begins_with_its_manifest_and_holds_no_secret(ada, client_for):
    token, secret = create_api_token(ada, "Script")
    Device.objects.create(owner=ada, name="Phone", token_digest="d" * 64)

    members = members_of(fetch(client_for(ada), "archive.zip"))

    assert next(iter(members)) == "sojourn.json"
    assert json.loads(members["sojourn.json"])["version"] == 1
    for hidden in (secret, token.digest, "d" * 64, ada.password):
        assert hidden.encode() not in b"".join(members.values())


def test_a_restore_does_not_turn_on_online_tiles(ada):
    row = run_import(ada, edited("sojourn.json", b'"offline"', b'"openstreetmap"'))

    ada.refresh_from_db()
    assert (row.state, ada.distance_unit, ada.base_map) == ("done", "mi", "offline")


def test_a_restore_neither_deletes_nor_pauses_nor_overrides_a_choice(ada, bo, client_for):
    Person.objects.filter(pk=ada.pk).update(keep_months=3, week_start=6, clock=12)
    Person.objects.filter(pk=bo.pk).update(week_start=5)
    set_paused(ada, True)

    row = run_import(bo, fetch(client_for(ada), "archive.zip"))

    bo.refresh_from_db()
    assert (bo.keep_months, bo.week_start, bo.clock) == (None, 5, 12)
    assert "only the last 3 months was not turned on" in row.message
    assert paused_since(bo) is None
    assert Pause.objects.get(owner=bo).end <= timezone.now()


def test_a_cancelled_restore_leaves_nothing(ada):
    row = queue_import(ada, VERSION_1)
    steps = rounds_of(IMPORTING, ada)
    while not row.message:  # Only the last batch has one.
        next(steps)
        row.refresh_from_db()

    cancel(row)
    list(steps)

    assert not stored(ada)
    assert not Correction.objects.exists()
    assert not Device.objects.exists()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (edited("sojourn.json", b'"version": 1', b'"version": 2, "devices": 0'), "version 2, from a newer Sojourn"),
        (edited("sojourn.json", b'"mi"', b'"furlongs"'), "distance_unit"),
        (edited("sojourn.json", b"Old phone", rb"\u0000"), "devices"),
        (edited("sojourn.json", b"2025-01-01", b"2025-01-03"), "in order"),
        (edited("sojourn.json", b"{", b'{"x":' + b"[" * 100_000), "sojourn.json"),
        (edited("sojourn.json", b"{", b" " * 2**22 + b"{"), "larger than the limit"),
        (edited("corrections.jsonl", b'"run"', b'"teleport"'), "corrections.jsonl, line 5"),
        (edited("corrections.jsonl", b'"at"', b'"to"'), "needs this field"),
        (edited("corrections.jsonl", b'"created_at":"20', b'"created_at":"21'), "future"),
        (edited("corrections.jsonl", b"Second", b"x" * 20_000), "longer than"),
        (edited("reports.jsonl", b'"lat":', b'"lat":1'), "reports.jsonl, line 1"),
        (edited("reports.jsonl", b'"7"', b'"8"'), "list of devices"),
        (edited("points.csv", b"time,", b"PK\3\4"), "header"),
        (zipped({"sojourn.json": members_of(VERSION_1)["sojourn.json"]}), "missing"),
        (VERSION_1[:-500], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_with_its_reason_and_leaves_nothing(ada, content, reason):
    before = facts(ada)

    row = run_import(ada, content)

    assert row.state == "failed"
    assert reason in row.message
    assert not stored(ada)
    assert facts(ada) == before


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ("dashboard.exports.archive.reading.MAX_CORRECTIONS", "more than 3 corrections"),
        ("ingest.formats.limits.MAX_UNPACKED_BYTES", "unpacks to more than"),
        ("ingest.formats.limits.MAX_MEMBERS", "more than 3 files"),
    ],
)
def test_an_archive_past_a_limit_is_refused(ada, monkeypatch, limit, reason):
    monkeypatch.setattr(limit, 3)

    assert reason in run_import(ada, VERSION_1).message


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.integers(-400, 2000), st.integers(1, 255))
def test_damage_gives_the_same_points_or_a_clear_error(ada, offset, flipped):
    damaged = bytearray(VERSION_1)
    damaged[offset] ^= flipped

    with suppress(UnreadableFile):
        points = sum(len(batch.points) for batch in read_archive(io.BytesIO(damaged), ada.pk))
        assert points == members_of(VERSION_1)["points.csv"].count(b"\n") - 1


@pytest.mark.parametrize("edit", list(SHAPES))
def test_every_kind_of_correction_restores_even_with_its_text_cleared(ada, bo, client_for, edit):
    start, spot = timezone.now() - timedelta(days=1), Point(9.52, 47.14, srid=4326)
    values = dict.fromkeys(("start", "new_start"), start) | dict.fromkeys(("end", "new_end"), timezone.now())
    values |= {"at": spot, "to": spot, "text": "run" if edit in ("set_mode", "rename_place") else ""}
    Correction.objects.create(owner=ada, edit=edit, **{name: values[name] for name in SHAPES[edit].needs})

    row = run_import(bo, fetch(client_for(ada), "archive.zip"))

    assert row.state == "done", row.message
    assert facts(bo)["corrections"] == facts(ada)["corrections"]
