from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import generics, serializers, status
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import StoresOnlyAfterOptIn, owned, owned_or_404, person_of
from base.disk import is_disk_full
from ingest import quota
from ingest.archive.records import MANIFEST
from ingest.imports import actions
from ingest.imports.actions import validate_zone
from ingest.imports.receiving import NoRoom, prepare_for_upload
from ingest.models import Import


class ImportSerializer(serializers.ModelSerializer):
    progress = serializers.FloatField(help_text="From 0 to 1.")
    message = serializers.CharField(allow_blank=True)
    skipped_by_reason = serializers.DictField(child=serializers.IntegerField())
    can_cancel = serializers.BooleanField()
    can_undo = serializers.BooleanField()
    can_retry = serializers.BooleanField()
    can_remove = serializers.BooleanField()

    class Meta:
        model = Import
        fields = [
            *("id", "file_name", "size_bytes", "time_zone", "created_at", "state", "progress"),
            *("added", "duplicates", "skipped", "skipped_by_reason", "first", "last", "message", "cause"),
            *("can_cancel", "can_undo", "can_retry", "can_remove"),
        ]


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    time_zone = serializers.CharField(
        default="", allow_blank=True, validators=[validate_zone], help_text="For times that name no zone. Default: UTC."
    )


class ImportPagination(LimitOffsetPagination):
    default_limit = 100
    max_limit = 1000


@extend_schema(tags=["imports"])
class ImportList(generics.ListAPIView):
    """Your imports, newest first."""

    permission_classes = [StoresOnlyAfterOptIn]
    parser_classes = [MultiPartParser]
    serializer_class = ImportSerializer
    pagination_class = ImportPagination

    def get_queryset(self) -> QuerySet[Import]:
        return owned(Import, self.request).order_by("-pk")

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(NoRoom() if is_disk_full(exc) else exc)

    @extend_schema(
        request=UploadSerializer,
        responses={
            201: ImportSerializer,
            413: OpenApiResponse(description="The file is larger than the limit, or the account is over its quota."),
            503: OpenApiResponse(description="The server's disk is full."),
        },
    )
    def post(self, request: Request) -> Response:
        """Upload one file, or the files of an unpacked account archive, to be imported in the background."""
        prepare_for_upload(request._request)
        quota.require_room_for_file(person_of(request).pk, int(request.headers["Content-Length"]))
        quota.require_room_for_import(person_of(request).pk)
        upload = UploadSerializer(data=request.data)
        upload.is_valid(raise_exception=True)
        owner_id, time_zone = person_of(request).pk, upload.validated_data["time_zone"]
        files: list[Any] = request.FILES.getlist("file")
        if len(files) == 1:
            row = actions.submit(owner_id, files[0], files[0].name, time_zone)
        elif MANIFEST in (named := {file.name: file for file in files}) and len(named) == len(files):
            row = actions.submit_together(owner_id, named.items(), _("Account archive"), time_zone)
        else:
            raise serializers.ValidationError({"file": [_("Send one file a request, or zip them.")]})
        return Response(ImportSerializer(row).data, status.HTTP_201_CREATED)


@extend_schema(tags=["imports"])
class ImportDetail(generics.RetrieveAPIView):
    """How far an import is, and what it has found."""

    serializer_class = ImportSerializer

    def get_queryset(self) -> QuerySet[Import]:
        return owned(Import, self.request)

    @extend_schema(responses={204: None, 409: OpenApiResponse(description="It is under way, or has added points.")})
    def delete(self, request: Request, pk: int) -> Response:
        """Remove a failed, cancelled or undone import, with its file."""
        actions.remove(self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(
    tags=["imports"],
    request=None,
    responses={202: ImportSerializer, 409: OpenApiResponse(description="The import's state does not allow it.")},
)
class ImportAction(APIView):
    act: Callable[[Import], None]

    def post(self, request: Request, pk: int) -> Response:
        row = owned_or_404(Import, request, pk=pk)
        self.act(row)
        return Response(ImportSerializer(row).data, status.HTTP_202_ACCEPTED)


class CancelImport(ImportAction):
    """Stop an import, and take back what it has added."""

    act = staticmethod(actions.cancel)


class UndoImport(ImportAction):
    """Take back a finished import. Points that another import or a phone also supplied stay."""

    act = staticmethod(actions.undo)


class RetryImport(ImportAction):
    """Run a failed import again, within the week for which its file is kept."""

    permission_classes = [StoresOnlyAfterOptIn]
    act = staticmethod(actions.retry)


class UsageSerializer(serializers.Serializer):
    used = serializers.IntegerField()
    quota = serializers.IntegerField()


class QuotaSerializer(serializers.Serializer):
    points = UsageSerializer()
    file_bytes = UsageSerializer(help_text="Studies, and the uploads of imports that are waiting or have failed.")


@extend_schema(tags=["account"], responses=QuotaSerializer)
class Quota(APIView):
    def get(self, request: Request) -> Response:
        """How much you store, and how much you may."""
        owner_id = person_of(request).pk
        usage = {"points": quota.points_usage(owner_id), "file_bytes": quota.files_usage(owner_id)}
        return Response(QuotaSerializer(usage).data)
