"""Letting a friend see where you are now. A share shows only what was recorded while it ran, at its own detail."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import Person
from analysis.models import LastSeen
from base.times import EPOCH
from together.links import lock, require_opt_in
from together.models import Link, Share

DURATIONS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1), "lasting": None}
DEFAULT_DURATION = "day"
TOWN_TICK = timedelta(minutes=15)  # A town changes no oftener: the very moment would place its owner on the boundary.
NO_POSITION = {"seen_at": None, "lat": None, "lon": None, "accuracy_m": None, "town": ""}


def _unexpired() -> QuerySet[Share]:
    return Share.objects.filter(Q(until=None) | Q(until__gt=timezone.now())).order_by("pk")


def shared_by(owner: Person) -> QuerySet[Share]:
    """Also those that show nothing just now, as they may again."""
    return _unexpired().filter(owner=owner, viewer__deleted_at=None).select_related("viewer")


def shared_with(viewer: Person | int) -> QuerySet[Share]:
    """The only way to what a friend sees."""
    is_shown = Q(owner__is_active=True, owner__opted_in_at__isnull=False, viewer__is_active=True)
    return _unexpired().filter(is_shown, viewer=viewer).select_related("owner")


@transaction.atomic
def start_sharing(link: Link, owner: Person, is_exact: bool = False, duration: str = DEFAULT_DURATION) -> Share:
    """A share of the same detail goes on. Any other is replaced whole, so that no position lingers in it."""
    require_opt_in(owner)
    lock(link)
    share = shared_by(owner).filter(link=link, is_exact=is_exact).select_for_update(of=["self"]).first()
    if share is None:
        link.shares.filter(owner=owner).delete()
        share = Share(link=link, owner=owner, viewer=link.friend_of(owner), is_exact=is_exact)
    length = DURATIONS[duration]
    share.since, share.until = share.since or _from_now_on(owner), timezone.now() + length if length else None
    share.save()
    return share


def set_paused(share: Share, is_paused: bool) -> None:
    """The viewer keeps the last position, as from a silent phone, and never gets one from within the pause."""
    if not is_paused:
        require_opt_in(share.owner)
    share.since = None if is_paused else _from_now_on(share.owner)
    Share.objects.filter(pk=share.pk, since__isnull=not is_paused).update(since=share.since)


def pause_shares(owner_id: int) -> None:
    Share.objects.filter(owner_id=owner_id).update(since=None)


def _from_now_on(owner: Person) -> datetime:
    """A phone whose clock is ahead may already have reported a later time."""
    ahead = LastSeen.objects.filter(owner=owner, seen_at__gte=timezone.now()).first()
    return ahead.seen_at + timedelta(milliseconds=1) if ahead else timezone.now()


def follow_owner(owner_id: int, seen: LastSeen | None) -> None:
    """In a worker: copy into each share as much of its owner's position as it allows."""
    for share in _unexpired().filter(owner_id=owner_id).select_for_update():
        row = Share.objects.filter(pk=share.pk)
        if seen and share.since and seen.seen_at >= share.since and seen.device.is_phone:
            if share.is_exact or share.seen_at != _tick_before(seen.seen_at):
                row.update(**_position(seen, share.is_exact))
        elif share.seen_at and (seen is None or seen.seen_at < share.seen_at):  # It was rejected or taken back.
            row.update(**NO_POSITION)


def _tick_before(moment: datetime) -> datetime:
    return moment - (moment - EPOCH) % TOWN_TICK


def _position(seen: LastSeen, is_exact: bool) -> dict[str, object]:
    # Large, and not needed by the web server.
    from analysis.geodata.towns import town_at
    from analysis.geodata.world import offline_world

    town = town_at(seen.lat, seen.lon, [offline_world().locality(seen.lat, seen.lon).country])
    name = town.name if town else ""
    if is_exact:
        return {"seen_at": seen.seen_at, "town": name, "lat": seen.lat, "lon": seen.lon, "accuracy_m": seen.accuracy_m}
    centre = {"lat": town and town.lat_deg, "lon": town and town.lon_deg}
    return {"seen_at": _tick_before(seen.seen_at), "town": name, **centre}


def forget_position(owner_id: int, first: datetime, last: datetime) -> None:
    Share.objects.filter(owner_id=owner_id, seen_at__range=(first - TOWN_TICK, last)).update(**NO_POSITION)
