"""Friends, as the messages that OwnTracks accepts in the reply to a post."""

from itertools import chain, count
from typing import Any

from ingest.database import fetch_row

TOWN_ACCURACY_M = 5000  # The app draws this circle, which keeps a town's centre from passing for a position.

# Runs on every post, so it is one prepared statement. It asks what `shares.shared_with` does.
FRIENDS = """
    SELECT (SELECT username FROM accounts_person WHERE id = %(viewer)s), json_agg(friend ORDER BY id)
    FROM (
        SELECT share.id, username, is_exact, town, lat, lon, accuracy_m, extract(epoch FROM seen_at)::bigint AS tst
        FROM together_share share JOIN accounts_person person ON person.id = owner_id
        WHERE viewer_id = %(viewer)s AND (until IS NULL OR until > statement_timestamp())
            AND is_active AND opted_in_at IS NOT NULL
    ) friend
"""


def friends_of(viewer_id: int) -> list[dict[str, Any]]:
    own_name, friends = fetch_row(FRIENDS, {"viewer": viewer_id}, prepare=True)
    taken, messages = {own_name[:2].upper()}, []
    for friend in friends or ():
        tid = _initials(friend["username"], taken)
        taken.add(tid)
        if friend["lat"] is not None:
            messages += _messages(friend, tid)
    return messages


def _initials(name: str, taken: set[str]) -> str:
    """The app tells friends apart by these alone."""
    candidates = chain([name[:2].upper()], (f"{name[0].upper()}{number}" for number in count(2)))
    return next(tid for tid in candidates if tid not in taken)


def _messages(friend: dict[str, Any], tid: str) -> list[dict[str, Any]]:
    name = friend["username"] if friend["is_exact"] else f"{friend['username']} ({friend['town']})"
    location = {"_type": "location", "tid": tid, "lat": friend["lat"], "lon": friend["lon"], "tst": friend["tst"]}
    if accuracy_m := friend["accuracy_m"] if friend["is_exact"] else TOWN_ACCURACY_M:
        location["acc"] = round(accuracy_m)
    return [{"_type": "card", "tid": tid, "name": name}, location]
