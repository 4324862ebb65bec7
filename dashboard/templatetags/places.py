from django import template
from django.contrib.gis.geos import Point
from django.utils import dateformat
from django.utils.html import format_html
from django.utils.translation import gettext as _

from accounts.access import person_of
from analysis.core.places.items import Role
from dashboard.home.periods import left_on
from dashboard.totals import PlaceTotal

register = template.Library()


@register.simple_tag(takes_context=True)
def until_when(context: template.RequestContext, place: PlaceTotal) -> str:
    """Tells a former home or workplace from the present one, which has the same name."""
    if place["role"] not in (Role.HOME, Role.WORK):
        return ""
    left = left_on(person_of(context.request), place["role"], Point(place["lon"], place["lat"], srid=4326))
    if left is None:
        return ""
    return format_html(' <span class="aside">{}</span>', _("until %s") % dateformat.format(left, "M Y"))
