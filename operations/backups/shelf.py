"""The backups that Sojourn takes by itself. They live in a storage of their own, so any machine can see them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.core.files.storage import storages
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.utils import timezone

from accounts.models import Deletion
from operations.backups.archive import write_backup

NAME = re.compile(r"sojourn-(\d{8}T\d{6}Z)-[a-z-]+\.zip")


@dataclass(frozen=True, order=True)
class Backup:
    made_at: datetime
    name: str

    @property
    def size_bytes(self) -> int:
        return storages["backups"].size(self.name)


def backups() -> list[Backup]:
    """Oldest first. Files under other names are someone else's, and are left alone."""
    try:
        _, names = storages["backups"].listdir("")
    except FileNotFoundError:
        return []
    ours = (match for name in names if (match := NAME.fullmatch(name)))
    return sorted(Backup(datetime.fromisoformat(match[1]), match[0]) for match in ours)


def last_backup() -> Backup | None:
    return max(backups(), default=None)


def take_backup(occasion: str) -> Backup:
    now = timezone.now().astimezone(UTC).replace(microsecond=0)
    name = f"sojourn-{now:%Y%m%dT%H%M%SZ}-{occasion}.zip"
    # A file storage moves this kind of file into place rather than copying it.
    with TemporaryUploadedFile(name, "application/zip", 0, None) as draft:
        write_backup(draft)
        draft.flush()
        try:
            storages["backups"].save(name, draft)
        except OSError:
            storages["backups"].delete(name)  # Half a backup must not pass for the last one.
            raise
    return Backup(now, name)


def is_due() -> bool:
    last, interval = last_backup(), timedelta(hours=settings.BACKUP_EVERY_HOURS)
    return bool(interval) and (last is None or timezone.now() - last.made_at >= interval)


def rotate() -> None:
    """People are told that no backup holds what they delete for longer than backups are kept.

    The last backup outlives its time while later ones fail, for as long as that promise allows.
    """
    cutoff = timezone.now() - timedelta(days=settings.BACKUP_KEEP_DAYS)
    shelved, overdue = backups(), Deletion.objects.filter(time__lt=cutoff)
    for backup in shelved:
        if backup.made_at < cutoff and (backup != shelved[-1] or overdue.filter(time__gte=backup.made_at).exists()):
            storages["backups"].delete(backup.name)
    overdue.delete()
