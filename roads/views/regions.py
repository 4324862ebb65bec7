"""The admins' page and API for regions."""

from typing import Any

from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import admin_of
from ingest.imports.receiving import prepare_for_upload
from roads import regions
from roads.extracts import MAX_EXTRACT_BYTES, TOO_LARGE
from roads.models import Region
from roads.serializers import ExtractSerializer, NewRegionSerializer, RegionSerializer


@require_safe
def regions_page(request: HttpRequest) -> HttpResponse:
    admin_of(request)
    listed = list(Region.objects.all())
    context = {"regions": listed, "is_building": any(region.next_build for region in listed)}
    return render(request, "roads/regions.html", context)


class RegionsView(APIView):
    permission_classes = [IsAdminUser]

    def extract_sent(self, serializer_class: type[ExtractSerializer]) -> dict[str, Any]:
        length = self.request.META.get("CONTENT_LENGTH", "")
        if length.isdecimal() and int(length) > MAX_EXTRACT_BYTES:
            raise ValidationError({"file": [TOO_LARGE]})
        if self.request.content_type.startswith("multipart/"):
            prepare_for_upload(self.request._request)
        serializer = serializer_class(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data


class RegionList(RegionsView):
    @extend_schema(responses=RegionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The regions, and how far their builds are."""
        return Response(RegionSerializer(Region.objects.all(), many=True).data)

    @extend_schema(request=NewRegionSerializer, responses={201: RegionSerializer})
    def post(self, request: Request) -> Response:
        """Add a region from an OpenStreetMap extract, given as a file or as an address."""
        given = self.extract_sent(NewRegionSerializer)
        name = given.get("name") or regions.name_from(
            given["file"].name if "file" in given else "", given.get("url", "")
        )
        try:
            return Response(_build(Region(name=name), given), status.HTTP_201_CREATED)
        except IntegrityError:
            taken = _("There is already a region called %(name)s. Replace its extract, or choose another name.")
            raise ValidationError({"name": [taken % {"name": name}]}) from None


class RegionDetail(RegionsView):
    @extend_schema(responses=RegionSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """One region, and how far its build is."""
        return Response(RegionSerializer(get_object_or_404(Region, pk=pk)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Remove a region and its files."""
        regions.remove(get_object_or_404(Region, pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)


class RegionExtract(RegionsView):
    @extend_schema(request=ExtractSerializer, responses={202: RegionSerializer})
    def put(self, request: Request, pk: int) -> Response:
        """Replace a region's extract. The old one stays in use until the new one is built."""
        region = get_object_or_404(Region, pk=pk)
        try:
            return Response(_build(region, self.extract_sent(ExtractSerializer)), status.HTTP_202_ACCEPTED)
        except Region.NotUpdated:  # It was removed during the upload.
            raise NotFound from None

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Cancel a build, or dismiss a failed one. A region that was never built is removed."""
        regions.cancel_build(get_object_or_404(Region, pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)


def _build(region: Region, given: dict[str, Any]) -> dict[str, Any]:
    regions.request_build(region, url=given.get("url", ""), upload=given.get("file"))
    return RegionSerializer(region).data
