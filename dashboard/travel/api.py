from django.http import Http404, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import person_of
from base.text import csv_lines
from dashboard.frame.ranges import EARLIEST, LATEST, RANGE_PARAMETERS, DateRange
from dashboard.frame.replies import download, replies_with
from dashboard.travel import report

TABLES = {"countries": report.country_rows, "towns": report.town_rows}


@replies_with(report.TravelSummary, parameters=RANGE_PARAMETERS)
@api_view()
def travel(request: Request) -> Response:
    """Journeys, days in each country and town, and days at the workplace.

    A date counts for every country in which you had a visit, took off or landed. Changes of plane are in `transfers`.
    """
    return Response(report.travel(person_of(request), DateRange.of(request)))


@replies_with(report.Review, operation_id="travel_year_retrieve")
@api_view()
def review(request: Request, year: int) -> Response:
    """A year in review."""
    return Response(report.review(person_of(request), known_year(year)))


class DaysExport(APIView):
    @extend_schema(
        operation_id="travel_days_export",
        parameters=[OpenApiParameter("table", str, "path", enum=list(TABLES)), *RANGE_PARAMETERS],
        responses={(200, "text/csv"): OpenApiTypes.STR},
    )
    def get(self, request: Request, table: str) -> StreamingHttpResponse:
        """Days in each country or town, a row for each year."""
        rows = TABLES[table](person_of(request), DateRange.of(request))
        return download([csv_lines(rows)], table, "csv")


def known_year(year: int) -> int:
    if not EARLIEST.year <= year <= LATEST.year:
        raise Http404
    return year
