"""The downloads that a page lists."""

from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from dashboard.exports.results import RESULT_FORMATS
from dashboard.frame.ranges import DateRange
from ingest.exports.points import POINT_FORMATS

FORMAT_NAMES = {"csv": "CSV", "gpx": "GPX", "geojson": "GeoJSON", "kml": "KML"}


class Offer(NamedTuple):
    title: str
    description: str
    icon: str
    links: dict[str, str]  # By the format's name.


def point_links(query: dict[str, str]) -> dict[str, str]:
    return {FORMAT_NAMES[kind]: reverse("api-export-points", args=[kind], query=query) for kind in POINT_FORMATS}


def offers(dates: DateRange) -> list[Offer]:
    def links(table: str) -> dict[str, str]:
        return {
            FORMAT_NAMES[kind]: reverse("api-export-results", args=[table, kind], query=dates.query)
            for kind in RESULT_FORMATS
        }

    return [
        Offer(
            _("Points"), _("Every position, in a form that imports again."), "locate-fixed", point_links(dates.query)
        ),
        Offer(_("Visits"), _("Where you stayed and when, with names and notes."), "clock", links("visits")),
        Offer(_("Places"), _("Each place, with its visits and the time spent there."), "map-pin", links("places")),
        Offer(_("Trips"), _("Mode, distance and path, flights included."), "route", links("trips")),
        Offer(_("Commutes"), _("Between home and work, with the route of each."), "briefcase", links("commutes")),
    ]
