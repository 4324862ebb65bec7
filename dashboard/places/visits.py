"""Some visits as a paged list, with their totals."""

from datetime import date
from typing import Any, TypedDict

from django.core.paginator import Page, Paginator
from django.db.models import Count, Max, Min, QuerySet, Sum
from drf_spectacular.utils import OpenApiParameter

from dashboard.day.items import VisitView, visit_view

PER_PAGE = 20
PAGE_PARAMETER = OpenApiParameter("page", int, description=f"From 1, with {PER_PAGE} to a page.")


class Paged(TypedDict):
    count: int
    page: int


class ListedVisit(VisitView):
    seconds: float  # Within the range.


class VisitList(Paged):
    seconds: float
    first_date: date | None
    last_date: date | None
    visits: list[ListedVisit]


def visit_list(visits: QuerySet[Any], page_number: str | None) -> VisitList:
    """The visits are those of `totals.visits_in`. The newest come first."""
    whole = visits.aggregate(
        count=Count("*"), total=Sum("seconds", default=0.0), first=Min("start_date"), last=Max("end_date")
    )
    page = page_of(whole["count"], page_number)
    rows = visits.prefetch_related("place").defer("position").order_by("-start")
    shown = rows[max(page.start_index() - 1, 0) : page.end_index()]
    return {
        "count": whole["count"],
        "page": page.number,
        "seconds": whole["total"],
        "first_date": whole["first"],
        "last_date": whole["last"],
        "visits": [{**visit_view(visit), "seconds": visit.seconds} for visit in shown],
    }


def page_of(count: int, number: str | int | None) -> Page:
    return Paginator(range(count), PER_PAGE).get_page(number)


def pager_of(paged: Paged) -> Page:
    return page_of(paged["count"], paged["page"])
