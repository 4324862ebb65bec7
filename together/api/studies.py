from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import generics, serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import StoresOnlyAfterOptIn, owned, owned_or_404, person_of
from analysis.core.relate.terms import EVERY_LIMITS_MINUTES, WITHIN_LIMITS_M, Verdict
from ingest.imports.receiving import FORM_OVERHEAD_BYTES, TooLarge, prepare_for_upload
from ingest.quota import require_room_for_file
from together.forgetting import delete_study
from together.models import Study
from together.studies import actions, limits


class StudySerializer(serializers.ModelSerializer):
    within_m = serializers.IntegerField(min_value=WITHIN_LIMITS_M[0], max_value=WITHIN_LIMITS_M[1], required=False)
    every_minutes = serializers.IntegerField(
        min_value=EVERY_LIMITS_MINUTES[0],
        max_value=EVERY_LIMITS_MINUTES[1],
        required=False,
        allow_null=True,
        help_text="Null takes it from the file.",
    )
    state = serializers.CharField(read_only=True, help_text="queued, running, done or failed")
    message = serializers.CharField(read_only=True)

    class Meta:
        model = Study
        read_only_fields = ["id", "name", "created_at", "state", "progress", "message", "used_every_minutes"]
        fields = [*read_only_fields, "within_m", "every_minutes", "null_model"]


class NewStudySerializer(StudySerializer):
    file = serializers.FileField(write_only=True)

    class Meta(StudySerializer.Meta):
        fields = [*StudySerializer.Meta.fields, "file"]


class RelationSerializer(serializers.Serializer):
    a = serializers.CharField()
    b = serializers.CharField()
    moments = serializers.IntegerField(help_text="At which both positions are known.")
    meetings = serializers.IntegerField()
    expected = serializers.FloatField()
    attraction = serializers.FloatField()
    avoidance = serializers.FloatField()
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    needed = serializers.CharField(help_text="With too little data, what would be enough.")
    try_null = serializers.CharField(required=False, help_text="With too little data, a null model that could decide.")


class StudyResultSerializer(StudySerializer):
    individuals = serializers.ListField(child=serializers.CharField(), read_only=True)
    pairs = RelationSerializer(source="worded_pairs", many=True, read_only=True)

    class Meta(StudySerializer.Meta):
        fields = [*StudySerializer.Meta.fields, "individuals", "pairs"]


@extend_schema(tags=["studies"])
class StudyList(generics.ListAPIView):
    """Your studies, newest first."""

    permission_classes = [StoresOnlyAfterOptIn]
    parser_classes = [MultiPartParser]
    serializer_class = StudySerializer

    def get_queryset(self) -> QuerySet[Study]:
        return owned(Study, self.request).defer("pairs").order_by("-pk")

    @extend_schema(
        request=NewStudySerializer,
        responses={
            201: StudySerializer,
            413: OpenApiResponse(description="The file is larger than the limit, or over the quota."),
        },
    )
    def post(self, request: Request) -> Response:
        """Upload a CSV with an id column. Every pair is then tested in the background."""
        prepare_for_upload(request._request)
        if int(request.headers["Content-Length"]) > limits.MOST_MEGABYTES * 10**6 + FORM_OVERHEAD_BYTES:
            raise TooLarge(_("A study's file can be %(size)d MB. Zip it.") % {"size": limits.MOST_MEGABYTES})
        require_room_for_file(person_of(request).pk, int(request.headers["Content-Length"]))
        upload = NewStudySerializer(data=request.data)
        upload.is_valid(raise_exception=True)
        study = actions.submit(person_of(request), **upload.validated_data)
        return Response(StudySerializer(study).data, status.HTTP_201_CREATED)


@extend_schema(tags=["studies"])
class StudyDetail(generics.RetrieveDestroyAPIView):
    """One study. Deleting it removes its file too."""

    permission_classes = [StoresOnlyAfterOptIn]
    serializer_class = StudyResultSerializer

    def perform_destroy(self, instance: Study) -> None:
        delete_study(instance)

    def get_queryset(self) -> QuerySet[Study]:
        return owned(Study, self.request)

    def patch(self, request: Request, pk: int) -> Response:
        """Run it again, with other options."""
        study, options = self.get_object(), StudySerializer(data=request.data, partial=True)
        options.is_valid(raise_exception=True)
        actions.rerun(study, **options.validated_data)
        return self.retrieve(request)


@extend_schema(tags=["studies"], responses={(200, "text/csv"): str})
class StudyCsv(APIView):
    def get(self, request: Request, pk: int) -> HttpResponse:
        """The pairs of a finished study."""
        study = owned_or_404(Study, request, pk=pk, state=Study.State.DONE)
        headers = {"Content-Disposition": f'attachment; filename="study-{pk}.csv"'}
        return HttpResponse(actions.as_csv(study), content_type="text/csv; charset=utf-8", headers=headers)
