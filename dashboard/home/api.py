from typing import TypedDict

from django.contrib.gis.db.models.functions import Distance
from django.db.models import Count, Q
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import owned, person_of
from analysis.lookup import place_by_key
from analysis.models import Place
from analysis.models.places import title_in_sql
from analysis.schedule import is_pending
from dashboard import totals
from dashboard.frame.ranges import RANGE_PARAMETERS, DateRange
from dashboard.frame.replies import replies_with
from dashboard.home.periods import HomeAndWork, home_and_work
from ingest.quota import count_points

MOST_CHOICES = 30


class HistorySummary(HomeAndWork):
    points: int
    analysis_pending: bool


@replies_with(HistorySummary)
@api_view()
def summary(request: Request) -> Response:
    """How many points are stored, whether their analysis is finished, and each period of home and work."""
    person = person_of(request)
    # Asked first, so that a reply that says "finished" also holds the finished results.
    pending = is_pending(person.pk)
    return Response({"points": count_points(person.pk), "analysis_pending": pending, **home_and_work(person)})


class TimeSpent(TypedDict):
    home_s: float
    work_s: float
    elsewhere_s: float
    places: list[totals.PlaceTotal]


@replies_with(TimeSpent, parameters=RANGE_PARAMETERS)
@api_view()
def time_spent(request: Request) -> Response:
    """Time at home, at work and elsewhere in a range, and the places visited, longest first."""
    person, dates = person_of(request), DateRange.of(request)
    by_role = {f"{role}_s": seconds for role, seconds in totals.time_by_role(person, dates)._asdict().items()}
    return Response({**by_role, "places": totals.time_by_place(person, dates)})


class ChoiceQuery(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, help_text="Part of a name or a town.")
    near = serializers.CharField(default="", allow_blank=True, help_text="The key of a place to sort from.")


class PlaceChoiceSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="title")
    distance_m = serializers.FloatField(source="away.m", default=None, allow_null=True)
    visit_count = serializers.IntegerField(default=None, allow_null=True)

    class Meta:
        model = Place
        fields = ["key", "name", "town", "lat", "lon", "distance_m", "visit_count"]


@extend_schema(parameters=[ChoiceQuery], responses=PlaceChoiceSerializer(many=True))
@api_view()
def place_choices(request: Request) -> Response:
    """A short list of places to pick from: the nearest to a given one, or else the most visited."""
    query = ChoiceQuery(data=request.query_params)
    query.is_valid(raise_exception=True)
    text = query.validated_data["q"]
    places = owned(Place, request).alias(shown=title_in_sql())
    places = places.filter(Q(shown__icontains=text) | Q(town__icontains=text), hidden=False)
    if origin := place_by_key(person_of(request), query.validated_data["near"]):
        places = places.annotate(away=Distance("position", origin.position)).order_by("away")
    else:
        places = places.annotate(visit_count=Count("visits")).order_by("-visit_count", "key")
    return Response(PlaceChoiceSerializer(places[:MOST_CHOICES], many=True).data)
