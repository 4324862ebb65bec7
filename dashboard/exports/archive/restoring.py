"""Storing what an archive holds besides points and reports. Doing so again changes nothing."""

import msgspec
from django.db import transaction

from accounts.api.own import PREFERENCES
from accounts.models import Device, Pause, Person
from analysis.locking import lock
from analysis.models import Correction
from analysis.schedule import corrections_changed
from dashboard.exports.archive.records import DeviceRecord, Manifest, PauseRecord, Preferences
from dashboard.exports.archive.writing import correction_record
from ingest.locking import lock_history
from ingest.models import Import


@transaction.atomic
def restore_devices(owner_id: int, devices: list[DeviceRecord]) -> None:
    """The writer finds these by their labels, and so the points arrive under the names that the person gave."""
    if _lock_if_wanted(owner_id):
        rows = (Device(owner_id=owner_id, software=one.software, tag=one.device, name=one.name) for one in devices)
        Device.objects.bulk_create(rows, ignore_conflicts=True)


@transaction.atomic
def restore_choices(owner_id: int, manifest: Manifest, corrections: list[Correction]) -> None:
    lock(owner_id)  # Waiting here for the analysis, and not below, keeps no phone waiting.
    if _lock_if_wanted(owner_id):
        _restore_preferences(owner_id, manifest.preferences)
        _restore_pauses(owner_id, manifest.pauses)
        _restore_corrections(owner_id, corrections)


def _lock_if_wanted(owner_id: int) -> bool:
    """The person may just have cancelled the import, opted out or deleted their history."""
    running = Import.objects.filter(owner_id=owner_id, state=Import.State.RUNNING, ends_as="")
    return lock_history(owner_id) and running.exists()


def _restore_preferences(owner_id: int, preferences: Preferences) -> None:
    """A choice that was made on this server stands. No file turns on online tiles, which reveal positions."""
    for name in set(PREFERENCES).intersection(preferences.__struct_fields__) - {"base_map"}:
        untouched = Person.objects.filter(pk=owner_id, **{name: getattr(Person(), name)})
        untouched.update(**{name: getattr(preferences, name)})


def _restore_pauses(owner_id: int, pauses: list[PauseRecord]) -> None:
    known = set(Pause.objects.filter(owner_id=owner_id).values_list("start", flat=True))
    Pause.objects.bulk_create(
        Pause(owner_id=owner_id, start=pause.start, end=pause.end) for pause in pauses if pause.start not in known
    )


def _restore_corrections(owner_id: int, corrections: list[Correction]) -> None:
    known = set(map(_identity, Correction.objects.filter(owner_id=owner_id)))
    new = [correction for correction in corrections if _identity(correction) not in known]
    if not new:
        return
    for correction in new:
        correction.owner_id = owner_id
    Correction.objects.bulk_create(new, batch_size=1000)
    corrections_changed(owner_id, new)


def _identity(correction: Correction) -> bytes:
    """Without its reaches, which the analysis fills in for a correction from 0.1.0."""
    record = msgspec.structs.replace(correction_record(correction), at_within_m=None, to_within_m=None)
    return msgspec.msgpack.encode(record)
