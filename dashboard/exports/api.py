from django.http import StreamingHttpResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts.access import owned_or_404, person_of
from accounts.holdings import write_archive
from accounts.models import Device
from dashboard.exports.dates import selection_of
from dashboard.exports.results import RESULT_FORMATS, TABLES, export_results
from dashboard.frame.ranges import RANGE_PARAMETERS, DateRange
from dashboard.frame.replies import MEDIA_TYPES, download
from ingest.exports.points import POINT_FORMATS, export_points


class DeviceQuery(serializers.Serializer):
    device = serializers.IntegerField(required=False, help_text="Only this device's points.")


def _in_path(name: str, *choices: str) -> OpenApiParameter:
    return OpenApiParameter(name, str, OpenApiParameter.PATH, enum=choices)


def _files(*extensions: str) -> dict[tuple[int, str], OpenApiTypes]:
    return {
        (200, MEDIA_TYPES[extension]): OpenApiTypes.OBJECT if extension == "geojson" else OpenApiTypes.BINARY
        for extension in extensions
    }


def _file_name(subject: str, dates: DateRange) -> str:
    return "-".join([subject, *(f"{end}-{day}" for end, day in dates.query.items())])


class PointsExport(APIView):
    @extend_schema(
        operation_id="export_points",
        parameters=[_in_path("extension", *POINT_FORMATS), *RANGE_PARAMETERS, DeviceQuery],
        responses=_files(*POINT_FORMATS),
    )
    def get(self, request: Request, extension: str) -> StreamingHttpResponse:
        """Every point, rejected ones included, in a form that imports again."""
        person, dates, query = person_of(request), DateRange.of(request), DeviceQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        if (device_id := query.validated_data.get("device")) is not None:
            owned_or_404(Device, request, pk=device_id)
        span = selection_of(person, dates)
        chunks = export_points(person.pk, extension, span.start_ms, span.end_ms, device_id)
        return download(chunks, _file_name("points", dates), extension)


class ResultsExport(APIView):
    @extend_schema(
        operation_id="export_results",
        parameters=[_in_path("table", *TABLES), _in_path("extension", *RESULT_FORMATS), *RANGE_PARAMETERS],
        responses=_files(*RESULT_FORMATS),
    )
    def get(self, request: Request, table: str, extension: str) -> StreamingHttpResponse:
        """The visits and places that touch the range, or the trips and commutes that start in it."""
        dates = DateRange.of(request)
        return download(
            export_results(person_of(request), table, extension, dates), _file_name(table, dates), extension
        )


class ArchiveExport(APIView):
    @extend_schema(operation_id="export_archive", responses=_files("zip"))
    def get(self, request: Request) -> StreamingHttpResponse:
        """The whole account. To restore it, here or on another server, import it like any file."""
        return download(write_archive(person_of(request).pk), f"archive-{timezone.now():%Y-%m-%d}", "zip")
