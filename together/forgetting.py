"""When a history goes, so does whatever was made from it for a friend."""

from functools import lru_cache, partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from accounts.holdings import Holding, Selection
from base.times import EARLIEST_MS, LATEST_MS, from_ms
from ingest.removal import time_of
from together.models import Comparison, Disclosure, Invitation, Link, Share, Study
from together.shares import forget_position


def forget_history(owner_id: int, start_ms: int | None = None, end_ms: int | None = None) -> None:
    """Remove the comparisons that overlap a half-open range, running or done, and a position shared from it."""
    start = from_ms(max(EARLIEST_MS, EARLIEST_MS if start_ms is None else start_ms))
    last = from_ms(min(LATEST_MS, LATEST_MS if end_ms is None else end_ms) - 1)
    involved = Q(link__inviter_id=owner_id) | Q(link__invitee_id=owner_id)
    Comparison.objects.filter(involved, first_day__lte=last.date(), last_day__gte=start.date()).delete()
    forget_position(owner_id, start, last)


def delete_study(study: Study) -> None:
    study.delete()
    transaction.on_commit(partial(default_storage.delete, study.file.name), robust=True)


def _forget(selection: Selection) -> None:
    span = time_of(selection)
    forget_history(span.owner_id, span.start_ms, span.end_ms)
    for study in selection.own(Study) if selection.with_account else ():
        delete_study(study)


def _file_bytes(owner_id: int) -> int:
    return sum(map(_size_bytes, Study.objects.filter(owner_id=owner_id).values_list("file", flat=True)))


@lru_cache(maxsize=10_000)
def _size_bytes(name: str) -> int:
    """Remembered, as a study's file never changes and asking a bucket is slow."""
    return default_storage.size(name) if name and default_storage.exists(name) else 0


TOGETHER = Holding(
    history=[Comparison, Disclosure],
    account=[Invitation, Link, Link.comparers.through, Share, Study],  # A share stays, without its position.
    forget=_forget,
    file_bytes=_file_bytes,
)
