"""Finding places by name, address, town or note."""

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Count, Max, Min, Q, Sum
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from accounts.models import Person
from analysis.geodata.countries import country_name
from analysis.models import Place, Visit
from analysis.models.places import address_in_sql, title_in_sql
from base.text import fold
from dashboard import totals
from dashboard.frame import labels
from dashboard.frame.ranges import DateRange
from dashboard.places.visits import Paged, page_of

SORTS = {
    "time": _("Most time"),
    "visits": _("Most visits"),
    "recent": _("Last visited"),
    "new": _("Newest"),
    "name": _("Name"),
}
KINDS: dict[Any, Any] = labels.ROLES | labels.CATEGORIES | {"other": _("No category"), "hidden": _("Hidden places")}


class PlaceQuery(serializers.Serializer):
    q = serializers.CharField(
        default="", allow_blank=True, max_length=200, help_text="Words of a name, address, town, country or note."
    )
    sort = serializers.ChoiceField(list(SORTS), default="time")
    kind = serializers.ChoiceField([str(kind) for kind in KINDS], default="", allow_blank=True)


class FoundPlace(totals.PlaceTotal):
    first_date: date
    last_date: date
    note: str  # One that the search matched.


class PlaceList(Paged):
    places: list[FoundPlace]


class PlaceTotals(NamedTuple):
    """All the visits to one place."""

    place_id: int
    seconds: float
    visits: int
    first_date: date
    last_date: date


def search_places(person: Person, dates: DateRange, query: dict[str, str], page_number: str | None) -> PlaceList:
    places = Place.objects.filter(_of_kind(query["kind"]), owner=person)
    notes = _matches(person, places, fold(query["q"]).split())
    names = dict(places.values_list("pk", title_in_sql())) if query["sort"] == "name" else {}
    counted = [each for each in totals_by_place(person, dates) if each.place_id in notes]
    counted.sort(key=_order(query["sort"], names))

    page = page_of(len(counted), page_number)
    shown = described([counted[index] for index in page], notes)
    return {"count": len(counted), "page": page.number, "places": shown}


def totals_by_place(person: Person, dates: DateRange) -> list[PlaceTotals]:
    rows = totals.visits_in(person, dates).filter(place__isnull=False).values_list("place_id")
    return [PlaceTotals(*row) for row in rows.annotate(Sum("seconds"), Count("pk"), Min("start_date"), Max("end_date"))]


def described(counted: list[PlaceTotals], notes: dict[int, str]) -> list[FoundPlace]:
    places: dict[int, Any] = totals.place_views(Place.objects.filter(pk__in=[each.place_id for each in counted]))
    return [
        places[each.place_id]
        | dict(zip(PlaceTotals._fields[1:], each[1:], strict=True))
        | {"note": notes.get(each.place_id, "")}
        for each in counted
        if each.place_id in places  # A worker may have merged it away meanwhile.
    ]


def _of_kind(kind: str) -> Q:
    special = {"": totals.LISTED, "hidden": Q(hidden=True), "other": Q(hidden=False, role="", category="")}
    return special.get(kind, Q(hidden=False, role=kind) | totals.LISTED & Q(category=kind))


def _matches(person: Person, places: Any, words: list[str]) -> dict[int, str]:
    """The ids of the places that have every word, each with the note that it took, if any."""
    if not words:
        return dict.fromkeys(places.values_list("pk", flat=True), "")
    texts = {
        pk: fold(" ".join([*others, country_name(country)]))
        for pk, country, *others in places.values_list("pk", "country", title_in_sql(), "town", address_in_sql())
    }
    noted = Visit.objects.filter(owner=person).exclude(note="").order_by("start").values_list("place_id", "note")
    by_note = {pk: note for pk, note in noted if pk in texts and _has_all(f"{texts[pk]} {fold(note)}", words)}
    return by_note | {pk: "" for pk, text in texts.items() if _has_all(text, words)}


def _has_all(text: str, words: list[str]) -> bool:
    return all(word in text for word in words)


def _order(sort: str, names: dict[int, str]) -> Callable[[PlaceTotals], Any]:
    keys: dict[str, Callable[[PlaceTotals], Any]] = {
        "time": lambda each: -each.seconds,
        "visits": lambda each: -each.visits,
        "recent": lambda each: -each.last_date.toordinal(),
        "new": lambda each: -each.first_date.toordinal(),
        "name": lambda each: fold(names.get(each.place_id, "")),
    }
    key = keys[sort]
    return lambda each: (key(each), each.place_id)
