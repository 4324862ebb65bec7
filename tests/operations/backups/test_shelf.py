import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Deletion
from operations.backups import shelf
from operations.backups.shelf import last_backup
from operations.tasks import back_up

pytestmark = pytest.mark.django_db


@pytest.fixture
def backup_aged(shelf_folder):
    def put(occasion="scheduled", **age):
        shelf_folder.mkdir(exist_ok=True)
        file = shelf_folder / f"sojourn-{timezone.now() - timedelta(**age):%Y%m%dT%H%M%SZ}-{occasion}.zip"
        file.touch()
        return file

    return put


def test_the_first_turn_takes_a_backup_and_the_second_does_not(shelf_folder):
    assert last_backup() is None

    back_up()
    first = last_backup()
    back_up()

    assert shelf.backups() == [first]
    assert first.size_bytes == (shelf_folder / first.name).stat().st_size > 10_000


@pytest.mark.parametrize(("every_hours", "age_hours", "due"), [(24, 23, False), (24, 25, True), (0, 100, False)])
def test_a_backup_is_due_once_the_interval_has_passed(settings, backup_aged, every_hours, age_hours, due):
    settings.BACKUP_EVERY_HOURS = every_hours
    backup_aged(hours=age_hours)

    assert shelf.is_due() == due


def test_rotation_removes_our_old_backups_and_nothing_else(backup_aged, shelf_folder):
    recent = backup_aged(days=6)
    backup_aged(days=8)
    backup_aged("before-upgrade", days=9)
    (shelf_folder / "mine.zip").touch()

    shelf.rotate()

    assert {file.name for file in shelf_folder.iterdir()} == {recent.name, "mine.zip"}


@pytest.mark.parametrize(("deleted_days_ago", "stays"), [([], True), ([21], True), ([6], True), ([8, 1], False)])
def test_the_last_backup_stays_until_a_deletion_since_then_needs_it_gone(backup_aged, deleted_days_ago, stays):
    older, last = backup_aged(days=22), backup_aged(days=20)
    for days in deleted_days_ago:
        Deletion.objects.create(time=timezone.now() - timedelta(days=days))

    shelf.rotate()

    assert (older.exists(), last.exists()) == (False, stays)


def test_a_backup_that_fails_half_way_never_shows_as_the_last(backup_aged, monkeypatch):
    def fill_the_disk(into):
        into.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shelf, "write_backup", fill_the_disk)
    good = backup_aged(days=2)

    with pytest.raises(OSError, match="No space"):
        back_up()

    assert [backup.name for backup in shelf.backups()] == [good.name]
