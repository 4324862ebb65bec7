"""The tags and filters that pages share. docs/design.md shows them in use."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import template
from django.contrib.gis.geos import Point
from django.utils import dateformat
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from accounts.access import person_of
from analysis.core.places.items import Role
from analysis.models.commutes import Direction
from dashboard.commutes.figures import moved_on, route_views
from dashboard.commutes.scope import CommuteScope
from dashboard.frame import labels, ranges, units
from dashboard.frame.icons import SYMBOLS, icon_svg
from dashboard.frame.navigation import links_for
from dashboard.frame.progress import AnalysisProgress, progress_of
from dashboard.frame.ranges import DateRange
from dashboard.frame.zones import local_now
from dashboard.home.periods import left_on
from dashboard.totals import PlaceTotal

register = template.Library()


register.simple_tag(icon_svg, name="icon")
register.filter("distance", units.distance)
register.filter("duration", units.duration)
register.filter("clock", units.clock)
register.filter("day", units.day)


@register.simple_tag
def symbol(tone: str) -> SafeString:
    """The icon of a role, a mode or a category."""
    return icon_svg(SYMBOLS[tone or "place"])


@register.simple_tag
def symbol_tones() -> list[str]:
    return list(SYMBOLS)


@register.filter
def label(tone: str) -> str:
    """The name of a role, a mode or a category."""
    names: dict[Any, Any] = labels.MODES | labels.ROLES | labels.CATEGORIES
    return names.get(tone, "")


@register.filter
def in_zone(moment: datetime, zone: str) -> datetime:
    return moment.astimezone(ZoneInfo(zone))


@register.inclusion_tag("partials/navigation.html", takes_context=True)
def navigation(context: template.RequestContext) -> dict[str, Any]:
    return {"user": context.request.user, **links_for(context.request)}


@register.inclusion_tag("partials/range_picker.html", takes_context=True)
def range_picker(context: template.RequestContext, chosen: ranges.DateRange) -> dict[str, Any]:
    person = person_of(context.request)
    return ranges.picker(context.request, chosen, ranges.presets(local_now(person).date(), person.week_start))


@register.simple_tag(takes_context=True)
def analysis_progress(context: template.RequestContext) -> AnalysisProgress:
    return progress_of(person_of(context.request))


@register.inclusion_tag("commutes/usual.html", takes_context=True)
def usual_commute(context: template.RequestContext, dates: DateRange) -> dict[str, Any]:
    """A card with the most used route each way, or nothing if there is no commute in the range."""
    person = person_of(context.request)
    in_range = CommuteScope(person).within(dates)
    commutes = CommuteScope(person).since_last_move(in_range)
    most_used = {route["direction"]: route for route in reversed(route_views(commutes))}
    return {
        "user": person,
        "dates": dates,
        "routes": [most_used[direction] for direction in Direction.values if direction in most_used],
        "usual_since": moved_on(commutes, in_range),
        "count": len(commutes),
        "total_s": sum(commute.duration_s for commute in commutes),
    }


@register.simple_tag(takes_context=True)
def until_when(context: template.RequestContext, place: PlaceTotal) -> str:
    """Tells a former home or workplace from the present one, which has the same name."""
    if place["role"] not in (Role.HOME, Role.WORK):
        return ""
    left = left_on(person_of(context.request), place["role"], Point(place["lon"], place["lat"], srid=4326))
    if left is None:
        return ""
    return format_html(' <span class="aside">{}</span>', _("until %s") % dateformat.format(left, "M Y"))
