"""What the server holds of a person. Each app declares its share as a `Holding`, and `config/wiring.py` lists them.

Previews, every kind of deletion and the account archive go through that list and name no table themselves.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.models import Model, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from psycopg.errors import LockNotAvailable
from rest_framework.exceptions import APIException

from accounts.models import Deletion
from base.times import EARLIEST_MS, LATEST_MS, from_ms

LONGEST_LOCK_WAIT_MS = 5000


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


def _nothing(*arguments: object) -> dict[Any, Any]:
    return {}


@dataclass(frozen=True, kw_only=True)
class Holding:
    history: Sequence[type[Model]] = ()  # Tables that tell where or when. `forget` must take a selection out of them.
    account: Sequence[type[Model]] = ()  # Tables that outlast the history, and go only with the person's row.
    lock: Callable[[int], object] = _nothing  # Keeps the app's writers off this owner until the transaction ends.
    count: Callable[[Selection], Mapping[str, int]] = _nothing  # How much `forget` would take, by name.
    forget: Callable[[Selection], object] = _nothing  # Also removes files, once the transaction has committed.


HOLDINGS: list[Holding] = []


@contextmanager
def limited_waits() -> Iterator[None]:
    """A transaction that gives up on a lock rather than hold its thread."""
    try:
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("SELECT set_config('lock_timeout', %s, true)", [str(LONGEST_LOCK_WAIT_MS)])
            yield
    except OperationalError as error:
        if isinstance(error.__cause__, LockNotAvailable):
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
