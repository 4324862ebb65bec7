"""A day as the rows of its page."""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from analysis.core.place_items import Role
from dashboard.day.items import TripView, VisitView
from dashboard.day.timeline import DayView, utc
from dashboard.frame.labels import MODES, ROLES
from ingest.times import to_ms

type Entry = dict[str, Any]


def entries_of(day: DayView) -> list[Entry]:
    gaps: list[Entry] = [{**gap, "kind": "gap", "tone": "neutral", "title": _("No data")} for gap in day["gaps"]]
    entries = [*map(_visit, day["visits"]), *map(_trip, day["trips"]), *gaps]
    entries.sort(key=lambda entry: utc(entry["start"]))
    for entry in entries:
        entry["id"] = anchor_of(entry["start"])
        entry["seconds"] = (utc(entry["end"]) - utc(entry["start"])).total_seconds()
        entry["zones"] = [str(entry[end].tzinfo) for end in ("start", "end")]
        # An item that ends at midnight is no part of the next day.
        entry["ends_another_day"] = entry["end"].date() != day["date"] and utc(entry["end"]) != utc(day["end"])
    return entries


def anchor_of(start: datetime) -> str:
    """The fragment of a day's URL that selects the item which starts then."""
    return f"at-{to_ms(start)}"


def _visit(visit: VisitView) -> Entry:
    name = visit["name"] or (_("A stop in %s") % visit["town"] if visit["town"] else _("A stop"))
    is_routine = visit["role"] in (Role.HOME, Role.WORK)
    town = "" if visit["town"] in name else visit["town"]
    return {
        **visit,
        "kind": "visit",
        "tone": visit["role"] or visit["category"] or "place",
        "title": str(ROLES[Role(visit["role"])]) if is_routine else name,
        "detail": visit["name"] if is_routine else town,
    }


def _trip(trip: TripView) -> Entry:
    airports = f"{trip['from_airport'] or '?'} → {trip['to_airport'] or '?'}"
    detail = airports if trip["from_airport"] or trip["to_airport"] else ""
    return {**trip, "kind": "trip", "tone": trip["mode"].value, "title": str(MODES[trip["mode"]]), "detail": detail}
