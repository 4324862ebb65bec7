"""Friends, as the messages that OwnTracks accepts in the reply to a post."""

from itertools import chain, count
from typing import Any

from ingest.database import fetch_row
from together.models import Share
from together.shares import shared_with

TOWN_ACCURACY_M = 5000  # The app draws this circle, which keeps a town's centre from passing for a position.

# Most posts come from someone with whom no one shares, and this spares them the ORM.
NAME_OF_VIEWER = """
    SELECT username FROM accounts_person
    WHERE id = %(viewer)s AND EXISTS (SELECT FROM together_share WHERE viewer_id = %(viewer)s)
"""


def add_friends(viewer_id: int, reply: list[dict[str, Any]]) -> None:
    if (viewer := fetch_row(NAME_OF_VIEWER, {"viewer": viewer_id}, prepare=True)) is None:
        return
    taken = {viewer[0][:2].upper()}
    for share in shared_with(viewer_id):
        taken.add(tid := _initials(share.owner.username, taken))
        reply += _messages(share, tid)


def _initials(name: str, taken: set[str]) -> str:
    """The app tells friends apart by these alone."""
    candidates = chain([name[:2].upper()], (f"{name[0].upper()}{number}" for number in count(2)))
    return next(tid for tid in candidates if tid not in taken)


def _messages(share: Share, tid: str) -> list[dict[str, Any]]:
    if share.seen_at is None or share.lat is None:
        return []
    name = share.owner.username if share.is_exact else f"{share.owner.username} ({share.town})"
    location = {
        "_type": "location",
        "tid": tid,
        "lat": share.lat,
        "lon": share.lon,
        "tst": int(share.seen_at.timestamp()),
    }
    if accuracy_m := share.accuracy_m if share.is_exact else TOWN_ACCURACY_M:
        location["acc"] = round(accuracy_m)
    return [{"_type": "card", "tid": tid, "name": name}, location]
