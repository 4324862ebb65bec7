"""What may be stored: only with consent and within the quota, from a phone only with its token, nothing in a pause.

Whatever changes someone's points first locks their account's row. With one lock, taken first, there is no order to get
wrong and so no deadlock. Opting out updates the same row, so once that has committed nothing more is stored.
"""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
from django.conf import settings
from numpy.typing import ArrayLike, NDArray

from base.times import LATEST_MS, to_ms
from ingest.database import fetch_row
from ingest.quota import TooManyPoints

LOCK_HISTORY = """
    SELECT opted_in_at IS NOT NULL AS has_consent, is_active FROM accounts_person WHERE id = %(owner)s FOR NO KEY UPDATE
"""

# A year's margin leaves room to add a zone's offset, or some days of context, to any stored time.
FIRST_STORABLE_MS = to_ms(datetime(2, 1, 1, tzinfo=UTC))
LAST_STORABLE_MS = to_ms(datetime(9999, 1, 1, tzinfo=UTC))
PHONE_LOCK_WAIT_MS = 2000  # Outlasts an import's batch. Then the post is refused, and its app sends it again.

# One round trip, as it is part of every post. The settings come first, and hold for the rest of the transaction.
# A phone's statements are planned once, maybe when a table is empty, and must not then scan others' backlog in it.
ADMISSION = f"""
    WITH person AS MATERIALIZED ({LOCK_HISTORY}), phone AS (
        UPDATE accounts_device
        SET last_report_at = CASE WHEN has_consent THEN now() ELSE last_report_at END, software = %(software)s
        FROM person
        WHERE id = %(device)s AND owner_id = %(owner)s AND is_active
            AND (%(digest)s::text IS NULL OR token_digest = %(digest)s)
        RETURNING id
    )
    SELECT has_consent, EXISTS (SELECT FROM phone),
        ARRAY(SELECT ARRAY[start, "end"] FROM accounts_pause WHERE owner_id = %(owner)s),
        (SELECT coalesce(sum(point_count), 0)::bigint FROM accounts_device WHERE owner_id = %(owner)s)
    FROM person
    WHERE (
        SELECT %(wait_ms)s::text IS NULL
            OR set_config('lock_timeout', %(wait_ms)s::text, true) || set_config('enable_seqscan', 'off', true) <> ''
    )
"""


def lock_history(owner_id: int) -> bool:
    """Hold the lock until the transaction ends, and tell whether anything may be stored for this account."""
    row = fetch_row(LOCK_HISTORY, {"owner": owner_id}, prepare=True)
    return bool(row and row[0])


class Phone(NamedTuple):
    owner_id: int
    device_id: int
    software: str
    token_digest: str | None = None  # If given, the write checks that it is still the device's.


class UnknownPhone(Exception):
    """The device is gone, its token has been replaced or revoked, or its account is disabled."""


def is_storable(time_ms: ArrayLike) -> NDArray[np.bool_]:
    return np.greater_equal(time_ms, FIRST_STORABLE_MS) & np.less(time_ms, LAST_STORABLE_MS)


class Admission(NamedTuple):
    has_consent: bool
    pauses: list[tuple[int, int]]

    def admits(self, start_ms: ArrayLike, end_ms: ArrayLike) -> NDArray[np.bool_]:
        """Whether each interval may be stored."""
        is_admitted = is_storable(start_ms) & is_storable(end_ms) & self.has_consent
        for pause_start_ms, pause_end_ms in self.pauses:
            is_admitted &= np.less(end_ms, pause_start_ms) | np.greater_equal(start_ms, pause_end_ms)
        return is_admitted


def begin_write(owner_id: int, phone: Phone | None = None) -> Admission:
    """Take the lock of `lock_history`. A phone waits for it only briefly, and is noted as having reported."""
    device_id, software, digest = phone[1:] if phone else (None, None, None)
    values = {"owner": owner_id, "device": device_id, "software": software, "digest": digest}
    row = fetch_row(ADMISSION, values | {"wait_ms": phone and PHONE_LOCK_WAIT_MS}, prepare=True)
    has_consent, is_known, pauses, point_count = row or (False, False, [], 0)
    if phone and not is_known:
        raise UnknownPhone
    if has_consent and point_count >= settings.QUOTA_POINTS:
        raise TooManyPoints
    return Admission(has_consent, [(to_ms(start), to_ms(end) if end else LATEST_MS) for start, end in pauses])
