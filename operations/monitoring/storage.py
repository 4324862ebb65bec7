import shutil
from datetime import datetime
from typing import TypedDict

from django.conf import settings
from django.db.models import Sum

from ingest.models import Import
from ingest.upkeep import database_and_points_bytes
from operations.backups.shelf import last_backup


class Storage(TypedDict):
    database_bytes: int
    points_bytes: int
    uploads_bytes: int
    disk_bytes: int | None
    disk_free_bytes: int | None
    last_backup_at: datetime | None
    last_backup_bytes: int | None


def storage() -> Storage:
    """The disk is the one under the data folder, which a stateless web process may not have."""
    database_bytes, points_bytes = database_and_points_bytes()
    disk = shutil.disk_usage(settings.DATA_DIR) if settings.DATA_DIR.is_dir() else None
    backup = last_backup()
    return Storage(
        database_bytes=database_bytes,
        points_bytes=points_bytes,
        uploads_bytes=Import.objects.exclude(upload="").aggregate(total=Sum("size_bytes", default=0))["total"],
        disk_bytes=disk.total if disk else None,
        disk_free_bytes=disk.free if disk else None,
        last_backup_at=backup.made_at if backup else None,
        last_backup_bytes=backup.size_bytes if backup else None,
    )
