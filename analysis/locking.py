"""One worker at a time on one person. The lock is PostgreSQL's and ends with the transaction, so none is ever stale."""

from django.db import connection

ANALYSIS_LOCKS = 0x616E616C  # Sets these apart from other advisory locks on the same ids.
CORRECTION_LOCKS = 0x636F7272  # Held only while a correction is stored or deleted, so a request can wait for it.


def try_lock(owner_id: int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s, %s)", [ANALYSIS_LOCKS, owner_id])
        return cursor.fetchone()[0]


def lock(owner_id: int, locks: int = ANALYSIS_LOCKS) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [locks, owner_id])
