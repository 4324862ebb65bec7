"""Who is reporting, and how good the points are."""

from collections import defaultdict
from datetime import datetime
from typing import TypedDict

from django.db.models import Count, Sum
from django.db.models.functions import Lower

from accounts.models import Person
from accounts.silence import phones, silent_phones
from analysis.core.items import Reason
from analysis.models import Day, Rejection

FILTERS = [reason for reason in Reason if reason is not Reason.KEPT]


class PhoneStatus(TypedDict):
    name: str
    software: str
    last_report_at: datetime | None
    is_silent: bool


class Account(TypedDict):
    username: str
    is_storing: bool
    points: int
    last_report_at: datetime | None
    phones: list[PhoneStatus]


class Quality(TypedDict):
    analysed_points: int
    sources: dict[str, int]
    rejected: dict[str, int]


def accounts() -> list[Account]:
    """Those with a silent phone first. Only phones are listed: any other device was named by a file."""
    phones_of = _phones_by_owner()
    people = Person.objects.filter(deleted_at=None).annotate(points=Sum("device__point_count", default=0))
    found = [
        Account(
            username=person.username,
            is_storing=person.is_active and person.has_opted_in,
            points=person.points,
            last_report_at=max(filter(None, (phone["last_report_at"] for phone in phones_of[person.pk])), default=None),
            phones=phones_of[person.pk],
        )
        for person in people.order_by(Lower("username"))
    ]
    return sorted(found, key=lambda account: not any(phone["is_silent"] for phone in account["phones"]))


def _phones_by_owner() -> defaultdict[int, list[PhoneStatus]]:
    silent = set(silent_phones().values_list("pk", flat=True))
    by_owner = defaultdict(list)
    for row in phones().order_by("name"):
        phone = PhoneStatus(
            name=row.name, software=row.software, last_report_at=row.last_report_at, is_silent=row.pk in silent
        )
        by_owner[row.owner_id].append(phone)
    return by_owner


def quality() -> Quality:
    """Over everyone's whole history, from the analysis's daily counts."""
    sources = Day.objects.aggregate(
        **{name: Sum(f"{name}_count", default=0) for name in ("point", "gps", "wifi", "cell")}
    )
    total = sources.pop("point")
    rejected = dict(Rejection.objects.values_list("reason").annotate(Count("reason")))
    return Quality(
        analysed_points=total,
        sources={**sources, "unknown": total - sum(sources.values())},
        rejected={reason.name.lower(): rejected.get(reason, 0) for reason in FILTERS},
    )
