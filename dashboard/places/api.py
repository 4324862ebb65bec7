from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import person_of
from dashboard.frame.ranges import RANGE_PARAMETERS, DateRange
from dashboard.frame.schema import replies_with
from dashboard.places.detail import PlaceDetail, place_detail
from dashboard.places.search import PlaceList, PlaceQuery, search_places
from dashboard.places.visits import PAGE_PARAMETER


@replies_with(PlaceList, parameters=[PlaceQuery, PAGE_PARAMETER, *RANGE_PARAMETERS], operation_id="places_list")
@api_view()
def places(request: Request) -> Response:
    """Search the places that you visited in a range. Case and accents do not matter."""
    query = PlaceQuery(data=request.query_params)
    query.is_valid(raise_exception=True)
    return Response(
        search_places(person_of(request), DateRange.of(request), query.validated_data, request.GET.get("page"))
    )


@replies_with(PlaceDetail, parameters=[PAGE_PARAMETER])
@api_view()
def place(request: Request, key: str) -> Response:
    """A place, its visits (newest first) and, in `week`, its seconds by local weekday (from Monday) and hour.

    To change it, post a correction with its position as `at`.
    """
    return Response(place_detail(person_of(request), key, request.GET.get("page")))
