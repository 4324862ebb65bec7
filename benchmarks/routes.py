"""Every GET that a signed-in person can make, with values that their history can answer."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from django.db.models import Count
from django.urls import URLPattern, URLResolver, get_resolver

from analysis.models import Commute, Place
from base.times import to_ms
from benchmarks.loading import Loaded
from roads.mercator import project

ZOOMS = (2, 8, 11, 13, 15, 18)
PRIME = 7919


class Group(NamedTuple):
    title: str
    most_growth: float | None  # Of the p95, from the shortest history to the longest.
    paths: list[str]


LISTED = [
    Group(
        "Day, place and search",
        2,
        [
            *("/day/{day}/", "/day/{day}/month/", "/api/v1/days/{day}/", "/api/v1/days/{day}/points/"),
            *("/places/{place}/", "/api/v1/places/{place}/", "/places/{home}/", "/api/v1/places/{home}/"),
            *("/places/", "/places/?q={word}", "/api/v1/places/", "/api/v1/places/?q={word}"),
            *("/places/unnamed/", "/api/v1/unnamed-places/"),
            "/api/v1/place-choices/?q={word}",
        ],
    ),
    Group(
        "Overview, travel and tiles",
        4,
        [
            *("/overview/", "/api/v1/overview/", "/travel/", "/api/v1/travel/"),
            *("/travel/{year}/", "/api/v1/travel/years/{year}/"),
            *(f"/api/v1/history/tiles/{zoom}/{{xy{zoom}}}/" for zoom in ZOOMS),
        ],
    ),
]
WITH_VALUES = [
    *("/commutes/{commute}/", "/api/v1/commutes/{commute}/", "/commutes/?origin={home}&destination={place}"),
    *("/history/?{position}", "/api/v1/history/spot/?{position}", "/api/v1/names/?{position}"),
    *("/base-map/towns/8/{xy8}.json", "/api/v1/zone/?{position}"),
    *("/api/v1/deletion/?what=history", "/api/v1/imports/{upload}/"),
]
# Signing in and out, what is off by default or needs a query, and what has a section of its own.
LEFT_OUT = (
    "/accounts/",
    "/join/",
    "/enter/",
    "/metrics",
    "/api/v1/deletion/",
    "/api/v1/names/",
    "/api/v1/zone/",
    "/api/v1/history/spot/",
    "/ingest/",
    "/api/v1/export/",
)


def groups() -> list[Group]:
    """A route that takes no values is found by itself."""
    listed = {path for group in LISTED for path in group.paths}
    plain = {path for path in _routes(get_resolver()) if "<" not in path and not path.startswith(LEFT_OUT)}
    return [*LISTED, Group("Every other page and API call", None, sorted({*plain, *WITH_VALUES} - listed))]


def _routes(entry: URLResolver | URLPattern, prefix: str = "") -> Iterator[str]:
    route = prefix + str(entry.pattern).removeprefix("^")
    if isinstance(entry, URLPattern):
        yield route
    else:
        for inner in entry.url_patterns:
            yield from _routes(inner, route)


def day_of(history: Loaded, turn: int) -> date:
    """Another day for each turn, from all over the history. Its first and last may be partial, and are left out."""
    days = max((history.last_day - history.first_day).days - 1, 1)
    return history.last_day - timedelta(1 + turn * PRIME % days)


def values_of(history: Loaded) -> dict[str, object]:
    """The hardest cases: the two places with the most visits, and the tiles around the first."""
    person = history.account.person
    home, *others = Place.objects.filter(owner=person).annotate(times=Count("visits")).order_by("-times")
    place = others[0] if others else home
    commute = Commute.objects.filter(owner=person).order_by("start").last()
    xy = project(np.array([[home.lon, home.lat]]))[0]
    return {
        "home": home.key,
        "place": place.key,
        "word": home.town[:3],
        "position": f"lat={home.lat}&lon={home.lon}",
        "commute": to_ms(commute.start) if commute else 0,
        "year": (history.last_day - timedelta(1)).year,
        "upload": history.import_id,
        **{f"xy{zoom}": "/".join(map(str, (xy * 2**zoom).astype(int))) for zoom in ZOOMS},
    }
