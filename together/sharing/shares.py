"""Starting, pausing and reading shares. Nothing here reads a point."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import Person
from together.links import lock, require_opt_in
from together.models import Link, Share

DURATIONS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1), "lasting": None}
DEFAULT_DURATION = "day"
STILL_CURRENT = timedelta(hours=1)  # A point this old may open a share. Anything older is history, and not shared.
TOWN_TICK = timedelta(minutes=15)


def current_shares() -> QuerySet[Share]:
    is_current = Q(until=None) | Q(until__gt=timezone.now())
    both_are_enabled = Q(owner__is_active=True, viewer__is_active=True)
    return Share.objects.filter(is_current, both_are_enabled, owner__opted_in_at__isnull=False).order_by("pk")


def shared_by(owner: Person) -> QuerySet[Share]:
    return current_shares().filter(owner=owner).select_related("viewer")


def shared_with(viewer: Person) -> QuerySet[Share]:
    return current_shares().filter(viewer=viewer).select_related("owner")


@transaction.atomic
def start_sharing(link: Link, owner: Person, is_exact: bool = False, duration: str = DEFAULT_DURATION) -> Share:
    """Any earlier share is replaced whole, so that no exact position lingers in one of towns."""
    require_opt_in(owner)
    lock(link)
    now, length = timezone.now(), DURATIONS[duration]
    replaced, _ = link.shares.filter(owner=owner).delete()
    return link.shares.create(
        owner=owner,
        viewer=link.friend_of(owner),
        is_exact=is_exact,
        since=now if replaced else now - STILL_CURRENT,  # The last hour may have been paused, or of towns only.
        until=now + length if length else None,
    )


def set_paused(share: Share, is_paused: bool) -> None:
    """The viewer keeps the last position, as from a silent phone, and never gets one from within the pause."""
    if is_paused != share.is_paused:
        share.since = None if is_paused else timezone.now()
        Share.objects.filter(pk=share.pk).update(since=share.since)


def forget_position(owner_id: int, first: datetime, last: datetime) -> None:
    shown = Share.objects.filter(owner_id=owner_id, seen_at__range=(first - TOWN_TICK, last))
    shown.update(seen_at=None, lat=None, lon=None, accuracy_m=None, town="")
