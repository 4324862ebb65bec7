"""A range of local dates, as the `from` and `to` of a URL give it."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Self

from django.core.exceptions import BadRequest
from django.http import HttpRequest
from django.utils import dateformat
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request

from dashboard.frame import units

ONE_DAY = timedelta(days=1)
EARLIEST, LATEST = date(1900, 1, 1), date(2999, 12, 31)  # Far enough from date.min and date.max to step past.

RANGE_PARAMETERS = [
    OpenApiParameter("from", date, description="The first local date. Left out, the range has no start."),
    OpenApiParameter("to", date, description="The last local date, included. Left out, the range has no end."),
]


@dataclass(frozen=True, slots=True)
class DateRange:
    """Both ends are included. None is an open end."""

    first: date | None = None
    last: date | None = None

    @classmethod
    def of(cls, request: HttpRequest | Request) -> Self:
        """Read the query. A date that is not one is a 400, as a page or as JSON."""
        try:
            first, last = (parse_day(text) if (text := request.GET.get(name)) else None for name in ("from", "to"))
        except ValueError:
            refusal = ValidationError if isinstance(request, Request) else BadRequest
            raise refusal(_("Give from and to as YYYY-MM-DD, between the years 1900 and 2999.")) from None
        return cls(last, first) if first and last and last < first else cls(first, last)

    @classmethod
    def month_of(cls, day: date) -> Self:
        first = day.replace(day=1)
        return cls(first, (first + 31 * ONE_DAY).replace(day=1) - ONE_DAY)

    @classmethod
    def year_of(cls, day: date) -> Self:
        return cls(date(day.year, 1, 1), date(day.year, 12, 31))

    @classmethod
    def week_of(cls, day: date, week_start: int) -> Self:
        first = day - (day.weekday() - week_start) % 7 * ONE_DAY
        return cls(first, first + 6 * ONE_DAY)

    @property
    def bounds(self) -> tuple[date, date]:
        return self.first or EARLIEST, self.last or LATEST

    @property
    def query(self) -> dict[str, str]:
        return {name: day.isoformat() for name, day in (("from", self.first), ("to", self.last)) if day}

    def step(self, direction: int) -> Self | None:
        """The range just before (-1) or after (1) this one: a month after a month, a year after a year."""
        if not (self.first and self.last):
            return None
        beside = self.last + ONE_DAY if direction > 0 else self.first - ONE_DAY
        if not EARLIEST <= beside <= LATEST:
            return None
        for whole in (self.month_of, self.year_of):
            if self == whole(self.first):
                return whole(beside)
        shift = direction * (self.last - self.first + ONE_DAY)
        if not EARLIEST - self.first <= shift <= LATEST - self.last:
            return None
        return type(self)(self.first + shift, self.last + shift)

    def __str__(self) -> str:
        if not self.first:
            return _("Until %s") % units.day(self.last) if self.last else _("All time")
        if not self.last:
            return _("Since %s") % units.day(self.first)
        if self == self.year_of(self.first):
            return str(self.first.year)
        if self == self.month_of(self.first):
            return dateformat.format(self.first, "F Y")
        return " – ".join(dict.fromkeys([units.day(self.first), units.day(self.last)]))


def parse_day(text: str) -> date:
    day = date.fromisoformat(text)
    if not EARLIEST <= day <= LATEST:
        raise ValueError("The date is out of range.")
    return day


def presets(today: date, week_start: int) -> dict[str, DateRange]:
    return {
        _("All time"): DateRange(),
        _("Last 30 days"): DateRange(today - 29 * ONE_DAY, today),
        _("This week"): DateRange.week_of(today, week_start),
        _("Last week"): DateRange.week_of(today - 7 * ONE_DAY, week_start),
        _("This month"): DateRange.month_of(today),
        _("Last month"): DateRange.month_of(today.replace(day=1) - ONE_DAY),
        _("This year"): DateRange.year_of(today),
        _("Last year"): DateRange.year_of(date(today.year - 1, 1, 1)),
    }


def picker(request: HttpRequest, chosen: DateRange, offered: dict[str, DateRange]) -> dict[str, Any]:
    """What the range picker shows. Its links keep the rest of the query, except the page number."""
    kept = request.GET.copy()
    for name in ("from", "to", "page"):
        kept.pop(name, None)

    def url_of(dates: DateRange | None) -> str | None:
        if dates is None:
            return None
        query = kept.copy()
        query.update(dates.query)
        return f"{request.path}?{query.urlencode()}".removesuffix("?")

    return {
        "range": chosen,
        "label": next((label for label, dates in offered.items() if dates == chosen), str(chosen)),
        "presets": [{"label": k, "url": url_of(dates), "is_current": dates == chosen} for k, dates in offered.items()],
        "earlier": url_of(chosen.step(-1)),
        "later": url_of(chosen.step(1)),
        "kept": [(name, value) for name, values in kept.lists() for value in values],
    }
