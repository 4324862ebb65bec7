"""The Commutes page, between home and work or between any two places, and the page of one commute."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import dateformat, timezone
from django.utils.dates import WEEKDAYS_ABBR
from django.views.decorators.http import require_safe

from accounts.access import owned, person_of
from accounts.models import Person
from analysis.core.commutes.candidates import DIRECTIONS
from analysis.core.commutes.routes import Commute
from analysis.models import Period, Place
from analysis.models.commutes import Direction
from analysis.schedule import FITS
from dashboard import totals
from dashboard.commutes import figures
from dashboard.commutes.figures import commute_detail
from dashboard.commutes.forecast import NextQuery, next_commute
from dashboard.commutes.scatter import scatter
from dashboard.commutes.scope import CommuteScope, checked
from dashboard.commutes.under_way import commute_now
from dashboard.frame.ranges import DateRange
from roads.installed import has_roads

ROUTE_TONES = ("info", "out", "flight", "success", "warning", "transport")  # Further routes go without a letter.
RARE = {"letter": "", "tone": "neutral"}
MOST_ROUTES_DRAWN = 40
COMMUTES_PER_PAGE = 10
ENDS = {direction: ends for ends, direction in DIRECTIONS.items()}


@require_safe
def commutes_page(request: HttpRequest) -> HttpResponse:
    scope, dates, now = CommuteScope.of(request), DateRange.of(request), timezone.now()
    person = scope.person
    live = commute_now(person, now)
    coming = next_commute(person, now, **checked(NextQuery, request))
    upcoming = live["under_way"] or coming
    direction = scope.direction or (upcoming["direction"] if upcoming else Direction.TO_WORK)
    both_directions = replace(scope, direction="").within(dates)
    context = _figures(request, scope, [commute for commute in both_directions if commute.route.direction == direction])
    context |= {
        "dates": dates,
        "direction": direction,
        "hours": _hours(both_directions),
        "next": coming,
        "expected": coming and context["marks"].get(coming["route"]["id"]),
        "roles": set(owned(Period, request).values_list("role", flat=True)),
        **live,
    }
    context["drawn"]["ends"] = ENDS[direction]
    if under_way := live["under_way"]:
        context["drawn"]["position"] = under_way["position"] | {"mode": under_way["route"]["mode"]}
        context["drawn"]["other"] = under_way["other_route"] and under_way["other_route"]["path"]
    return render(request, "commutes/home_and_work.html", context)


@require_safe
def between_page(request: HttpRequest) -> HttpResponse:
    scope, dates = CommuteScope.of(request), DateRange.of(request)
    commutes = scope.within(dates) if scope.places else []
    origin, destination = scope.places or (None, None)
    places = owned(Place, request).alias(count=Count("visits")).filter(hidden=False)
    # One cannot travel often to a place seen once, and most places are such.
    places = places.filter(Q(count__gt=1) | Q(pk__in=[place.pk for place in scope.places or ()]))
    context = _figures(request, scope, commutes)
    context |= {
        "dates": dates,
        "hours": _hours(commutes),
        "origin": origin,
        "destination": destination,
        "places": list(totals.place_views(places.order_by("-count", "key")).values()),
    }
    context["drawn"]["names"] = [place.title for place in scope.places or ()]
    return render(request, "commutes/between.html", context)


@require_safe
def commute_page(request: HttpRequest, time_ms: int) -> HttpResponse:
    scope = CommuteScope.of(request)
    commute = commute_detail(scope, time_ms)
    ends = ENDS.get(commute["direction"])
    drawn = {"commute": commute, "ends": ends, "names": [place.title for place in scope.places or ()]}
    context = {"commute": commute, "places": scope.places, "drawn": drawn, **_roads(request)}
    return render(request, "commutes/commute.html", context)


def _figures(request: HttpRequest, scope: CommuteScope, commutes: Sequence[Commute]) -> dict[str, Any]:
    person, routes, usual = scope.person, figures.route_views(commutes), scope.since_last_move(commutes)
    # The present routes get the first letters, however long an earlier home was lived in.
    present = {commute.route.key for commute in usual}
    routes.sort(key=lambda route: route["id"] not in present)
    marks = dict.fromkeys((route["id"] for route in routes), RARE) | {
        route["id"]: {"letter": letter, "tone": tone}
        for route, letter, tone in zip(routes, ascii_uppercase, ROUTE_TONES, strict=False)
    }
    marked = [{**route, **marks[route["id"]]} for route in routes]
    page = Paginator(commutes[::-1], COMMUTES_PER_PAGE).get_page(request.GET.get("page"))
    week = sorted(figures.weekday_views(usual), key=lambda day: (day["weekday"] - person.week_start) % 7)
    return {
        "routes": marked[: len(ROUTE_TONES)],
        "rare_count": sum(route["commutes"] for route in routes[len(ROUTE_TONES) :]),
        "marks": marks,
        "has_unfitted": any(not route["fitted"] for route in routes[: len(ROUTE_TONES)]),
        "scatter": scatter(commutes, {key: mark["tone"] for key, mark in marks.items()}, person),
        "weekdays": [{**day, **marks[day["route"]], **_day_texts(day, person)} for day in week],
        "usual_since": figures.moved_on(usual, commutes),
        "has_bad_weekdays": any(day["bad_day_s"] for day in week),
        "page": page,
        "listed": [{**figures.commute_view(commute), **marks[commute.route.key]} for commute in page],
        "drawn": {"routes": marked[:MOST_ROUTES_DRAWN]},
        **_roads(request),
    }


def _day_texts(day: figures.WeekdayView, person: Person) -> dict[str, Any]:
    return {"name": WEEKDAYS_ABBR[day["weekday"]], "departure": figures.clock_text(day["departure"], person)}


def _roads(request: HttpRequest) -> dict[str, bool]:
    owner_id = person_of(request).pk
    return {"is_fitting": FITS.jobs(owner_id).exists(), "has_roads": has_roads(owner_id)}


def _hours(commutes: Sequence[Commute]) -> dict[str, Any]:
    months = figures.month_views(commutes)
    rows = [(dateformat.format(month["month"], "M ’y"), month["seconds"] / 3600) for month in months]
    return {"rows": rows, "total_s": sum(month["seconds"] for month in months)}
