"""Whatever changes someone's points first locks their account's row.

With one lock, taken first, there is no order to get wrong and so no deadlock. Opting out updates
the same row, so once that has committed nothing more is stored.
"""

from ingest.database import fetch_row

LOCK_HISTORY = """
    SELECT opted_in_at IS NOT NULL AS has_consent, is_active FROM accounts_person WHERE id = %(owner)s FOR NO KEY UPDATE
"""


def lock_history(owner_id: int) -> bool:
    """Hold the lock until the transaction ends, and tell whether anything may be stored for this account."""
    row = fetch_row(LOCK_HISTORY, {"owner": owner_id}, prepare=True)
    return bool(row and row[0])
