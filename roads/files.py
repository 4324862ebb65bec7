"""Builds in Django's storage, and this machine's copies of them, which SQLite and Valhalla need as plain files."""

import fcntl
import os
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import IO
from uuid import UUID

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from roads import layout

STORAGE_FOLDER = "regions"
EXTRACT = "extract"
UNUSED_COPY_KEPT_S = 3600  # An analysis that began before a region was replaced may still be reading it.
STRAY_FILE_KEPT = timedelta(days=1)  # An upload is stored before its row is.


def stored_name(build: UUID, file: str) -> str:
    return f"{STORAGE_FOLDER}/{build}_{file}"


def store(build: UUID, file: str, content: IO[bytes]) -> None:
    default_storage.delete(stored_name(build, file))  # An interrupted attempt may have left part of it.
    default_storage.save(stored_name(build, file), content if isinstance(content, File) else File(content))


def delete_stored(build: UUID, files: Collection[str] = (EXTRACT, *layout.FILES)) -> None:
    for file in files:
        default_storage.delete(stored_name(build, file))


def delete_stray_files(builds: Collection[UUID]) -> None:
    """Delete what a process that was killed at the wrong moment left in storage."""
    prefixes = tuple(str(build) for build in builds)
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(STORAGE_FOLDER)[1]:
            path = f"{STORAGE_FOLDER}/{name}"
            if (
                not name.startswith(prefixes)
                and default_storage.get_modified_time(path) < timezone.now() - STRAY_FILE_KEPT
            ):
                default_storage.delete(path)


def local_folder(build: UUID) -> Path:
    return _copies() / str(build)


def local_copy(build: UUID, file: str) -> Path:
    """The file on this machine, fetched by the first process to want it while the others wait."""
    copy = local_folder(build) / file
    if copy.exists():
        return copy
    copy.parent.mkdir(parents=True, exist_ok=True)
    with copy.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not copy.exists():
            partial = copy.with_suffix(".partial")
            with default_storage.open(stored_name(build, file)) as stored, partial.open("wb") as target:
                shutil.copyfileobj(stored, target)
                target.flush()
                os.fsync(target.fileno())
            partial.replace(copy)
    return copy


def mark_in_use(build: UUID) -> None:
    with suppress(FileNotFoundError):
        os.utime(local_folder(build))


def keep_only_copies_of(builds: Collection[UUID]) -> None:
    """Mark these builds as in use, and drop the copies that no instance sharing the cache has marked of late."""
    for build in builds:
        mark_in_use(build)
    for folder in _copies().glob("*"):
        with suppress(FileNotFoundError):
            if folder.stat().st_mtime < time.time() - UNUSED_COPY_KEPT_S:
                shutil.rmtree(folder, ignore_errors=True)


def _copies() -> Path:
    return settings.CACHE_DIR / "regions"
