"""What a person can do with an import. Each is a change to its row, which a worker then acts on.

Asking for what has been done already, or is under way, changes nothing and is no error.
"""

import shutil
import tempfile
import uuid
import zipfile
from collections.abc import Iterable
from functools import cache
from typing import IO
from zoneinfo import available_timezones

from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from rest_framework.exceptions import APIException

from accounts.access import StoresOnlyAfterOptIn
from base.text import Sentence, storable
from ingest.admission import lock_history
from ingest.models import Import
from jobs.kinds import Kind, Run, Turns

State = Import.State

UPLOADS_FOLDER = "imports"
NOTHING_FOUND = {"added": 0, "duplicates": 0, "skipped": 0, "skipped_by_reason": {}, "first": None, "last": None}


class WrongState(APIException):
    status_code = 409
    default_detail = _("The import has moved on, and that is no longer possible.")


def _work(run: Run) -> Turns:
    from ingest.imports.storing import carry_out  # Loads the readers, which an idle worker does without.

    return carry_out(run)


def _give_up(run: Run) -> None:
    """Take back what was stored. If it is the taking back that fails, the job stays, and shows as failed."""
    lock_history(run.owner_id)
    if row := Import.objects.filter(pk=run.subject, state__in=Import.ACTIVE, ends_as="").first():
        message = Sentence("The import was interrupted again and again. The server may be out of disk space or memory.")
        update(row, ends_as=State.FAILED, cause="interrupted", sentences=[message.stored])
        IMPORTING.restart(row.owner_id, row.pk)


def _is_active(run: Run) -> bool:
    return Import.objects.filter(pk=run.subject, state__in=Import.ACTIVE).exists()


IMPORTING = Kind("import", _("Importing a file"), _work, _give_up, _is_active)


def submit_together(owner_id: int, files: Iterable[tuple[str, IO[bytes]]], name: str, time_zone: str = "") -> Import:
    """The files of a folder, such as an unpacked account archive, as one import."""
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for path, file in files:
                with archive.open(path, "w", force_zip64=True) as member:
                    shutil.copyfileobj(file, member)
        return submit(owner_id, File(packed), name, time_zone)


def submit(owner_id: int, file: File, file_name: str, time_zone: str = "") -> Import:
    """Keep the file and queue it. Its name in the storage is ours, whatever it was called."""
    upload = f"{UPLOADS_FOLDER}/{uuid.uuid4().hex}"
    try:
        upload = default_storage.save(upload, file)
        with transaction.atomic():
            if not lock_history(owner_id):
                raise PermissionDenied(StoresOnlyAfterOptIn.message)
            fields = {"file_name": storable(file_name, 255), "size_bytes": default_storage.size(upload)}
            row = Import.objects.create(owner_id=owner_id, upload=upload, time_zone=time_zone, **fields)
            IMPORTING.request(owner_id, row.pk)
    except BaseException:
        default_storage.delete(upload)
        raise
    return row


@transaction.atomic
def cancel(row: Import) -> None:
    """Stop, and take back what has been added so far."""
    if _reload(row).outcome in (State.CANCELLED, State.FAILED):
        return
    if not row.can_cancel:
        raise WrongState
    if row.batches_done:
        update(row, ends_as=State.CANCELLED)
        IMPORTING.restart(row.owner_id, row.pk)
    else:
        finish(row, State.CANCELLED)


@transaction.atomic
def undo(row: Import) -> None:
    if _reload(row).outcome == State.UNDONE:
        return
    if not row.can_undo:
        raise WrongState
    update(row, state=State.QUEUED, ends_as=State.UNDONE, sentences=[])
    IMPORTING.restart(row.owner_id, row.pk)


@transaction.atomic
def retry(row: Import) -> None:
    if _reload(row).outcome in (*Import.ACTIVE, State.DONE):
        return
    if not row.can_retry:
        raise WrongState
    update(row, state=State.QUEUED, batches_done=0, read_bytes=0, sentences=[], cause="")
    IMPORTING.restart(row.owner_id, row.pk)


@transaction.atomic
def remove(row: Import) -> None:
    """Take an import that added nothing off the list, with its file."""
    lock_history(row.owner_id)
    for current in Import.objects.filter(pk=row.pk):
        if not current.can_remove:
            raise WrongState(_("Cancel or undo this import first."))
        discard_upload(current)
        current.delete()


def finish(row: Import, state: str) -> None:
    """Come to rest. Only a failed import keeps its file, to be tried again, and the dates seen in that file."""
    dates = {"first": row.first, "last": row.last} if state == State.FAILED else {}
    update(row, state=state, ends_as="", **({} if state == State.DONE else NOTHING_FOUND | dates))
    if state != State.FAILED:
        discard_upload(row)


def discard_upload(row: Import) -> None:
    if name := row.upload.name:
        update(row, upload="")
        transaction.on_commit(lambda: default_storage.delete(name), robust=True)


def update(row: Import, **fields: object) -> None:
    fields["updated_at"] = timezone.now()
    Import.objects.filter(pk=row.pk).update(**fields)
    for name, value in fields.items():
        setattr(row, name, value)


def _reload(row: Import) -> Import:
    lock_history(row.owner_id)
    try:
        row.refresh_from_db()
    except Import.DoesNotExist:
        raise WrongState from None
    return row


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones())


def validate_zone(name: str) -> None:
    if name not in zone_names():
        raise ValidationError(_("This is not the name of a time zone, such as Europe/Paris."))
