"""Taking back an import that was undone, cancelled or found unreadable."""

from collections.abc import Iterator

from django.db import transaction

from base.times import to_ms
from ingest.database import bound
from ingest.imports.actions import State, finish, update
from ingest.locking import lock_history
from ingest.models import Import, Point
from ingest.removal import delete_unused_file_devices, withdraw_points, withdraw_reports

POINTS_PER_STEP = 50_000


def withdraw(row: Import) -> Iterator[None]:
    """Work in short transactions, so that the owner's phone is not kept waiting. Starting again is harmless."""
    update(row, state=State.RUNNING)
    if row.first and row.last:
        for start_ms, end_ms in _steps(row.owner_id, to_ms(row.first), to_ms(row.last) + 1):
            withdraw_points(row.owner_id, row.pk, start_ms, end_ms)
            yield
    with transaction.atomic():
        lock_history(row.owner_id)
        withdraw_reports(row.owner_id, row.pk)
        delete_unused_file_devices(row.owner_id)
        finish(row, row.ends_as)


def _steps(owner_id: int, start_ms: int, end_ms: int) -> Iterator[tuple[int, int]]:
    while start_ms < end_ms:
        later = Point.objects.filter(owner_id=owner_id, time__gt=bound(start_ms), time__lt=bound(end_ms))
        stop = later.order_by("time").values_list("time", flat=True)[POINTS_PER_STEP:].first()
        stop_ms = to_ms(stop) if stop else end_ms
        yield start_ms, stop_ms
        start_ms = stop_ms
