"""Local time for moments that belong to no visit or trip."""

import subprocess
import sys
from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from django.utils import timezone

from accounts.models import Person
from analysis.models import Trip, Visit
from base.times import to_ms
from ingest.columns import Points
from ingest.reading import read_nearest_point

ZONE_PROGRAM = "import sys, tzfpy\nfor line in sys.stdin: print(tzfpy.get_tz(*map(float, line.split())) or 'Etc/UTC')"
ZONE_TIMEOUT_S = 10


def zone_at(person: Person, moment: datetime) -> ZoneInfo:
    """Where the person last was; before their history begins, where they first were."""
    visits = Visit.objects.filter(owner=person).order_by("start").values_list("start", "zone")
    trips = Trip.objects.filter(owner=person).order_by("start").values_list("start", "end_zone")
    earlier = [row for items in (visits, trips) if (row := items.filter(start__lte=moment).last())]
    if earlier:
        return ZoneInfo(max(earlier)[1])
    firsts = [row for items in (visits, trips) if (row := items.first())]
    if firsts:
        return ZoneInfo(min(firsts)[1])
    return ZoneInfo(next(iter(zones_of(read_nearest_point(person.pk, to_ms(moment)))), "UTC"))


def zones_of(points: Points) -> list[str]:
    return zones_in_child_process(*zip(points.lat_deg.tolist(), points.lon_deg.tolist(), strict=True))


def local(person: Person, moment: datetime) -> datetime:
    return moment.astimezone(zone_at(person, moment))


def local_now(person: Person) -> datetime:
    return local(person, timezone.now())


@lru_cache(maxsize=32)
def zones_in_child_process(*lat_lon_deg: tuple[float, float]) -> list[str]:
    """The web server would otherwise hold the map of zones for good.

    The positions go by a pipe, as any user of the machine can read a command line.
    """
    command, lines = [sys.executable, "-I", "-c", ZONE_PROGRAM], "".join(f"{lon} {lat}\n" for lat, lon in lat_lon_deg)
    return subprocess.check_output(command, input=lines, text=True, timeout=ZONE_TIMEOUT_S).split() if lines else []
