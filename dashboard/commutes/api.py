from typing import TypedDict

from django.utils import timezone
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import person_of
from dashboard.commutes import figures
from dashboard.commutes.figures import CommuteDetail, commute_detail
from dashboard.commutes.forecast import NextCommute, NextQuery, next_commute
from dashboard.commutes.scope import CommuteQuery, CommuteScope, checked
from dashboard.commutes.under_way import CommuteNow, commute_now
from dashboard.frame.ranges import RANGE_PARAMETERS, DateRange
from dashboard.frame.replies import replies_with


class Commutes(TypedDict):
    routes: list[figures.RouteView]
    weekdays: list[figures.WeekdayView]
    months: list[figures.MonthView]
    commutes: list[figures.CommuteView]


class ComingCommute(TypedDict):
    next: NextCommute | None


@replies_with(Commutes, parameters=[CommuteQuery, *RANGE_PARAMETERS], operation_id="commutes_list")
@api_view()
def commutes(request: Request) -> Response:
    """Commutes with their routes, the usual one for each weekday (Monday is 0), and the time spent by month."""
    scope = CommuteScope.of(request)
    found = scope.within(DateRange.of(request))
    return Response(
        {
            "routes": figures.route_views(found),
            "weekdays": figures.weekday_views(scope.since_last_move(found)),
            "months": figures.month_views(found),
            "commutes": [figures.commute_view(commute) for commute in found],
        }
    )


@replies_with(CommuteDetail, parameters=[CommuteQuery])
@api_view()
def one_commute(request: Request, time_ms: int) -> Response:
    """One commute with its path, points and waypoints. Its id, or any other millisecond within it, names it."""
    return Response(commute_detail(CommuteScope.of(request), time_ms))


@replies_with(ComingCommute, parameters=[NextQuery])
@api_view()
def coming(request: Request) -> Response:
    """The next usual commute, and when to leave to arrive in time nine days in ten. Null where too little is known."""
    return Response({"next": next_commute(person_of(request), timezone.now(), **checked(NextQuery, request))})


@replies_with(CommuteNow)
@api_view()
def now(request: Request) -> Response:
    """The commute under way, if any: how far behind its usual pace, and if well behind, the best other route."""
    return Response(commute_now(person_of(request), timezone.now()))
