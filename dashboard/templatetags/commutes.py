from typing import Any

from django import template

from accounts.access import person_of
from analysis.models.commutes import Direction
from dashboard.commutes.figures import route_views
from dashboard.commutes.scope import CommuteScope
from dashboard.frame.ranges import DateRange

register = template.Library()


@register.inclusion_tag("commutes/usual.html", takes_context=True)
def usual_commute(context: template.RequestContext, dates: DateRange) -> dict[str, Any]:
    """A card with the most used route each way, or nothing if there is no commute in the range."""
    person = person_of(context.request)
    commutes = CommuteScope(person).within(dates)
    most_used = {route["direction"]: route for route in reversed(route_views(commutes))}
    return {
        "user": person,
        "dates": dates,
        "routes": [most_used[direction] for direction in Direction.values if direction in most_used],
        "count": len(commutes),
        "total_s": sum(commute.duration_s for commute in commutes),
    }
