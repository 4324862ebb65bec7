"""The Flights page, and the same through the API."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import person_of
from base.times import to_ms
from dashboard.flights.log import Flight, FlightLog, flight_log
from dashboard.frame.ranges import RANGE_PARAMETERS, DateRange
from dashboard.frame.replies import replies_with

FLIGHTS_PER_PAGE = 25


@require_safe
def flights_page(request: HttpRequest) -> HttpResponse:
    dates = DateRange.of(request)
    log = flight_log(person_of(request), dates)
    page = Paginator(log["flights"], FLIGHTS_PER_PAGE).get_page(request.GET.get("page"))
    arcs = {_arc_key(flight): flight["path"] for flight in log["flights"]}
    context = {
        "dates": dates,
        "log": log,
        "page": page,
        "listed": [_listed(flight) for flight in page],
        "drawn": {"arcs": arcs, "airports": log["airports"]},
    }
    return render(request, "flights/flights.html", context)


@replies_with(FlightLog, parameters=RANGE_PARAMETERS)
@api_view()
def flights(request: Request) -> Response:
    """Flights, the latest first, in local times. Each path is a great circle, unbroken at the date line."""
    return Response(flight_log(person_of(request), DateRange.of(request)))


def _arc_key(flight: Flight) -> str:
    """The same there and back, so that each arc is sent and drawn once."""
    return "-".join(
        sorted(end["code"] or f"{end['lat']:.2f},{end['lon']:.2f}" for end in (flight["from"], flight["to"]))
    )


def _listed(flight: Flight) -> dict[str, Any]:
    days = (flight["end"].date() - flight["start"].date()).days
    return {
        **flight,
        "arc": _arc_key(flight),
        "day_change": f"{days:+}".replace("-", "−") if days else "",
        "middle_ms": (to_ms(flight["start"]) + to_ms(flight["end"])) // 2,
    }
