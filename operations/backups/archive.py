"""A backup is a zip file: a manifest, the stored files less failed uploads, the database's dump, and the secret key."""

import json
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from base import VERSION
from config import secret
from ingest.models import Import
from operations.backups import database
from operations.backups.database import BackupError

MANIFEST, DUMP, FILES = "sojourn.json", "database.dump", "files/"


def write_backup(into: IO[bytes]) -> None:
    with zipfile.ZipFile(into, "w") as archive:
        archive.writestr(MANIFEST, json.dumps({"release": VERSION, "migrations": database.applied_migrations()}))
        # A file is stored before its row is committed, and removed once its row no longer needs it. Copying before
        # and after the dump therefore catches the files of the dump's rows, even if an import ends meanwhile.
        _copy_new_files(archive)
        with archive.open(DUMP, "w", force_zip64=True) as member:
            database.dump(member)
        _copy_new_files(archive)
        archive.writestr(secret.FILE_NAME, settings.SECRET_KEY)  # Last, so that no unfinished backup holds it.


def _copy_new_files(archive: zipfile.ZipFile) -> None:
    copied, failed = set(archive.namelist()), set(_failed_imports().values_list("upload", flat=True))
    for name in _stored_files():
        if FILES + name not in copied and name not in failed:
            with (
                suppress(FileNotFoundError),
                default_storage.open(name) as source,
                archive.open(FILES + name, "w", force_zip64=True) as member,
            ):
                shutil.copyfileobj(source, member)


def _failed_imports() -> QuerySet[Import]:
    """This also runs on an earlier release's tables, before they are upgraded. So name the columns that you read."""
    return Import.objects.filter(state=Import.State.FAILED)


def _stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files)
    for name in folders:
        yield from _stored_files(f"{folder}{name}/")


def restore_backup(path: Path) -> None:
    """The database comes last and in one transaction, so a restore that fails can simply be run again."""
    if database.applied_migrations():
        raise BackupError("This install already has a database. Restore into an empty data folder or a new database.")
    _check(path)
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.filename.startswith(FILES) and not member.is_dir():
                _restore_file(archive, member)
        secret.keep_key(archive.read(secret.FILE_NAME).decode(), settings.DATA_DIR)
        with archive.open(DUMP) as dump:
            database.load(dump)
        uploads = [name.removeprefix(FILES) for name in archive.namelist()]
    _failed_imports().exclude(upload__in=uploads).update(upload="")  # So that none offers to be tried again.


def _check(path: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if archive.testzip() or not {DUMP, secret.FILE_NAME} <= set(archive.namelist()):
                raise zipfile.BadZipFile
        release, unknown = manifest["release"], database.unknown_migrations(manifest["migrations"])
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
        raise BackupError(f"{path} is not a Sojourn backup, or is damaged. Nothing was restored.") from error
    if unknown:
        raise BackupError(f"{path} holds data from Sojourn {release}, which is newer. Restore it with that release.")


def _restore_file(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    name = member.filename.removeprefix(FILES)
    default_storage.delete(name)  # Left by an attempt that failed; the storage would pick another name.
    with archive.open(member) as content:
        default_storage.save(name, File(content))
