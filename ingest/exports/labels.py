"""What an export calls each device."""

import re
from itertools import count

from django.db.models import F

from accounts.models import Device
from ingest.batch import DeviceLabel
from ingest.formats.limits import MAX_TEXT_LENGTH
from ingest.formats.values import text

NOT_IN_XML = re.compile("[\ufffe\uffff]")


def device_labels(owner_id: int) -> dict[int, DeviceLabel]:
    """Labels that the readers take back unchanged, no two alike.

    A device from a file keeps its tag, so that importing the export finds it again. A phone goes by its name.
    """
    labels: dict[DeviceLabel, int] = {}
    for device in Device.objects.filter(owner_id=owner_id).order_by(F("tag").asc(nulls_last=True), "pk"):
        software, tag = _plain(device.software).lower(), _plain(device.name if device.tag is None else device.tag)
        candidates = (DeviceLabel(software, _numbered(tag, number)) for number in count(1))
        labels[next(label for label in candidates if label not in labels)] = device.pk
    return {device_id: label for label, device_id in labels.items()}


def _plain(words: str) -> str:
    """Without a leading apostrophe, which the CSV reader could take for a guard and remove."""
    return text(NOT_IN_XML.sub("", words)).lstrip("' ")


def _numbered(tag: str, number: int) -> str:
    suffix = f" ({number})"
    return tag if number == 1 else text(tag[: MAX_TEXT_LENGTH - len(suffix)] + suffix)
