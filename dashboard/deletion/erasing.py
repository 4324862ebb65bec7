"""Deleting part or all of a history: one transaction, in the process that was asked, so that no worker is needed."""

from django.db import transaction
from django.utils.translation import gettext_lazy as _
from rest_framework.exceptions import APIException

from analysis.locking import lock
from base.times import to_ms
from dashboard.deletion.results import drop_derived
from dashboard.deletion.selection import Selection
from dashboard.deletion.traces import forget_traces
from ingest.imports.actions import discard_upload, forget_imports
from ingest.locking import lock_history
from ingest.models import Import
from ingest.removal import delete_points, delete_unused_file_devices
from together.forgetting import forget_history


class StillImporting(APIException):
    status_code = 409
    default_detail = _("An import is under way, and could bring these points back. Let it finish or cancel it first.")


@transaction.atomic
def delete_history(selection: Selection) -> int:
    """What a person asks for: the selection, and any upload that is still kept and may hold the same points."""
    _lock(selection.owner_id)
    imports = selection.own(Import)
    if selection.is_everything:
        forget_imports(selection.owner_id)
    elif imports.filter(state__in=Import.ACTIVE, ends_as="").exists():
        raise StillImporting
    for row in imports.exclude(upload=""):
        discard_upload(row)
    return erase(selection)


@transaction.atomic
def erase(selection: Selection) -> int:
    """Remove the points, and all that came of them or tells of them. Returns how many points went."""
    _lock(selection.owner_id)
    forget_traces(selection)  # These two look at the points, and so come first.
    drop_derived(selection)
    forget_history(selection.owner_id, *map(to_ms, selection.span))
    deleted = delete_points(selection.owner_id, selection.start_ms, selection.end_ms, selection.device_id)
    if not selection.own(Import).filter(state__in=Import.ACTIVE).exists():
        delete_unused_file_devices(selection.owner_id)
    return deleted


def _lock(owner_id: int) -> None:
    """The analysis first, so that no phone is kept waiting while a step of it ends."""
    lock(owner_id)
    lock_history(owner_id)
