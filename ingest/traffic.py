"""Counts for the monitoring page. A post only adds to a number in memory, which is stored moments later."""

import threading
import time
from collections import Counter

from django.conf import settings
from django.db import Error, connection, models, transaction
from django.utils.translation import gettext_lazy as _

from ingest.models import Traffic

Outcome = Traffic.Outcome

ADD = """
    INSERT INTO ingest_traffic (hour, protocol, outcome, cause, count) VALUES (to_timestamp(%s), %s, %s, %s, %s)
    ON CONFLICT (hour, protocol, outcome, cause) DO UPDATE SET count = ingest_traffic.count + excluded.count
"""


class Cause(models.TextChoices):
    BAD_TOKEN = "bad_token", _("Unknown or revoked token")
    TOO_LARGE = "too_large", _("Request too large")
    TOO_FAST = "too_fast", _("Too many requests")
    OVER_QUOTA = "over_quota", _("Account over its quota")
    UNAVAILABLE = "unavailable", _("Database busy or unavailable")
    MALFORMED = "malformed", _("Malformed request")
    UNREADABLE = "unreadable", _("Unreadable message")
    ENCRYPTED = "encrypted", _("Encrypted by the app")
    INVALID_POINT = "invalid_point", _("Invalid position or time")
    NO_POINT = "no_point", _("Status message without a point")
    NOT_RECORDING = "not_recording", _("Paused or opted out")


_lock = threading.Lock()
_gathered: Counter[tuple[int, str, str, str]] = Counter()


def count(protocol: str, outcome: str, cause: str = "", amount: int = 1) -> None:
    if amount:
        _gather({(int(time.time()) // 3600 * 3600, protocol, outcome, cause): amount})
    if not settings.TRAFFIC_FLUSH_S:
        flush()


def flush() -> None:
    """Store what has been gathered. If the database is away, keep it for the next try."""
    with _lock:
        counts = dict(_gathered)
        _gathered.clear()
    if not counts:
        return
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            # Sorted, so that two processes lock the rows in the same order.
            cursor.executemany(ADD, [(*key, amount) for key, amount in sorted(counts.items())])
    except Error:
        _gather(counts)


def _gather(counts: dict[tuple[int, str, str, str], int]) -> None:
    with _lock:
        is_first = not _gathered
        _gathered.update(counts)
    if is_first and settings.TRAFFIC_FLUSH_S:
        timer = threading.Timer(settings.TRAFFIC_FLUSH_S, _flush_from_timer)
        timer.daemon = True
        timer.start()


def _flush_from_timer() -> None:
    flush()
    connection.close()
