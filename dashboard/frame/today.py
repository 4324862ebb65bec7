from datetime import datetime
from zoneinfo import ZoneInfo

from django.utils import timezone

from accounts.models import Person
from analysis.models import Visit


def local_now(person: Person) -> datetime:
    """Now, in the time zone of the person's latest visit."""
    zone = Visit.objects.filter(owner=person).order_by("-start").values_list("zone", flat=True).first()
    return timezone.now().astimezone(ZoneInfo(zone or "UTC"))
