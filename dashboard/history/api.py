from typing import TypedDict

import msgspec
from django.http import Http404, HttpResponse
from django.views.decorators.gzip import gzip_page
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import person_of
from dashboard.day.items import PositionView
from dashboard.frame.ranges import RANGE_PARAMETERS, DateRange
from dashboard.frame.replies import replies_with
from dashboard.history.circle import Circle, CircleQuery, Pass, latest_passes, visits_at
from dashboard.history.tiles import TileView, outline, tile_view
from dashboard.places.visits import PAGE_PARAMETER, VisitList, visit_list
from roads.mercator import Tile

MOST_ZOOM = 22


@gzip_page
@replies_with(TileView, parameters=RANGE_PARAMETERS)
@api_view()
def tile(request: Request, z: int, x: int, y: int) -> HttpResponse:
    """One web map tile of your history, with x and y from 0 to 1024 across it and a margin around.

    `lines` has, for each mode, x0, y0, x1, y1 of one segment after another. `heat` has [x, y, seconds] for each cell.
    """
    if z > MOST_ZOOM or max(x, y) >= 2**z:
        raise Http404
    view = tile_view(person_of(request), DateRange.of(request), Tile(z, x, y))
    return HttpResponse(msgspec.json.encode(view), "application/json")


class Outline(TypedDict):
    outline: list[PositionView]


@replies_with(Outline, parameters=RANGE_PARAMETERS)
@api_view()
def extent(request: Request) -> Response:
    """A few positions that frame everything in a range."""
    return Response({"outline": outline(person_of(request), DateRange.of(request))})


class TimesThere(VisitList):
    passes: list[Pass]


@replies_with(TimesThere, parameters=[CircleQuery, PAGE_PARAMETER, *RANGE_PARAMETERS])
@api_view()
def times_there(request: Request) -> Response:
    """The visits around a position, newest first, and the latest trips through it."""
    query = CircleQuery(data=request.query_params)
    query.is_valid(raise_exception=True)
    asked = person_of(request), DateRange.of(request), Circle(**query.validated_data)
    return Response({**visit_list(visits_at(*asked), request.GET.get("page")), "passes": latest_passes(*asked)})
