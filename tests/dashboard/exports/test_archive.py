import io
import json
import tarfile
import zipfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.gis.geos import Point
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from accounts.credentials import create_api_token
from accounts.devices import paused_since, set_paused
from accounts.models import Device, Pause, Person
from analysis.corrections.serializers import SHAPES
from analysis.models import Correction, Place, Visit
from base.pieces import finish
from ingest.archive.reading import archive_in
from ingest.formats.errors import UnreadableFile
from ingest.imports.actions import IMPORTING, cancel, undo
from ingest.models import DeletedSpan, Import
from tests.analysis.stored import results
from tests.dashboard.exports.accounts import correct, device_of_each_point, facts, fetch, fill_account, upload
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


def tarred(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, member in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(member)
            archive.addfile(entry, io.BytesIO(member))
    return content.getvalue()


def within(folder, members):
    return {folder + name: members[name] for name in sorted(members)}


def as_finder_zips(members):
    litter = {"a/": b"", "a/.DS_Store": b"\0\1Bud1", "__MACOSX/": b""} | within("__MACOSX/a/._", members)
    return zipped(litter | within("a/", members))


def assert_version_1_is_restored(person):
    restored = facts(person)
    assert len(stored(person)) == members_of(VERSION_1)["points.csv"].count(b"\n") - 1
    assert [len(restored[name]) for name in ("corrections", "places", "pauses", "devices")] == [5, 1, 1, 3]
    assert Import.objects.get(owner=person).state == "done"


@pytest.mark.parametrize(
    "pack",
    [
        lambda members: zipped(within("", members)),
        lambda members: zipped(within("Downloads/old/archive/", members)),
        lambda members: zipped(within("archive\\", members)),
        lambda members: zipped({"backup/outer.zip": zipped({"inner.ZIP": as_finder_zips(members)})}),
        lambda members: tarred(within("./", members)),
        lambda members: tarred({"archive.zip": VERSION_1}),
        as_finder_zips,
    ],
    ids=["sorted", "in folders", "by PowerShell", "nested", "tgz", "zip in a tgz", "by Finder"],
)
def test_an_archive_restores_whole_however_it_was_packed_again(ada, pack, monkeypatch):
    monkeypatch.setattr("ingest.formats.limits.BLOCK_BYTES", 4096)  # So that no member is read in one go.
    row = run_import(ada, pack(members_of(VERSION_1)))

    assert "not read" not in row.message
    assert_version_1_is_restored(ada)


def test_an_archive_with_empty_members_restores_and_says_what_else_was_packed_with_it(ada, bo, client_for):
    members = members_of(fetch(client_for(ada), "archive.zip"))

    row = run_import(bo, zipped(within("archive/", members) | {"other/points.csv": b"time,lat,lon"}))

    assert row.state == "done"
    assert "such as points.csv, were not read" in row.message


@pytest.mark.parametrize("names_each_file", [False, True])
def test_the_command_restores_an_unpacked_archive(ada, tmp_path, names_each_file):
    zipfile.ZipFile(io.BytesIO(VERSION_1)).extractall(folder := tmp_path / "archive")

    call_command("import", "ada", *map(str, folder.iterdir() if names_each_file else [folder]))

    assert_version_1_is_restored(ada)


def test_the_files_of_an_unpacked_archive_can_be_uploaded_together(transactional_db, ada, client_for):
    files = [SimpleUploadedFile(name, member) for name, member in members_of(VERSION_1).items()]

    assert client_for(ada).post("/api/v1/imports/", {"file": files}, format="multipart").status_code == 201

    assert_version_1_is_restored(ada)


def test_undoing_a_restore_takes_back_all_that_no_other_restore_brought(transactional_db, ada, bo, client_for):
    fill_account(ada)
    correct(ada, "set_work", Place.objects.first())
    client_for(ada).post(
        "/api/v1/deletion/", {"what": "range", "from": "2026-03-24", "to": "2026-03-24", "confirm": "ada"}
    )
    archive = fetch(client_for(ada), "archive.zip")
    Person.objects.filter(pk=bo.pk).update(clock=12)
    correct(bo, "no_work")
    before, first, second = facts(bo), upload(bo, archive), upload(bo, archive)
    restored = facts(bo)

    undo(first)
    assert facts(bo) == restored
    undo(second)

    assert facts(bo) == before
    assert not any(results(bo).values())
    assert not DeletedSpan.objects.filter(owner=bo).exists()


def test_an_archive_carries_what_a_deletion_left_and_an_older_one_undoes_it(transactional_db, ada, bo, client_for):
    fill_account(ada)
    whole, older = results(ada), fetch(client_for(ada), "archive.zip")
    client_for(ada).post(
        "/api/v1/deletion/", {"what": "range", "from": "2026-03-24", "to": "2026-03-24", "confirm": "ada"}
    )

    upload(bo, fetch(client_for(ada), "archive.zip"))
    assert results(bo) == results(ada) != whole

    upload(bo, older)
    assert results(bo) == whole


def test_an_archive_begins_with_its_manifest_and_holds_no_secret(ada, client_for):
    token, secret = create_api_token(ada, "Script")
    Device.objects.create(owner=ada, name="Phone", token_digest="d" * 64)

    members = members_of(fetch(client_for(ada), "archive.zip"))

    assert next(iter(members)) == "sojourn.json"
    assert json.loads(members["sojourn.json"])["version"] == 2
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
        (edited("sojourn.json", b'"version": 1', b'"version": 3, "devices": 0'), "version 3, from a newer Sojourn"),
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
        (zipped({"a.zip": VERSION_1, "b.zip": VERSION_1}), "several account archives"),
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
        ("ingest.archive.reading.MAX_RECORDS", "more than 3 lines"),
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
        archive = finish(archive_in(io.BytesIO(damaged), Import(owner=ada)))
        assume(archive)
        points = sum(len(batch.points) for batch in archive.batches())
        assert points == members_of(VERSION_1)["points.csv"].count(b"\n") - 1


@pytest.mark.parametrize("edit", list(SHAPES))
def test_every_kind_of_correction_restores_even_with_its_text_cleared(ada, bo, client_for, edit):
    start, spot = timezone.now() - timedelta(days=1), Point(9.52, 47.14, srid=4326)
    values = dict.fromkeys(("start", "new_start"), start) | dict.fromkeys(("end", "new_end"), timezone.now())
    values |= {
        "at": spot,
        "to": spot,
        "seen": spot,
        "text": "run" if edit in ("set_mode", "set_way_mode", "rename_place") else "",
    }
    Correction.objects.create(owner=ada, edit=edit, **{name: values[name] for name in SHAPES[edit].needs})

    row = run_import(bo, fetch(client_for(ada), "archive.zip"))

    assert row.state == "done", row.message
    assert facts(bo)["corrections"] == facts(ada)["corrections"]
