"""Whatever changes someone's points first locks their account's row.

With one lock, taken first, there is no order to get wrong and so no deadlock. Opting out updates
the same row, so once that has committed nothing more is stored.
"""

from ingest.database import fetch_row


def lock_history(owner_id: int) -> bool:
    """Hold the lock until the transaction ends, and tell whether anything may be stored for this account."""
    sql = "SELECT opted_in_at IS NOT NULL FROM accounts_person WHERE id = %(owner)s FOR NO KEY UPDATE"
    return fetch_row(sql, {"owner": owner_id}, prepare=True) == (True,)
