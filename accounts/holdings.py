"""What the server holds of a person. Each app declares its share as a `Holding`, and `config/wiring.py` lists them.

Previews, every kind of deletion and the account archive go through that list and name no table themselves.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, BinaryIO, NamedTuple, Protocol
from zipfile import ZIP_DEFLATED

from django.db import OperationalError, transaction
from django.db.models import F, Func, Model, QuerySet, Value
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from rest_framework.exceptions import APIException
from zipstream import ZipStream

from accounts.models import Deletion, Restorable
from base.locks import is_lock_timeout, limit_lock_waits
from base.text import Sentence
from base.times import EARLIEST_MS, LATEST_MS, from_ms

LONGEST_LOCK_WAIT_MS = 5000
PAGE_ROWS = 500


class Busy(APIException):
    status_code = 409
    default_detail = _("The server is still working on this account, so this request changed nothing. Try again.")


@dataclass(frozen=True)
class Selection:
    """A half-open span of someone's history, or what one device supplied. With neither, it is all of the history."""

    owner_id: int
    start_ms: int = EARLIEST_MS
    end_ms: int = LATEST_MS
    device_id: int | None = None
    with_account: bool = False  # The person's row goes next, and takes along every row that refers to it.

    @property
    def is_everything(self) -> bool:
        return (self.start_ms, self.end_ms, self.device_id) == (EARLIEST_MS, LATEST_MS, None)

    @property
    def is_span(self) -> bool:
        return self.device_id is None and not self.is_everything

    @property
    def span(self) -> tuple[datetime, datetime]:
        return from_ms(self.start_ms), from_ms(self.end_ms)

    def own(self, model: type[Model]) -> QuerySet[Any]:
        return model._default_manager.filter(owner_id=self.owner_id)

    def parts_outside(self, start_ms: int, end_ms: int) -> list[tuple[int, int]]:
        """What is left of something that lasts from start to end: nothing, one part or two."""
        parts = (start_ms, min(end_ms, self.start_ms)), (max(start_ms, self.end_ms), end_ms)
        return [(first_ms, last_ms) for first_ms, last_ms in parts if first_ms < last_ms]


class Restore(Protocol):
    """An uploaded archive. Whatever is wrong with a member makes the import fail, with a message that names it."""

    owner_id: int
    import_id: int
    notes: list[Sentence]

    def open(self, name: str) -> AbstractContextManager[BinaryIO]: ...

    def document[T](self, name: str, shape: type[T]) -> T:
        """A JSON member."""

    def lines(
        self, name: str, shape: Any, convert: Callable[[Any], Any] | None = None, *, is_optional: bool = False
    ) -> Iterator[Any]:
        """The lines of a JSON Lines member. `convert` may refuse one with a ValueError."""


class Archived(NamedTuple):
    """A holding's part of the account archive."""

    export: Callable[[int], Mapping[str, Iterable[bytes]]]  # Given the owner, each member's content by its name.
    read: Callable[
        [Restore], Callable[[], object]
    ]  # Checks its members. What it returns stores them, after the points.
    withdraw: Callable[[int, int], object]  # Given the owner and an import, takes back what that stored.


def _nothing(*arguments: object) -> dict[Any, Any]:
    return {}


@dataclass(frozen=True, kw_only=True)
class Holding:
    history: Sequence[type[Model]] = ()  # Tables that tell where or when. `forget` must take a selection out of them.
    account: Sequence[type[Model]] = ()  # Tables that outlast the history, and go only with the person's row.
    lock: Callable[[int], object] = _nothing  # Keeps the app's writers off this owner until the transaction ends.
    count: Callable[[Selection], Mapping[str, int]] = _nothing  # How much `forget` would take, by name.
    forget: Callable[[Selection], object] = _nothing  # Also removes files, once the transaction has committed.
    archived: Archived | None = None
    file_bytes: Callable[[int], int] = lambda owner_id: 0  # The size of this owner's files, for the quota.


