from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection


@contextmanager
def session_lock(kind: int, key: int = 0, *, wait: bool) -> Iterator[bool]:
    """Keep processes on any machine from doing the same job at once. Yields whether the lock was had.

    It outlasts transactions, and PostgreSQL frees it by itself when its holder dies.
    """
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {'pg_advisory_lock' if wait else 'pg_try_advisory_lock'}(%s, %s)", [kind, key])
        is_held = wait or cursor.fetchone()[0]
    try:
        yield is_held
    finally:
        if is_held:
            with suppress(Error), connection.cursor() as cursor:  # A lost connection has freed it already.
                cursor.execute("SELECT pg_advisory_unlock(%s, %s)", [kind, key])
