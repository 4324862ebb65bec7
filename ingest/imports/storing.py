"""Reading an upload into the table.

A batch is committed together with the import's counts and its number. Readers are deterministic, so a worker that
takes over reads past the batches already done, and the counts come out as if nothing had happened.
"""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO
from zoneinfo import ZoneInfo

import numpy as np
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import InterfaceError, OperationalError, transaction
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from base.text import storable
from base.times import from_ms
from ingest import traffic
from ingest.admission import is_storable
from ingest.batch import Batch
from ingest.formats.errors import UnreadableFile
from ingest.formats.files import read_file
from ingest.imports.actions import State, finish, update
from ingest.locking import lock_history
from ingest.models import Import
from ingest.writer import write_batch

logger = logging.getLogger(__name__)

MAX_FRUITLESS_STARTS = 5  # A file that kills its worker must not do so for ever.
PAUSED = "recording was paused"
ZIP_MAGIC = b"PK\x03\x04"
ZIP_FIRST_NAME_OFFSET = 30
ARCHIVE_FIRST_NAME = b"sojourn.json"


class Overtaken(Exception):
    """The import was cancelled, deleted or advanced by someone else."""


def store(row: Import) -> Iterator[None]:
    """Take an import to done, or mark it to be taken back. Yields between batches, so that others get a turn."""
    try:
        yield from _store_or_fail(row)
    except Overtaken:
        return


def _store_or_fail(row: Import) -> Iterator[None]:
    try:
        if _begin(row):
            yield from _store_batches(row)
    except UnreadableFile as error:
        _fail(row, error.cause, str(error))
    except FileNotFoundError:
        _fail(row, "upload_missing", _("The uploaded file is no longer on the server. Upload it again."))
    except (Overtaken, OperationalError, InterfaceError, OSError):
        raise  # Outages pass, and the next sweep resumes.
    except Exception:
        logger.exception("Import %d failed", row.pk)
        _fail(row, "internal", _("Sojourn met a fault of its own while reading this file. Nothing was kept."))


def _begin(row: Import) -> bool:
    if row.fruitless_starts >= MAX_FRUITLESS_STARTS:
        message = _("The import was interrupted again and again. The server may be out of disk space or memory.")
        _fail(row, "interrupted", message)
        return False
    with _in_charge_of(row):
        update(row, state=State.RUNNING, fruitless_starts=row.fruitless_starts + 1)
    return True


def _store_batches(row: Import) -> Iterator[None]:
    with default_storage.open(row.upload.name or "") as stream:
        for number, batch in enumerate(_batches(row, stream)):  # type: ignore[arg-type]
            if number >= row.batches_done:
                _store_batch(row, batch, stream.tell())
            yield
    with _in_charge_of(row):
        finish(row, State.DONE)


def _batches(row: Import, stream: BinaryIO) -> Iterator[Batch]:
    head = stream.read(ZIP_FIRST_NAME_OFFSET + len(ARCHIVE_FIRST_NAME))
    stream.seek(0)
    if head.startswith(ZIP_MAGIC) and head[ZIP_FIRST_NAME_OFFSET:] == ARCHIVE_FIRST_NAME:
        return import_string(settings.ACCOUNT_ARCHIVE_READER)(stream, row.owner_id)
    return read_file(stream, row.file_name, ZoneInfo(row.time_zone) if row.time_zone else None)


def _store_batch(row: Import, batch: Batch, read_bytes: int) -> None:
    with _in_charge_of(row) as has_consent:
        if not has_consent:
            update(row, ends_as=State.CANCELLED, message=_("Location history was turned off during the import."))
            return
        written = write_batch(row.owner_id, batch, row.pk)
        skipped = Counter(row.skipped_by_reason) + batch.skipped + Counter({PAUSED: written.dropped})
        update(
            row,
            batches_done=row.batches_done + 1,
            fruitless_starts=0,
            read_bytes=max(row.read_bytes, read_bytes),
            added=row.added + written.added,
            duplicates=row.duplicates + written.duplicates,
            skipped=skipped.total(),
            skipped_by_reason=dict(skipped),
            message=storable(" ".join([row.message, *batch.notes]).strip()),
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


def _fail(row: Import, cause: str, message: str) -> None:
    with _in_charge_of(row):
        update(row, ends_as=State.FAILED, cause=cause, message=storable(message))


@contextmanager
def _in_charge_of(row: Import) -> Iterator[bool]:
    """A transaction in which the import is still as this worker left it. Gives whether its owner still consents."""
    with transaction.atomic():
        has_consent = lock_history(row.owner_id)
        unchanged = {"state__in": Import.ACTIVE, "ends_as": "", "batches_done": row.batches_done}
        if not Import.objects.filter(pk=row.pk, **unchanged).exists():
            raise Overtaken
        yield has_consent
