"""A day as the rows of its page."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from base.times import MINUTE_MS, to_ms
from dashboard.day.items import TripView, VisitView
from dashboard.day.timeline import DayView, utc
from dashboard.frame.labels import MODES

type Entry = dict[str, Any]


def entries_of(day: DayView) -> list[Entry]:
    gaps: list[Entry] = [{**gap, "kind": "gap", "tone": "neutral", "title": _("No data")} for gap in day["gaps"]]
    entries = [*_visits(day["visits"]), *map(_trip, day["trips"]), *gaps]
    entries.sort(key=lambda entry: utc(entry["start"]))
    for entry in entries:
        entry["id"] = anchor_of(entry["start"])
        entry["seconds"] = _seconds_shown(to_ms(entry["start"]), to_ms(entry["end"]))
        entry["zones"] = [str(entry[end].tzinfo) for end in ("start", "end")]
        # An item that ends at midnight is no part of the next day.
        entry["ends_another_day"] = entry["end"].date() != day["date"] and utc(entry["end"]) != utc(day["end"])
    return entries


def anchor_of(start: datetime) -> str:
    """The fragment of a day's URL that selects the item which starts then."""
    return f"at-{to_ms(start)}"


def _seconds_shown(start_ms: int, end_ms: int) -> float:
    """Between the minutes that are printed beside it, so that 08:00 to 08:05 never reads "6 min"."""
    return (end_ms // MINUTE_MS - start_ms // MINUTE_MS) * 60 or (end_ms - start_ms) / 1000


def _visits(visits: list[VisitView]) -> Iterator[Entry]:
    """Positions with no icon of their own are numbered, so that the list and the map can be matched at a glance."""
    numbers: dict[object, int] = {}
    for visit in visits:
        tone = visit["role"] or visit["category"] or "place"
        title = visit["name"] or (_("A stop in %s") % visit["town"] if visit["town"] else _("A stop"))
        position = visit["place"] or (visit["lat"], visit["lon"])
        yield {
            **visit,
            "kind": "visit",
            "tone": tone,
            "number": numbers.setdefault(position, len(numbers) + 1) if tone == "place" else None,
            "title": title,
            "detail": "" if visit["town"] in title else visit["town"],
        }


def _trip(trip: TripView) -> Entry:
    airports = f"{trip['from_airport'] or '?'} → {trip['to_airport'] or '?'}"
    detail = airports if trip["from_airport"] or trip["to_airport"] else ""
    return {**trip, "kind": "trip", "tone": trip["mode"].value, "title": str(MODES[trip["mode"]]), "detail": detail}
