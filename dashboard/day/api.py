from datetime import date
from typing import TypedDict

from drf_spectacular.utils import OpenApiParameter
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import person_of
from analysis.corrections.serializers import PositionSerializer
from dashboard.day.calendar import dates_with_data
from dashboard.day.points import DayPoints, day_points
from dashboard.day.timeline import DayView, day_view
from dashboard.frame.ranges import RANGE_PARAMETERS, DateRange
from dashboard.frame.replies import replies_with
from dashboard.frame.zones import zones_in_child_process

DAY = OpenApiParameter("day", date, "path", description="A local date.")


@replies_with(list[date], parameters=RANGE_PARAMETERS, operation_id="days_list")
@api_view()
def days(request: Request) -> Response:
    """The local dates that have a visit, a trip or a point."""
    return Response(dates_with_data(person_of(request), DateRange.of(request)))


@replies_with(DayView, parameters=[DAY])
@api_view()
def one_day(request: Request, day: date) -> Response:
    """The visits and trips that touch a local date, whole and in local time, and the gaps between them."""
    return Response(day_view(person_of(request), day))


@replies_with(DayPoints, parameters=[DAY])
@api_view()
def points(request: Request, day: date) -> Response:
    """A day's points, with the reason for each rejected one. Past 1,500, close neighbours are left out."""
    person = person_of(request)
    view = day_view(person, day)
    return Response(day_points(person, view["start"], view["end"]))


class ZoneView(TypedDict):
    zone: str


@replies_with(ZoneView, parameters=[PositionSerializer])
@api_view()
def zone(request: Request) -> Response:
    """The time zone at a position, which is the one that a visit there is shown in."""
    position = PositionSerializer(data=request.query_params)
    position.is_valid(raise_exception=True)
    return Response({"zone": zones_in_child_process((position.validated_data["y"], position.validated_data["x"]))[0]})
