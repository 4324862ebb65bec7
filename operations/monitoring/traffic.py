"""What arrives, and what is turned away."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple, TypedDict

from django.db.models import Sum
from django.db.models.functions import Trunc
from django.utils import timezone

from ingest.models import Traffic


class TimeScale(NamedTuple):
    unit: str
    steps: int


WINDOWS = {"day": TimeScale("hour", 24), "week": TimeScale("day", 7), "month": TimeScale("day", 30)}


class Received(TypedDict):
    start: datetime
    points: dict[str, int]  # By protocol.


class TurnedAway(TypedDict):
    outcome: str
    cause: str
    protocol: str
    requests: int


def step_starts(window: TimeScale) -> list[datetime]:
    """In UTC, ending with the step that is under way."""
    hour = timezone.now().replace(minute=0, second=0, microsecond=0)
    last, step = (hour, timedelta(hours=1)) if window.unit == "hour" else (hour.replace(hour=0), timedelta(days=1))
    return [last - step * before for before in reversed(range(window.steps))]


def received(window: TimeScale) -> list[Received]:
    starts = step_starts(window)
    rows = Traffic.objects.filter(outcome=Traffic.Outcome.RECEIVED, hour__gte=starts[0])
    totals = rows.annotate(start=Trunc("hour", window.unit)).values_list("start", "protocol").annotate(Sum("count"))
    points: defaultdict[datetime, dict[str, int]] = defaultdict(dict)
    for start, protocol, count in totals:
        points[start][protocol] = count
    return [Received(start=start, points=points[start]) for start in starts]


def turned_away(window: TimeScale) -> list[TurnedAway]:
    rows = Traffic.objects.exclude(outcome=Traffic.Outcome.RECEIVED).filter(hour__gte=step_starts(window)[0])
    return list(rows.values("outcome", "cause", "protocol").annotate(requests=Sum("count")).order_by("-requests"))
