from django.shortcuts import get_object_or_404
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ingest.imports.actions import retry
from ingest.models import Import
from jobs import status as jobs
from jobs.models import Job
from operations.monitoring.snapshot import Snapshot, snapshot
from operations.monitoring.traffic import WINDOWS


class WindowSerializer(serializers.Serializer):
    window = serializers.ChoiceField(list(WINDOWS), default="day", help_text="How far back traffic is counted.")


@extend_schema(tags=["admin"], parameters=[WindowSerializer], responses={200: resolve_type_hint(Snapshot)})
class MonitoringView(APIView):
    permission_classes = [IsAdminUser]

    def get(self, request: Request) -> Response:
        """All that the monitoring page shows."""
        query = WindowSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        return Response(snapshot(WINDOWS[query.validated_data["window"]]))


@extend_schema(tags=["admin"], request=None, responses={204: None})
class RetryImportView(APIView):
    permission_classes = [IsAdminUser]

    def post(self, request: Request, pk: int) -> Response:
        """Queue anyone's failed import again."""
        retry(get_object_or_404(Import, pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(tags=["admin"], request=None, responses={204: None})
class RetryJobView(APIView):
    permission_classes = [IsAdminUser]

    def post(self, request: Request, pk: int) -> Response:
        """Try anyone's failed job again now."""
        jobs.retry(get_object_or_404(Job, pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)
