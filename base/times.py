"""Arrays hold times as milliseconds since 1970; models and replies hold aware datetimes."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
HOUR_S = 3600
DAY_S = 24 * HOUR_S
MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS

# Stand-ins for "always" and "for ever" that are still dates in every time zone.
EARLIEST_MS = (datetime(1, 1, 3, tzinfo=UTC) - EPOCH).days * DAY_MS
LATEST_MS = (datetime(9999, 12, 29, tzinfo=UTC) - EPOCH).days * DAY_MS


def to_ms(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(milliseconds=1)


def from_ms(time_ms: int, zone: str | None = None) -> datetime:
    moment = EPOCH + timedelta(milliseconds=int(time_ms))
    return moment.astimezone(ZoneInfo(zone)) if zone else moment


def utc_midnight_ms(day: date) -> int:
    return (day - EPOCH.date()).days * DAY_MS
