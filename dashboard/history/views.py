"""All history: a heat map and the travelled lines, and the times spent at whatever position is clicked."""

from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import owned, person_of
from analysis.core.places.items import Role
from analysis.models import Period
from dashboard import totals
from dashboard.frame.progress import progress_of
from dashboard.frame.ranges import DateRange
from dashboard.history.circle import Circle, CircleQuery, latest_passes, visits_at
from dashboard.history.tiles import outline
from dashboard.places.visits import pager_of, visit_list
from dashboard.travel.presence import presence


@require_safe
def history_page(request: HttpRequest) -> HttpResponse:
    person, dates = person_of(request), DateRange.of(request)
    circle = _circle(request)
    drawn = {
        "tiles": reverse("api-history-tile", args=[0, 0, 0]).removesuffix("0/0/0/"),
        "dates": dates.query,
        "revision": progress_of(person)["revision"],
        "outline": outline(person, dates),
        "circle": circle and circle._asdict(),
    }
    if circle:
        visits = visit_list(visits_at(person, dates, circle), request.GET.get("page"))
        shown = {
            "circle": circle,
            "list": visits,
            "pager": pager_of(visits),
            "passes": latest_passes(person, dates, circle),
        }
    else:
        shown = _summary(request, dates)
    return render(request, "history/history.html", {"dates": dates, "drawn": drawn, **shown})


def _circle(request: HttpRequest) -> Circle | None:
    if "lat" not in request.GET:
        return None
    query = CircleQuery(data=request.GET)
    if not query.is_valid():
        raise BadRequest(_("That is not a position on the map."))
    return Circle(**query.validated_data)


def _summary(request: HttpRequest, dates: DateRange) -> dict[str, Any]:
    person = person_of(request)
    modes = totals.distance_by_mode(person, dates)
    return {
        "modes": modes,
        "distance_m": sum(total.distance_m for total in modes.values()),
        "presence": presence(person, dates),
        "home": owned(Period, request).filter(role=Role.HOME).order_by("end").values("lat", "lon").last(),
    }
