"""The tags and filters that every page shares. docs/design.md shows them in use."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import template
from django.utils.safestring import SafeString

from accounts.access import person_of
from dashboard.frame import labels, ranges, units
from dashboard.frame.icons import SYMBOLS, icon_svg
from dashboard.frame.navigation import links_for
from dashboard.frame.progress import AnalysisProgress, progress_of
from dashboard.frame.zones import local_now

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
