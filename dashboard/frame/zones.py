"""Local time for moments that belong to no visit or trip."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.utils import timezone

from accounts.models import Person
from analysis.models import Trip, Visit


def zone_at(person: Person, moment: datetime) -> ZoneInfo:
    """Where the person last was; before their history begins, where they first were."""
    visits = Visit.objects.filter(owner=person).order_by("start").values_list("start", "zone")
    trips = Trip.objects.filter(owner=person).order_by("start").values_list("start", "end_zone")
    earlier = [row for items in (visits, trips) if (row := items.filter(start__lte=moment).last())]
    if earlier:
        return ZoneInfo(max(earlier)[1])
    firsts = [row for items in (visits, trips) if (row := items.first())]
    return ZoneInfo(min(firsts)[1] if firsts else "UTC")


def local(person: Person, moment: datetime) -> datetime:
    return moment.astimezone(zone_at(person, moment))


def local_now(person: Person) -> datetime:
    return local(person, timezone.now())
