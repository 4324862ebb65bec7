"""Giving back disk space."""

from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils import timezone

from ingest.imports.actions import UPLOADS_FOLDER, discard_upload
from ingest.models import Import, Traffic

FAILED_UPLOAD_LIFETIME = timedelta(days=7)
UNCLAIMED_UPLOAD_LIFETIME = timedelta(hours=6)  # Far longer than it takes to store a file and write its row.
TRAFFIC_LIFETIME = timedelta(days=90)

PACKED_INDEX_BYTES_PER_POINT = 41
MIN_INDEX_SLACK_BYTES = 4 * 2**20
MIN_INDEX_SLACK_SHARE = 0.2
INDEX_SIZE = "SELECT pg_relation_size('ingest_point_pkey'), (SELECT coalesce(sum(point_count), 0) FROM accounts_device)"
HALF_BUILT_INDEXES = """
    SELECT indexrelid::regclass::text FROM pg_index WHERE indrelid = 'ingest_point'::regclass AND NOT indisvalid
"""


def remove_stale_uploads() -> None:
    """Those of imports that failed a week ago, and those that a killed process left without an import."""
    now = timezone.now()
    with transaction.atomic():
        failed = Import.objects.filter(state=Import.State.FAILED, updated_at__lt=now - FAILED_UPLOAD_LIFETIME)
        for row in failed.exclude(upload="").select_for_update(skip_locked=True):
            discard_upload(row)
    for name in _stored_uploads().difference(Import.objects.exclude(upload="").values_list("upload", flat=True)):
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(name) < now - UNCLAIMED_UPLOAD_LIFETIME:
                default_storage.delete(name)


def _stored_uploads() -> set[str]:
    try:
        return {f"{UPLOADS_FOLDER}/{name}" for name in default_storage.listdir(UPLOADS_FOLDER)[1]}
    except FileNotFoundError:
        return set()


def remove_old_traffic() -> None:
    Traffic.objects.filter(hour__lt=timezone.now() - TRAFFIC_LIFETIME).delete()


def database_and_points_bytes() -> tuple[int, int]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database()), pg_total_relation_size('ingest_point')")
        return cursor.fetchone()


def compact_point_index() -> None:
    """PostgreSQL packs an index only at its very end. Everyone else's points leave its pages half empty."""
    with connection.cursor() as cursor:
        cursor.execute(INDEX_SIZE)
        size_bytes, points = cursor.fetchone()
        packed_bytes = int(points) * PACKED_INDEX_BYTES_PER_POINT
        if size_bytes - packed_bytes > max(MIN_INDEX_SLACK_BYTES, packed_bytes * MIN_INDEX_SLACK_SHARE):
            cursor.execute(HALF_BUILT_INDEXES)
            for (name,) in cursor.fetchall():
                cursor.execute(f"DROP INDEX CONCURRENTLY {name}")
            cursor.execute("REINDEX INDEX CONCURRENTLY ingest_point_pkey")
