from ingest.models import Import
from tests.ingest.helpers import csv_of, queue_import, stored
from tests.workers import wait_until

POINTS = 20_000
SMALL_BATCHES = """
from ingest.formats import limits

limits.BATCH_POINTS, limits.BLOCK_BYTES = 100, 16384
"""


def test_an_import_resumes_by_itself_after_its_worker_is_killed(ada, worker, workers):
    workers.stop()  # As if Redis had lost it.
    row = queue_import(ada, csv_of([*range(POINTS), *range(100)]))

    with worker(SMALL_BATCHES):
        wait_until(Import.objects.filter(batches_done__gte=2).exists)
    row.refresh_from_db()
    assert row.state == "running"
    assert 0 < row.added < POINTS

    with worker(SMALL_BATCHES):
        wait_until(Import.objects.filter(state="done").exists)

    row.refresh_from_db()
    assert (row.added, row.duplicates, row.skipped) == (POINTS, 100, 0)
    assert len(stored(ada)) == ada.device_set.get().point_count == POINTS
