"""Times as files and phones spell them: epochs, ISO 8601, and the dates that spreadsheets write."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from operator import attrgetter
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from ingest.formats.limits import MAX_TEXT_LENGTH
from ingest.formats.values import number, numbers

EARLIEST_S = -86_400  # An unset clock east of Greenwich starts just before 1970.
LATEST_S = datetime(2100, 1, 1, tzinfo=UTC).timestamp()
EPOCH_DAY_NUMBER = 25_569  # Spreadsheets and OziExplorer count days from 1899-12-30.
_MILLISECONDS_ABOVE = 1e11
_DATE_LENGTH = len("2031-03-04")

TIME_OF_DAY = re.compile(
    r"T?(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?\s*(?:(?P<half>[AaPp])\.?[Mm]\b\.?)?"
    r"\s*(?P<zone>(?:UTC|GMT)?\s*[-+]\d\d?(?::?\d\d)?|[A-Z][a-z]+/[\w/-]+|[A-Z]{1,4}\b|z\b)?"
)
YEAR_LAST_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:/])")
_YEAR_FIRST_OR_NAME = re.compile(r"^(?:\d{4}\D|\d{8}$)|[A-Za-z]{3}")
_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([-+])(\d\d?):?(\d\d)?")
# CST, IST and BST are left out: each names several zones.
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AEST": 10, "AEDT": 11}


class AmbiguousDate(ValueError):
    """The argument is a date such as 03/04/2031, in a file that has not shown whether the day comes first."""


class FileClock:
    """Reads the times of one file, and remembers what it had to assume."""

    def __init__(self, zone: tzinfo | None = None, *, stops_at_ambiguity: bool = False) -> None:
        """A person can mend a file with an ambiguous date, but a phone would send the same message for ever."""
        self.stops_at_ambiguity = stops_at_ambiguity
        self.zone = zone or UTC
        self.assumed_zone = False
        self.day_first: bool | None = None

    def times_ms(self, values: Sequence[Any] | NDArray[np.float64]) -> NDArray[np.float64]:
        """Milliseconds since 1970 for a column; NaN for what is no time, or none between 1970 and 2100."""
        seconds = self._column_seconds(values)
        is_plausible = (seconds >= EARLIEST_S) & (seconds < LATEST_S)
        return np.rint(np.where(is_plausible, seconds, np.nan) * 1e6) // 1000

    def time_ms(self, value: object) -> int | None:
        seconds = self._seconds(value)
        return round(seconds * 1e6) // 1000 if EARLIEST_S <= seconds < LATEST_S else None

    def settle_date_order(self, values: Iterable[object]) -> None:
        """Learn from the first date that can be read in only one way, such as 13/04/2031."""
        for value in values if self.day_first is None else ():
            if isinstance(value, str) and (match := YEAR_LAST_DATE.search(value)):
                first, second = int(match[1]), int(match[3])
                if min(first, second) <= 12 < max(first, second) <= 31:
                    self.day_first = first > 12
                    return

    def _column_seconds(self, values: Sequence[Any] | NDArray[np.float64]) -> NDArray[np.float64]:
        if isinstance(values, np.ndarray) or set(map(type, values)) <= {int, float}:
            return _epoch_seconds(numbers(values))
        with suppress(TypeError, ValueError):
            if all(map(str.isdecimal, values)) and max(map(len, values)) < len("20310304050607"):
                return _epoch_seconds(numbers(values))
            if min(map(len, values)) >= len("2031-03-04T05:06"):
                return self._iso_seconds(list(map(datetime.fromisoformat, values)))
        self.settle_date_order(values)
        return np.fromiter(map(self._seconds, values), np.float64, len(values))

    def _iso_seconds(self, moments: list[datetime]) -> NDArray[np.float64]:
        if not all(map(attrgetter("tzinfo"), moments)):
            moments = list(map(self._aware, moments))
        return np.fromiter(map(datetime.timestamp, moments), np.float64, len(moments))

    def _seconds(self, value: object) -> float:
        if not isinstance(value, str):
            return _epoch_seconds(number(value))
        spelling = value.strip().removeprefix("'")
        if len(spelling) == len("20310304050607") and spelling.isdecimal():
            spelling = f"{spelling[:8]}T{spelling[8:]}"
        if ":" not in spelling and "T" not in spelling:
            return _epoch_seconds(number(spelling))
        moment = self._moment(spelling) if _DATE_LENGTH < len(spelling) <= MAX_TEXT_LENGTH else None
        return self._aware(moment).timestamp() if moment else math.nan

    def _moment(self, spelling: str) -> datetime | None:
        with suppress(ValueError):
            return datetime.fromisoformat(spelling)
        match = TIME_OF_DAY.search(spelling)
        if match is None:
            return None
        try:
            day = _day(f"{spelling[: match.start()]} {spelling[match.end() :]}".strip(" ,"), self.day_first)
            return datetime.combine(day, _time_of_day(match)) if day else None
        except (ValueError, LookupError, OSError) as error:  # The last two come from zones that do not exist.
            if isinstance(error, AmbiguousDate) and self.stops_at_ambiguity:
                raise
            return None

    def _aware(self, moment: datetime) -> datetime:
        if moment.tzinfo:
            return moment
        self.assumed_zone = True
        return datetime.combine(moment, moment.time(), self.zone)


def seconds_from_day_numbers[T: (float, NDArray[np.float64])](days: T) -> T:
    """Rounded to the second, since day numbers are written with too few digits for more."""
    with np.errstate(invalid="ignore", over="ignore"):
        return ((days - EPOCH_DAY_NUMBER) * 86_400 + 0.5) // 1


def _epoch_seconds[T: (float, NDArray[np.float64])](epoch: T) -> T:
    return epoch / (1 + 999 * (epoch > _MILLISECONDS_ABOVE))


def _time_of_day(match: re.Match[str]) -> time:
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] in "Pp" else 0)
    second, microsecond = divmod(round(float((match["second"] or "0").replace(",", ".")) * 1e6), 10**6)
    return time(hour, int(match["minute"]), second, microsecond, _zone(match["zone"]) if match["zone"] else None)


@lru_cache(maxsize=64)
def _zone(name: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(name):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-span if offset[1] == "-" else span)
    return ZoneInfo(name) if "/" in name else timezone(timedelta(hours=_ZONE_HOURS[name.upper()]))


@lru_cache(maxsize=1024)
def _day(spelling: str, day_first: bool | None) -> date | None:
    match = YEAR_LAST_DATE.search(spelling)
    return _year_last_day(match, day_first) if match else _spelled_day(spelling.replace(":", "-"))  # Photos: 2031:03:04


def _year_last_day(match: re.Match[str], day_first: bool | None) -> date | None:
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    if day_first is None:
        if match[2] != "." and first != second and 1 <= first <= 12 and 1 <= second <= 12:
            raise AmbiguousDate(match[0])
        day_first = second <= 12  # Nobody writes the month first with dots.
    if len(match[4]) == 2:
        year += 2000 if year < 70 else 1900
    with suppress(ValueError):
        return date(year, second, first) if day_first else date(year, first, second)
    return None


def _spelled_day(spelling: str) -> date | None:
    """A date with the year first or the month's name. In digits with a shorter year, the order is anyone's guess."""
    from dateutil import parser  # Few files need it, and it is slow to load.

    with suppress(ValueError, ArithmeticError):
        # What dateutil fills in from the default was not in the file, so two defaults must agree.
        defaults = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC)
        days = {parser.parse(spelling, default=default, ignoretz=True).date() for default in defaults}
        if len(days) == 1 and _YEAR_FIRST_OR_NAME.search(spelling):
            return days.pop()
    return None
