"""What the commands refuse. The whole round trip needs two installs, and is in tests/launcher."""

import json
import os
import signal
import subprocess
import sys
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from ingest.imports.actions import submit
from ingest.models import Import
from operations.backups import database
from operations.backups.shelf import last_backup

pytestmark = pytest.mark.django_db


@pytest.fixture
def backup(tmp_path):
    default_storage.save("regions/town/map", ContentFile(b"streets"))
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


@pytest.fixture
def as_if_empty(backup):
    MigrationRecorder(connection).flush()


def test_a_backup_is_private_and_holds_the_key_and_the_stored_files(backup, settings):
    with zipfile.ZipFile(backup) as archive:
        assert archive.read("secret-key").decode() == settings.SECRET_KEY
        assert archive.read("files/regions/town/map") == b"streets"
    assert backup.stat().st_mode & 0o777 == 0o600


KILLED_WHILE_DUMPING = """
import os, signal, sys, django
django.setup()
from django.core.management import call_command
from operations.backups import archive, database
database.applied_migrations = list
archive._copy_new_files = lambda _: None
database.dump = lambda into: (into.write(bytes(10**6)), os.kill(os.getpid(), signal.SIGKILL))
if sys.argv[2] == "named":
    del os.O_TMPFILE
call_command("backup", sys.argv[1])
"""


@pytest.mark.parametrize(("draft", "left"), [("nameless", []), ("named", [".unfinished"])])
def test_a_killed_backup_leaves_the_earlier_one_and_no_key_or_hidden_file(tmp_path, settings, draft, left):
    (folder := tmp_path / "drive").mkdir()
    (earlier := folder / "backup.zip").write_text("earlier")
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"}

    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_DUMPING, earlier, draft], env=environment)

    others = set(folder.iterdir()) - {earlier}
    assert (killed.returncode, earlier.read_text()) == (-signal.SIGKILL, "earlier")
    assert [path.suffix for path in others] == left
    assert not any(path.name[0] == "." or settings.SECRET_KEY.encode() in path.read_bytes() for path in others)


def test_a_failed_upload_is_left_out_and_not_offered_again_after_a_restore(ada, tmp_path, monkeypatch):
    waiting, failed = (submit(ada.pk, ContentFile(b"x"), name) for name in ("walk.gpx", "video.mp4"))
    Import.objects.filter(pk=failed.pk).update(state=Import.State.FAILED)

    call_command("backup", tmp_path / "backup.zip")
    MigrationRecorder(connection).flush()
    monkeypatch.setattr(database, "load", lambda dump: None)  # The same rows are here already.
    call_command("restore", tmp_path / "backup.zip")

    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert [name for name in archive.namelist() if "imports" in name] == [f"files/{waiting.upload.name}"]
    assert not Import.objects.get(pk=failed.pk).can_retry
    assert Import.objects.get(pk=waiting.pk).upload


@pytest.mark.parametrize(("name", "message"), [("missing/backup.zip", "No such file"), (".", "is not a file")])
def test_a_backup_to_nowhere_says_so(tmp_path, name, message):
    with pytest.raises(CommandError, match=message):
        call_command("backup", tmp_path / name)


def test_a_restore_never_overwrites_a_database(backup):
    with pytest.raises(CommandError, match="already has a database"):
        call_command("restore", backup)


@pytest.mark.parametrize(
    "damage",
    [lambda whole: whole[:-500], lambda whole: whole[:9000] + b"rot" + whole[9003:], lambda whole: b"lat,lon\n"],
    ids=["cut short", "changed", "another file"],
)
def test_a_damaged_backup_is_refused_before_anything_is_restored(backup, as_if_empty, settings, damage):
    backup.write_bytes(damage(backup.read_bytes()))

    with pytest.raises(CommandError, match="not a Sojourn backup, or is damaged"):
        call_command("restore", backup)

    assert not settings.DATA_DIR.exists()


def test_a_backup_from_a_newer_release_names_that_release(tmp_path, as_if_empty):
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as archive:
        archive.writestr("sojourn.json", json.dumps({"release": "99.0", "migrations": ["ingest.9999_future"]}))
        archive.writestr("secret-key", "")
        archive.writestr("database.dump", "")

    with pytest.raises(CommandError, match=r"Sojourn 99\.0, which is newer"):
        call_command("restore", tmp_path / "newer.zip")


def test_an_upgrade_with_nothing_to_apply_takes_no_backup():
    call_command("upgrade")

    assert last_backup() is None


def test_an_upgrade_refuses_a_database_from_a_newer_release():
    MigrationRecorder(connection).record_applied("ingest", "9999_future")

    with pytest.raises(CommandError, match=r"newer release of Sojourn \(it has ingest\.9999_future\)"):
        call_command("upgrade")


def test_a_backup_has_the_answer_about_maps_and_none_of_the_squares(tmp_path):
    with (tmp_path / "dump").open("wb") as dump:
        database.dump(dump)

    listing = subprocess.check_output(["pg_restore", "--list", tmp_path / "dump"], text=True)

    with_data = {line.split()[-2] for line in listing.splitlines() if "TABLE DATA" in line}
    assert {table for table in with_data if table.startswith("roads_")} == {"roads_region", "roads_mapchoice"}
