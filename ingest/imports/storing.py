"""Reading an upload into the table, and taking it back.

A batch is committed together with the import's counts and its number. Readers are deterministic, so a worker that
takes over reads past the batches already done, and the counts come out as if nothing had happened.
"""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, cast
from zoneinfo import ZoneInfo

import numpy as np
from django.core.files.storage import default_storage
from django.db import InterfaceError, OperationalError, transaction

from accounts.holdings import withdraw_restored
from base.text import Sentence
from base.times import from_ms, to_ms
from ingest import traffic
from ingest.admission import is_storable, lock_history
from ingest.archive.reading import archive_in
from ingest.batch import Batch
from ingest.formats.errors import UnreadableFile
from ingest.formats.files import read_file
from ingest.imports.actions import State, finish, update
from ingest.models import Import
from ingest.quota import TooManyPoints
from ingest.removal import delete_unused_file_devices, slices_of, withdraw_points, withdraw_reports
from ingest.writer import write_batch
from jobs.kinds import Run, Turns

logger = logging.getLogger(__name__)

PAUSED = "recording was paused"


class Overtaken(Exception):
    """The import was cancelled, deleted or advanced by someone else."""


def carry_out(run: Run) -> Turns:
    """Take an import to where it comes to rest, a batch a turn."""
    while row := Import.objects.filter(pk=run.subject, state__in=Import.ACTIVE).first():
        with suppress(Overtaken):
            yield from _withdraw(row) if row.ends_as else _store_or_fail(row, run)


def _store_or_fail(row: Import, run: Run) -> Turns:
    try:
        yield from _store_batches(row, run)
    except UnreadableFile as error:
        _fail(row, error.cause, error.message)
    except TooManyPoints as error:
        _fail(row, "over_quota", error.message)
    except FileNotFoundError:
        _fail(row, "upload_missing", Sentence("The uploaded file is no longer on the server. Upload it again."))
    except (Overtaken, OperationalError, InterfaceError, OSError):
        raise  # Outages pass, and the job is tried again.
    except Exception:
        logger.exception("Import %d failed", row.pk)
        _fail(row, "internal", Sentence("Sojourn met a fault of its own while reading this file. Nothing was kept."))


def _store_batches(row: Import, run: Run) -> Turns:
    with _in_charge_of(row):
        update(row, state=State.RUNNING)
    with default_storage.open(row.upload.name or "") as file:
        stream = cast(BinaryIO, file)
        archive = yield from archive_in(stream, row)
        zone = ZoneInfo(row.time_zone) if row.time_zone else None
        for number, batch in enumerate(archive.batches() if archive else read_file(stream, row.file_name, zone)):
            if number >= row.batches_done:
                _store_batch(row, batch, stream.tell())
                run.note_lasting_progress()
            yield None
        with _in_charge_of(row) as has_consent:
            if archive and not has_consent:
                _cancel_for_lack_of_consent(row)
                return
            if archive:
                archive.store_the_rest()
            finish(row, State.DONE)


def _cancel_for_lack_of_consent(row: Import) -> None:
    update(
        row, ends_as=State.CANCELLED, sentences=[Sentence("Location history was turned off during the import.").stored]
    )


def _store_batch(row: Import, batch: Batch, read_bytes: int) -> None:
    with _in_charge_of(row) as has_consent:
        if not has_consent:
            _cancel_for_lack_of_consent(row)
            return
        written = write_batch(row.owner_id, batch, row.pk)
        skipped = Counter(row.skipped_by_reason) + batch.skipped + Counter({PAUSED: written.dropped})
        update(
            row,
            batches_done=row.batches_done + 1,
            read_bytes=max(row.read_bytes, read_bytes),
            added=row.added + written.added,
            duplicates=row.duplicates + written.duplicates,
            skipped=skipped.total(),
            skipped_by_reason=dict(skipped),
            sentences=[*row.sentences, *(note.stored for note in batch.notes)],
            **_dates_with(row, batch),
        )
    traffic.count("import", traffic.Outcome.RECEIVED, amount=written.added + written.duplicates)


def _dates_with(row: Import, batch: Batch) -> dict[str, object]:
    ends = [end for reports in (batch.visits, batch.trips) for one in reports for end in (one.start_ms, one.end_ms)]
    time_ms = np.append(batch.points.time_ms, np.array(ends, np.int64))
    time_ms = time_ms[is_storable(time_ms)]
    if not len(time_ms):
        return {}
    first, last = from_ms(int(time_ms.min())), from_ms(int(time_ms.max()))
    return {"first": min(first, row.first or first), "last": max(last, row.last or last)}


def _fail(row: Import, cause: str, message: Sentence) -> None:
    with _in_charge_of(row):
        update(row, ends_as=State.FAILED, cause=cause, sentences=[message.stored])


def _withdraw(row: Import) -> Turns:
    """Work in short transactions, so that the owner's phone is not kept waiting. Starting again is harmless."""
    update(row, state=State.RUNNING)
    if row.first and row.last:
        for start_ms, end_ms in slices_of(row.owner_id, to_ms(row.first), to_ms(row.last) + 1):
            withdraw_points(row.owner_id, row.pk, start_ms, end_ms)
            yield None
    with transaction.atomic():
        lock_history(row.owner_id)
        withdraw_restored(row.owner_id, row.pk)
        withdraw_reports(row.owner_id, row.pk)
        delete_unused_file_devices(row.owner_id)
        finish(row, row.ends_as)


@contextmanager
def _in_charge_of(row: Import) -> Iterator[bool]:
    """A transaction in which the import is still as this worker left it. Gives whether its owner still consents."""
    with transaction.atomic():
        has_consent = lock_history(row.owner_id)
        unchanged = {"state__in": Import.ACTIVE, "ends_as": "", "batches_done": row.batches_done}
        if not Import.objects.filter(pk=row.pk, **unchanged).exists():
            raise Overtaken
        yield has_consent
