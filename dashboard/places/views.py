"""The pages of places, and the same through the API."""

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import person_of
from dashboard.frame import labels
from dashboard.frame.ranges import RANGE_PARAMETERS, DateRange
from dashboard.frame.replies import replies_with
from dashboard.places.detail import PlaceDetail, place_detail
from dashboard.places.inbox import Inbox, InboxQuery, inbox_of, suggestions_for, unnamed_places, usual_time
from dashboard.places.search import KINDS, SORTS, PlaceList, PlaceQuery, search_places
from dashboard.places.visits import PAGE_PARAMETER, pager_of

DRAWN_FIELDS = ("key", "name", "lat", "lon", "radius_m", "role", "category", "hidden_by")


@require_safe
def places_page(request: HttpRequest) -> HttpResponse:
    query, dates = PlaceQuery(data=request.GET), DateRange.of(request)
    if not query.is_valid():
        raise BadRequest(_("That is not a search that this page knows."))
    found = search_places(person_of(request), dates, query.validated_data, request.GET.get("page"))
    context = {"dates": dates, "query": query.validated_data, "sorts": SORTS, "kinds": KINDS}
    context["unnamed_count"] = unnamed_places(person_of(request)).count()
    return render(request, "places/places.html", context | {"found": found, "pager": pager_of(found)})


@require_safe
def inbox_page(request: HttpRequest) -> HttpResponse:
    person, query = person_of(request), InboxQuery(data=request.GET)
    if not query.is_valid():
        raise BadRequest(_("That is not a list that this page knows."))
    inbox = inbox_of(person, query.validated_data["skip"], query.validated_data["all"])
    context = {
        "inbox": inbox,
        "query": query.validated_data,
        "named_percent": _percent(inbox["named_share"]),
        "percent_after": _percent(inbox["share_after"]),
    }
    for place in inbox["places"][:1]:
        context |= {"place": place, "suggestions": suggestions_for(person, place), "usual": usual_time(person, place)}
    return render(request, "places/inbox.html", context)


def _percent(share: float | None) -> int:
    """Rounded down, so that 100 means all."""
    return int(round(100 * (share or 0), 2))


@require_safe
def place_page(request: HttpRequest, key: str) -> HttpResponse:
    place = place_detail(person_of(request), key, request.GET.get("page"))
    drawn = {name: value for name, value in place.items() if name in DRAWN_FIELDS}
    context = {"place": place, "pager": pager_of(place), "drawn": drawn, "categories": labels.CATEGORIES}
    return render(request, "places/place.html", context)


@replies_with(PlaceList, parameters=[PlaceQuery, PAGE_PARAMETER, *RANGE_PARAMETERS], operation_id="places_list")
@api_view()
def places(request: Request) -> Response:
    """Search the places that you visited in a range. Case and accents do not matter."""
    query = PlaceQuery(data=request.query_params)
    query.is_valid(raise_exception=True)
    return Response(
        search_places(person_of(request), DateRange.of(request), query.validated_data, request.GET.get("page"))
    )


@replies_with(Inbox, parameters=[InboxQuery])
@api_view()
def inbox(request: Request) -> Response:
    """The places without a name that have had the most time: up to ten, and no more than bring the share to 90%."""
    query = InboxQuery(data=request.query_params)
    query.is_valid(raise_exception=True)
    return Response(inbox_of(person_of(request), query.validated_data["skip"], query.validated_data["all"]))


@replies_with(PlaceDetail, parameters=[PAGE_PARAMETER])
@api_view()
def place(request: Request, key: str) -> Response:
    """A place, its visits (newest first) and, in `week`, its seconds by local weekday (from Monday) and hour.

    To change it, post a correction with its position as `at`.
    """
    return Response(place_detail(person_of(request), key, request.GET.get("page")))
