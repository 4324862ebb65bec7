from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import person_of
from dashboard.frame import labels
from dashboard.frame.ranges import DateRange
from dashboard.places.detail import place_detail
from dashboard.places.search import KINDS, SORTS, PlaceQuery, search_places
from dashboard.places.visits import pager_of

DRAWN_FIELDS = ("key", "name", "lat", "lon", "radius_m", "role", "category", "hidden_by")


@require_safe
def places_page(request: HttpRequest) -> HttpResponse:
    query, dates = PlaceQuery(data=request.GET), DateRange.of(request)
    if not query.is_valid():
        raise BadRequest(_("That is not a search that this page knows."))
    found = search_places(person_of(request), dates, query.validated_data, request.GET.get("page"))
    context = {"dates": dates, "query": query.validated_data, "sorts": SORTS, "kinds": KINDS}
    return render(request, "places/places.html", context | {"found": found, "pager": pager_of(found)})


@require_safe
def place_page(request: HttpRequest, key: str) -> HttpResponse:
    place = place_detail(person_of(request), key, request.GET.get("page"))
    drawn = {name: value for name, value in place.items() if name in DRAWN_FIELDS}
    context = {"place": place, "pager": pager_of(place), "drawn": drawn, "categories": labels.CATEGORIES}
    return render(request, "places/place.html", context)
