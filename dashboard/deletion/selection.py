"""Which part of a history is to go."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from django.db.models import Max, Min, Model, QuerySet

from accounts.models import Device, Person
from base.times import EARLIEST_MS, LATEST_MS, from_ms, to_ms
from dashboard.exports.dates import span_ms
from dashboard.frame.ranges import DateRange
from ingest.models import Point


@dataclass(frozen=True)
class Selection:
    """A half-open span, or one device's points. With neither, it is all of the history."""

    owner_id: int
    start_ms: int | None = None
    end_ms: int | None = None
    device_id: int | None = None

    @classmethod
    def of(cls, person: Person, dates: DateRange, device: Device | None = None) -> Self:
        return cls(person.pk, device_id=device.pk) if device else cls(person.pk, *span_ms(person, dates))

    @property
    def is_everything(self) -> bool:
        return self.start_ms is None and self.end_ms is None and self.device_id is None

    @cached_property
    def extent(self) -> tuple[datetime, datetime] | None:
        """The times of the first and the last point that go."""
        points = self.own(Point).filter(time__gte=self._bounds[0], time__lt=self._bounds[1])
        found = self.of_device(points).aggregate(first=Min("time"), last=Max("time"))
        return (found["first"], found["last"]) if found["first"] else None

    @cached_property
    def span(self) -> tuple[datetime, datetime]:
        """The time in which results can no longer be trusted, half-open."""
        if self.device_id is None:
            return self._bounds
        if self.extent is None:
            return from_ms(EARLIEST_MS), from_ms(EARLIEST_MS)
        return self.extent[0], from_ms(to_ms(self.extent[1]) + 1)

    @property
    def _bounds(self) -> tuple[datetime, datetime]:
        start_ms = EARLIEST_MS if self.start_ms is None else self.start_ms
        return from_ms(start_ms), from_ms(LATEST_MS if self.end_ms is None else self.end_ms)

    def own(self, model: type[Model]) -> QuerySet[Any]:
        return model._default_manager.filter(owner_id=self.owner_id)

    def of_device(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows if self.device_id is None else rows.filter(device_id=self.device_id)

    def spared_points(self) -> QuerySet[Any]:
        if self.device_id is None:
            return self.own(Point).exclude(time__gte=self.span[0], time__lt=self.span[1])
        return self.own(Point).exclude(device_id=self.device_id)

    def overlapping(self, model: type[Model]) -> QuerySet[Any]:
        """The visits, trips or commutes that reach into the span."""
        return self.own(model).filter(start__lt=self.span[1], end__gte=self.span[0])

    def reports(self, model: type[Model]) -> QuerySet[Any]:
        start_ms, end_ms = map(to_ms, self._bounds)
        return self.of_device(self.own(model)).filter(start_ms__lt=end_ms, end_ms__gte=start_ms)
