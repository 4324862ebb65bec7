"""Which commutes a request is about: one direction between home and work, or from one place to another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from django.core.exceptions import BadRequest
from django.db.models import Max
from django.http import Http404, HttpRequest
from rest_framework import serializers
from rest_framework.request import Request

from accounts.access import person_of
from accounts.models import Person
from analysis import models
from analysis.core.commutes.routes import Commute
from analysis.lookup import place_by_key
from analysis.models.commutes import Direction
from analysis.store.commutes import commutes_between, load_commutes
from base.times import from_ms, to_ms
from dashboard.frame.ranges import DateRange


class CommuteQuery(serializers.Serializer):
    direction = serializers.ChoiceField(Direction.values, required=False, help_text="Left out, both directions.")
    origin = serializers.CharField(required=False, help_text="A place's key. With `destination`, instead of home.")
    destination = serializers.CharField(required=False, help_text="A place's key. With `origin`, instead of work.")

    def validate(self, values: dict[str, str]) -> dict[str, str]:
        if ("origin" in values) != ("destination" in values):
            raise serializers.ValidationError("Give both origin and destination, or neither.")
        return values


def checked(query: type[serializers.Serializer], request: HttpRequest | Request) -> dict:
    """A bad query is a 400, as a page or as JSON."""
    given = query(data={name: value for name, value in request.GET.items() if value})
    if not given.is_valid(raise_exception=isinstance(request, Request)):
        raise BadRequest
    return given.validated_data


@dataclass(frozen=True)
class CommuteScope:
    person: Person
    direction: str = ""  # Empty for both.
    places: tuple[models.Place, models.Place] | None = None

    @classmethod
    def of(cls, request: HttpRequest | Request) -> Self:
        person, query = person_of(request), checked(CommuteQuery, request)
        if "origin" not in query:
            return cls(person, query.get("direction", ""))
        origin, destination = (place_by_key(person, query[end]) for end in ("origin", "destination"))
        if origin is None or destination is None:
            raise Http404
        return cls(person, places=(origin, destination))

    def within(self, dates: DateRange) -> list[Commute]:
        first, last = dates.bounds
        if self.places:
            found = commutes_between(*self.places)
            return [commute for commute in found if first <= from_ms(commute.start_ms, commute.zone).date() <= last]
        rows = models.Commute.objects.filter(owner=self.person, start_date__range=(first, last))
        return load_commutes(rows.filter(route__direction=self.direction) if self.direction else rows)

    def since_last_move(self, commutes: Sequence[Commute]) -> list[Commute]:
        """Those between the same home and workplace as the last of them. What is usual starts afresh after a move."""
        if self.places or not commutes:
            return list(commutes)
        periods = models.Period.objects.filter(owner=self.person, start__lte=from_ms(commutes[-1].start_ms))
        moved = periods.aggregate(at=Max("start"))["at"]
        return [commute for commute in commutes if moved is None or commute.end_ms >= to_ms(moved)]

    def at(self, time_ms: int) -> Commute:
        """The commute under way at that moment, with its own path."""
        if self.places:
            found = commutes_between(*self.places)
        else:
            started = models.Commute.objects.filter(owner=self.person, start__lte=from_ms(time_ms)).order_by("-start")
            found = load_commutes(models.Commute.objects.filter(pk__in=started[:1]), with_paths=True)
        for commute in found:
            if commute.start_ms <= time_ms <= commute.end_ms:
                return commute
        raise Http404
