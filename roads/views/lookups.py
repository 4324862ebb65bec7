"""The street map and nearby names, for everyone who is signed in."""

import gzip

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import person_of
from roads import files, layout, regions
from roads.installed import installed_names_near
from roads.models import Region
from roads.serializers import NearbyNamesSerializer, PositionQuerySerializer, StreetMapSerializer

VECTOR_TILE = "application/vnd.mapbox-vector-tile"
MAX_NAMES = 12


class NearbyNames(APIView):
    @extend_schema(parameters=[PositionQuerySerializer], responses=NearbyNamesSerializer)
    def get(self, request: Request) -> Response:
        """What a position could be called. There are no names outside the regions and your own squares."""
        position = PositionQuerySerializer(data=request.query_params)
        position.is_valid(raise_exception=True)
        names = installed_names_near(person_of(request).pk, **position.validated_data)
        return Response(NearbyNamesSerializer({"names": names[:MAX_NAMES]}).data)


class StreetMap(APIView):
    @extend_schema(responses=StreetMapSerializer)
    def get(self, request: Request) -> Response:
        """Where there is a street map, and the address of each region's tiles."""
        regions.tidy_local_copies()  # No task runs on a machine that only serves pages.
        return Response(StreetMapSerializer({"regions": Region.objects.installed()}).data)


class StreetTile(APIView):
    @extend_schema(operation_id="street_tile", responses={(200, VECTOR_TILE): OpenApiTypes.BINARY, 204: None})
    def get(self, request: Request, pk: int, z: int, x: int, y: int) -> HttpResponse:
        """One vector tile of a region's street map, at zoom 7 to 14. 204 where there is nothing to draw."""
        build = Region.objects.filter(pk=pk).values_list("build", flat=True).first()
        tile = layout.gzipped_tile(files.local_copy(build, layout.STREET_MAP), z, x, y) if build else None
        return tile_response(request, tile, "private, max-age=86400")  # The address names the build.


def tile_response(request: Request, gzipped: bytes | None, caching: str) -> HttpResponse:
    headers = {"Cache-Control": caching, "Vary": "Accept-Encoding"}
    if gzipped is None:
        return HttpResponse(status=status.HTTP_204_NO_CONTENT, headers=headers)
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(gzipped, VECTOR_TILE, headers={**headers, "Content-Encoding": "gzip"})
    return HttpResponse(gzip.decompress(gzipped), VECTOR_TILE, headers=headers)
