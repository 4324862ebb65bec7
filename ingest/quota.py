"""How much of the server one account may fill: with points, and with the files that it keeps."""

from typing import NamedTuple

from django.conf import settings
from django.db.models import Sum
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from rest_framework.exceptions import APIException

from accounts.holdings import HOLDINGS
from accounts.models import Device
from base.text import Sentence, worded
from ingest.models import Import, SpareCopy

NEARLY_FULL = 0.9


class OverQuota(APIException):
    status_code = 413


class TooManyPoints(OverQuota):
    def __init__(self) -> None:
        self.message = Sentence(
            "This account has reached its quota of %(most)s points. Delete some history, or ask an admin for more.",
            most=f"{settings.QUOTA_POINTS:,}",
        )
        super().__init__(worded(self.message.stored, _))


class Usage(NamedTuple):
    used: int
    quota: int

    @property
    def left(self) -> int:
        return max(self.quota - self.used, 0)

    @property
    def is_nearly_full(self) -> bool:
        return self.used >= NEARLY_FULL * self.quota


def count_points(owner_id: int) -> int:
    return int(Device.objects.filter(owner_id=owner_id).aggregate(total=Sum("point_count", default=0))["total"])


def points_usage(owner_id: int) -> Usage:
    return Usage(count_points(owner_id), settings.QUOTA_POINTS)


def files_usage(owner_id: int) -> Usage:
    return Usage(sum(holding.file_bytes(owner_id) for holding in HOLDINGS), settings.QUOTA_FILE_BYTES)


def no_room_message(files: Usage) -> str:
    text = _("Only %s is left of this account's quota for files. Remove a failed import or a study, or ask an admin.")
    return text % filesizeformat(files.left)


def require_room_for_file(owner_id: int, size_bytes: int) -> None:
    files = files_usage(owner_id)
    if size_bytes > files.left:
        raise OverQuota(no_room_message(files))


def require_room_for_import(owner_id: int) -> None:
    """The copies of known points count here, or one file imported over and over could fill the disk."""
    left = points_usage(owner_id).left
    at_most = Import.objects.filter(owner_id=owner_id).aggregate(copies=Sum("duplicates", default=0))["copies"]
    if at_most >= left and SpareCopy.objects.filter(owner_id=owner_id).count() >= left:  # Counting is the slow way.
        raise TooManyPoints
