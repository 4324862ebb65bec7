"""PostgreSQL's advisory locks. It frees them when their holder dies, so none is ever stale."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection
from psycopg.errors import LockNotAvailable


def limit_lock_waits(wait_ms: int, *, in_transaction_only: bool = False) -> None:
    """From now on, a statement on this connection fails rather than wait longer for a lock."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT set_config('lock_timeout', %s, %s)", [str(wait_ms), in_transaction_only])


@contextmanager
def lock_waits_limited(wait_ms: int) -> Iterator[None]:
    limit_lock_waits(wait_ms)
    try:
        yield
    finally:
        with suppress(Error), connection.cursor() as cursor:
            cursor.execute("RESET lock_timeout")


def is_lock_timeout(error: BaseException | None) -> bool:
    return error is not None and isinstance(error.__cause__, LockNotAvailable)


# The kinds of lock. Each kind of job has one too, made from its name.
ANALYSIS_LOCK = 0x616E616C  # One worker at a time on one person.
CORRECTION_LOCK = 0x636F7272  # Held only while a correction is stored or deleted, so a request can wait for it.
BACKUP_LOCK = 0x6261636B  # Held by whoever is taking a scheduled backup, or upgrading.


def lock(kind: int, key: int) -> None:
    """Wait for the lock, and hold it until the transaction ends."""
    _call("pg_advisory_xact_lock", kind, key)


def try_lock(kind: int, key: int) -> bool:
    return _call("pg_try_advisory_xact_lock", kind, key)


@contextmanager
def session_lock(kind: int, key: int = 0, *, wait: bool) -> Iterator[bool]:
    """A lock that outlasts transactions. Yields whether it was had."""
    is_held = _call("pg_advisory_lock" if wait else "pg_try_advisory_lock", kind, key) or wait
    try:
        yield is_held
    finally:
        if is_held:
            with suppress(Error):  # A lost connection has freed it already.
                _call("pg_advisory_unlock", kind, key)


def _call(function: str, kind: int, key: int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s)", [kind, key])
        return bool(cursor.fetchone()[0])
