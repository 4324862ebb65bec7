"""Where to show a visit whose own position is a guess."""

from typing import Any

from analysis.core.geo import distance_m
from analysis.core.items import Position

GUESSED_M = 90.0  # A visit less accurate than this rests on towers, or on a point or two along the way.
GHOST_WITHIN_M = 75.0  # A visit could be at a place this near, plus twice its accuracy.


def shown_at(visit: Any, at: Position, place_at: Position | None) -> Position:
    """At its place, which rests on all the visits there, if it could be there. `visit` may be a value or a row."""
    if place_at is None or visit.pinned or visit.accuracy_m < GUESSED_M:
        return at
    return place_at if distance_m(*at, *place_at) <= GHOST_WITHIN_M + 2 * visit.accuracy_m else at
