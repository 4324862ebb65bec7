"""Corrections in the account archive."""

import json
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from django.contrib.gis.geos import Point
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from accounts.holdings import Archived, Restore, in_pages, restore_rows, withdraw_rows
from analysis.core.corrections import Edit
from analysis.corrections.serializers import CorrectionSerializer
from analysis.models import Correction
from analysis.schedule import corrections_changed
from base.text import Sentence
from base.times import DAY_MS, to_ms
from ingest.archive.records import Latitude, Longitude, Moment, check_order, encode_lines

MEMBER = "corrections.jsonl"


class PositionRecord(msgspec.Struct):
    lat: Latitude
    lon: Longitude


class CorrectionRecord(msgspec.Struct, omit_defaults=True):
    edit: Edit
    created_at: Moment
    start: Moment | None = None
    end: Moment | None = None
    at: PositionRecord | None = None
    to: PositionRecord | None = None
    new_start: Moment | None = None
    new_end: Moment | None = None
    text: str = ""
    seen: PositionRecord | None = None
    under_way: bool = False
    at_within_m: float | None = None
    to_within_m: float | None = None

    def __post_init__(self) -> None:
        check_order(self.created_at)


def _record(row: Correction) -> CorrectionRecord:
    values = [getattr(row, name) for name in CorrectionRecord.__struct_fields__]
    plain: list[Any] = [PositionRecord(one.y, one.x) if isinstance(one, Point) else one for one in values]
    return CorrectionRecord(*plain)


def _identity(row: Correction) -> bytes:
    """Without its reaches, which the analysis fills in for a correction from 0.1.0."""
    return msgspec.msgpack.encode(msgspec.structs.replace(_record(row), at_within_m=None, to_within_m=None))


def _export(owner_id: int) -> dict[str, Iterable[bytes]]:
    pages = in_pages(Correction.objects.filter(owner_id=owner_id).in_force(), "created_at")
    return {MEMBER: (encode_lines(map(_record, page)) for page in pages)}


def _read(restore: Restore) -> Callable[[], None]:
    rules = CorrectionSerializer()

    def checked(record: CorrectionRecord) -> Correction:
        """It passes the same checks as one made through the API."""
        if to_ms(record.created_at) > to_ms(timezone.now()) + DAY_MS:  # It would outrank all made until then.
            raise ValueError(_("This lies in the future."))
        given = msgspec.to_builtins(record) | {"text": record.text}  # An empty one, which clears a note, is left out.
        try:
            return Correction(created_at=record.created_at, **rules.run_validation(given))
        except ValidationError as error:
            raise ValueError(json.dumps(error.detail, ensure_ascii=False)) from None

    rows = list(restore.lines(MEMBER, CorrectionRecord, checked))
    restore.notes.append(
        Sentence("This account archive also brought preferences, pauses and 1 correction.")
        if len(rows) == 1
        else Sentence(
            "This account archive also brought preferences, pauses and %(count)s corrections.", count=len(rows)
        )
    )
    return lambda: corrections_changed(restore.owner_id, restore_rows(restore, Correction, rows, _identity))


def _withdraw(owner_id: int, import_id: int) -> None:
    corrections_changed(owner_id, withdraw_rows(owner_id, import_id, Correction))


CORRECTIONS_ARCHIVED = Archived(_export, _read, _withdraw)