HOLDINGS: list[Holding] = []


@contextmanager
def limited_waits() -> Iterator[None]:
    """A transaction that gives up on a lock rather than hold its thread."""
    try:
        with transaction.atomic():
            limit_lock_waits(LONGEST_LOCK_WAIT_MS, in_transaction_only=True)
            yield
    except OperationalError as error:
        if is_lock_timeout(error):
            raise Busy from None
        raise


@contextmanager
def locked(owner_id: int) -> Iterator[None]:
    """A transaction in which nothing else changes what is held of this person."""
    with limited_waits():
        for holding in HOLDINGS:
            holding.lock(owner_id)
        yield


def count(selection: Selection) -> Counter[str]:
    return sum((Counter(holding.count(selection)) for holding in HOLDINGS), Counter())


def forget(selection: Selection, **receipt: object) -> None:
    """Needs `locked`. It is complete when the transaction commits, and needs no worker."""
    for holding in HOLDINGS:
        holding.forget(selection)
    Deletion.objects.create(time=timezone.now(), **receipt)


def write_archive(owner_id: int) -> Iterator[bytes]:
    """The facts only: results are made again from them."""
    archive = ZipStream(compress_type=ZIP_DEFLATED, compress_level=1)
    for holding in reversed(HOLDINGS):
        for name, chunks in holding.archived.export(owner_id).items() if holding.archived else ():
            archive.add(iter(chunks), name)
    yield from archive


def has_restored(owner_id: int, import_id: int) -> bool:
    tables = [model for holding in HOLDINGS for model in (*holding.history, *holding.account)]
    brought = {"owner_id": owner_id, "restored_by__contains": [import_id]}
    return any(model._default_manager.filter(**brought).exists() for model in tables if issubclass(model, Restorable))


def withdraw_restored(owner_id: int, import_id: int) -> None:
    for holding in HOLDINGS:
        if holding.archived:
            holding.archived.withdraw(owner_id, import_id)


def restore_rows[R: Restorable](
    restore: Restore, model: type[R], rows: Iterable[R], identity: Callable[[R], Hashable]
) -> list[R]:
    """Store and return those that are new. One that another import brought now stays until both are undone."""
    known = {identity(row): row for row in model._default_manager.filter(owner_id=restore.owner_id)}
    new, shared = [], []
    for row in rows:
        if (same := known.get(identity(row))) is None:
            row.owner_id, row.restored_by = restore.owner_id, [restore.import_id]  # type: ignore[attr-defined]
            new.append(row)
        elif same.restored_by and restore.import_id not in same.restored_by:
            same.restored_by.append(restore.import_id)
            shared.append(same)
    model._default_manager.bulk_update(shared, ["restored_by"], PAGE_ROWS)
    return model._default_manager.bulk_create(new, PAGE_ROWS)


def withdraw_rows[R: Restorable](owner_id: int, import_id: int, model: type[R]) -> list[R]:
    """Delete and return the rows that only this import brought."""
    brought = model._default_manager.filter(owner_id=owner_id, restored_by__contains=[import_id])
    gone = list(brought.filter(restored_by__len=1))
    brought.filter(restored_by__len=1).delete()
    brought.update(
        restored_by=Func(
            F("restored_by"),
            Value(import_id),
            function="array_remove",
            output_field=model._meta.get_field("restored_by"),
        )
    )
    return gone


def in_pages(rows: QuerySet[Any], key: str = "pk") -> Iterator[list[Any]]:
    """Each page is a query of its own, since a cursor would stay open for as long as the client takes."""
    later = rows = rows.order_by(key, "pk")
    while page := list(later[:PAGE_ROWS]):
        yield page
        reached = getattr(page[-1], key)
        later = rows.filter(**{f"{key}__gte": reached}).exclude(**{key: reached}, pk__lte=page[-1].pk)
