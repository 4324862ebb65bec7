"""The Overview page, and the same through the API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import person_of
from dashboard.frame.ranges import RANGE_PARAMETERS, DateRange
from dashboard.frame.replies import replies_with
from dashboard.overview.charts import time_shares, work_chart
from dashboard.overview.figures import Overview, overview


@require_safe
def overview_page(request: HttpRequest) -> HttpResponse:
    dates = DateRange.of(request)
    found = overview(person_of(request), dates)
    context = {"dates": dates, "figures": found, "shares": time_shares(found), "work": work_chart(found["work_weeks"])}
    return render(request, "overview/overview.html", context)


@replies_with(Overview, parameters=RANGE_PARAMETERS)
@api_view()
def overview_api(request: Request) -> Response:
    """Time at home, at work and out, hours at work by week, distance by mode, top and new places, recent flights."""
    return Response(overview(person_of(request), DateRange.of(request)))
