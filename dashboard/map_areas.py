"""The question about downloading maps, the download's progress, and the tiles that it brought."""

from enum import StrEnum
from typing import Any

from django.conf import settings
from django.db.models import Count, Min, Q, Sum
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import person_of
from analysis.map_areas.wanted import answer, choice_of, may_download, squares_needed
from analysis.schedule import SQUARES
from roads.mercator import Tile
from roads.models import Square
from roads.squares import stored
from roads.squares.grid import LAST_ZOOM, SQUARE_ZOOM, WIDE_ZOOM, WORLD, square_of
from roads.squares.source import MESSAGES, Problem, host_of
from roads.views.lookups import VECTOR_TILE, tile_response
from together.shares import shared_with

# Between town and country. The estimate must not depend on what the server holds for others.
USUAL_SQUARE_BYTES = 5_000_000
WORLD_BYTES = 60_000_000


class State(StrEnum):
    FORBIDDEN = "forbidden"
    UNASKED = "unasked"
    OFF = "off"
    RUNNING = "running"
    RETRYING = "retrying"
    DONE = "done"


class MapAreasSerializer(serializers.Serializer[Any]):
    download = serializers.BooleanField(help_text="Whether you agree to the download.")
    state = serializers.ChoiceField(list(State), read_only=True)
    host = serializers.CharField(read_only=True, help_text="Who sees the squares. Empty if the source is a local file.")
    squares = serializers.IntegerField(read_only=True, help_text="How many your history needs.")
    downloaded = serializers.IntegerField(read_only=True)
    size_bytes = serializers.IntegerField(read_only=True, help_text="Of those that were downloaded.")
    expected_bytes = serializers.IntegerField(read_only=True, help_text="A rough estimate for all of them.")
    next_at = serializers.DateTimeField(read_only=True, allow_null=True, help_text="When new places get theirs.")
    problem = serializers.ChoiceField(list(Problem), read_only=True, allow_blank=True)
    message = serializers.CharField(read_only=True)


class HeldSquaresSerializer(serializers.Serializer[Any]):
    tiles = serializers.CharField(help_text="The tiles' address, with {z}, {x} and {y}.")
    squares = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()), help_text="The z, x and y of each."
    )


def state_of(owner_id: int) -> State:
    if not settings.MAP_SOURCE:
        return State.FORBIDDEN
    choice = choice_of(owner_id)
    if choice is None or not may_download(choice):
        return State.OFF if choice and not choice.download else State.UNASKED
    if not SQUARES.jobs(owner_id).exists():
        return State.DONE
    return State.RETRYING if choice.problem else State.RUNNING


def progress_of(owner_id: int) -> dict[str, Any]:
    state, choice = state_of(owner_id), choice_of(owner_id)
    figures = stored.rows_of(owner_id).aggregate(
        squares=Count("pk"),
        downloaded=Count("pk", Q(due_at=None)),
        next_at=Min("due_at", filter=Q(due_at__gt=timezone.now())),
        size_bytes=Sum("size_bytes", default=0),
    )
    if state in (State.UNASKED, State.OFF):
        figures["squares"] = max(len(squares_needed(owner_id)), figures["downloaded"])
    missing_bytes = (figures["squares"] - figures["downloaded"]) * USUAL_SQUARE_BYTES
    problem = choice.problem if choice and state == State.RETRYING else ""
    return figures | {
        "download": may_download(choice),
        "state": state,
        "host": host_of(settings.MAP_SOURCE),
        "expected_bytes": figures["size_bytes"] + missing_bytes + (0 if figures["downloaded"] else WORLD_BYTES),
        "problem": problem,
        "message": _(MESSAGES[Problem(problem)]) if problem else "",
    }


class MapAreas(APIView):
    @extend_schema(responses=MapAreasSerializer)
    def get(self, request: Request) -> Response:
        """Whether maps of the areas where you have been are downloaded, and how far that is."""
        return Response(MapAreasSerializer(progress_of(person_of(request).pk)).data)

    @extend_schema(request=MapAreasSerializer, responses=MapAreasSerializer)
    def put(self, request: Request) -> Response:
        """Say yes, which also gets whatever is waiting at once, or no, which keeps what was downloaded.

        The host sees this server's address and squares of 10 to 20 km, and never a position or a time.
        """
        given = MapAreasSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        if given.validated_data["download"] and not settings.MAP_SOURCE:
            raise PermissionDenied(_("An admin has turned map downloads off on this server."))
        answer(person_of(request).pk, download=given.validated_data["download"])
        return self.get(request)

    @extend_schema(responses={200: MapAreasSerializer})
    def delete(self, request: Request) -> Response:
        """Say no, and remove what was downloaded."""
        answer(person_of(request).pk, download=False, remove=True)
        return self.get(request)


def _lent_squares(viewer_id: int) -> dict[Tile, int]:
    """A friend's squares around the position that they share just now, and whose each is."""
    shares = shared_with(viewer_id).values_list("lat", "lon", "owner_id")
    shown = [(lat, lon, owner) for lat, lon, owner in shares if lat is not None and lon is not None]
    around = {(Tile.at(lat, lon, zoom), owner) for lat, lon, owner in shown for zoom in (WIDE_ZOOM, SQUARE_ZOOM)}
    held = Square.objects.filter(size_bytes__gt=0)
    return {square: owner for square, owner in around if held.filter(owner_id=owner, key=square.key).exists()}


class HeldSquares(APIView):
    @extend_schema(operation_id="map_area_squares", responses=HeldSquaresSerializer)
    def get(self, request: Request) -> Response:
        """The squares whose tiles you can get: your own, and those around a position that is shared with you."""
        person = person_of(request)
        own = stored.rows_of(person.pk).filter(size_bytes__gt=0).values_list("key", flat=True)
        squares = {*map(Tile.of_key, own), *_lent_squares(person.pk)}
        if squares and Square.objects.filter(owner=None, size_bytes__gt=0).exists():
            squares.add(WORLD)
        tiles = reverse("api-map-area-tile", args=[0, 0, 0]).replace("0/0/0", "{z}/{x}/{y}")
        return Response(HeldSquaresSerializer({"tiles": tiles, "squares": sorted(squares)}).data)


class SquareTile(APIView):
    @extend_schema(operation_id="map_area_tile", responses={(200, VECTOR_TILE): OpenApiTypes.BINARY, 204: None})
    def get(self, request: Request, z: int, x: int, y: int) -> HttpResponse:
        """One tile of the Protomaps basemap, version 4. 204 outside your squares. Looking never downloads anything."""
        viewer_id, tile, gzipped = person_of(request).pk, Tile(z, x, y), None
        if z <= LAST_ZOOM and max(x, y) < 2**z:
            gzipped = stored.gzipped_tile(viewer_id, tile)
            if gzipped is None and (lender_id := _lent_squares(viewer_id).get(square_of(tile))):
                gzipped = stored.gzipped_tile(lender_id, tile)
        return tile_response(request, gzipped, "private, max-age=3600" if gzipped else "no-store")
