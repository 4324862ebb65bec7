from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import StoresOnlyAfterOptIn, owned, person_of
from analysis.core.corrections import Edit
from analysis.corrections import editing
from analysis.corrections.serializers import CorrectionSerializer, DegreesField, MomentField, PositionSerializer
from analysis.corrections.ways import positions_of, trips_along, way_of_trip
from analysis.models import Correction, Trip, Visit


class CorrectionView(generics.GenericAPIView):
    permission_classes = [StoresOnlyAfterOptIn]
    serializer_class: type[serializers.BaseSerializer] = CorrectionSerializer
    queryset = Correction.objects.none()

    def get_queryset(self) -> QuerySet[Correction]:
        return Correction.objects.filter(owner=person_of(self.request)).in_force().order_by("-created_at", "-pk")


class Corrections(CorrectionView, generics.ListCreateAPIView):
    """Your corrections, newest first. A new one is answered at once; your next read waits up to five seconds for it."""

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        _make(serializer, self.request)


class CorrectionInFullSerializer(CorrectionSerializer):
    takes_along = serializers.SerializerMethodField(help_text="The corrections that rest on this one.")

    class Meta(CorrectionSerializer.Meta):
        fields = [*CorrectionSerializer.Meta.fields, "takes_along"]

    @extend_schema_field(CorrectionSerializer(many=True))
    def get_takes_along(self, correction: Correction) -> Any:
        return CorrectionSerializer(editing.Dependence(correction.owner_id).taken_along(correction), many=True).data


class OneCorrection(CorrectionView, generics.RetrieveDestroyAPIView):
    """One correction. To delete it is to undo it, and with it those listed under `takes_along`."""

    serializer_class = CorrectionInFullSerializer

    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        if editing.undo(person_of(request).pk, kwargs["pk"]) is None:
            raise Http404
        return Response(status=status.HTTP_204_NO_CONTENT)


class WayOfferSerializer(serializers.Serializer):
    """Post `correction` to accept the offer."""

    class OfferedSerializer(serializers.Serializer):
        edit = serializers.CharField()
        at, seen, to = PositionSerializer(), PositionSerializer(), PositionSerializer()
        text = serializers.CharField()

    correction = OfferedSerializer()
    trips = serializers.IntegerField(help_text="How many other trips along the way now have another mode.")


class WayOffer(CorrectionView):
    """For a `set_mode` correction, the one that would do the same for every trip along that way, past and future."""

    serializer_class = WayOfferSerializer

    def get(self, request: Request, pk: int) -> Response:
        made = self.get_object()
        if made.edit != Edit.SET_MODE or (way := way_of_trip(made)) is None:
            raise Http404
        others = owned(Trip, request).exclude(mode=made.text).exclude(start__lt=made.end, end__gt=made.start)
        correction = {"edit": Edit.SET_WAY_MODE.value, "text": made.text, **positions_of(way)}
        return Response(
            WayOfferSerializer({"correction": correction, "trips": len(list(trips_along(way, others)))}).data
        )


def _make(serializer: serializers.BaseSerializer, request: Request) -> None:
    serializer.instance = editing.make(Correction(owner=person_of(request), **serializer.validated_data))


class DayOrMomentField(MomentField):
    """A bare date means midnight where the person then was."""

    def to_internal_value(self, value: Any) -> datetime:
        moment = super().to_internal_value(value)
        try:
            day = date.fromisoformat(value)
        except ValueError:
            return moment
        zones = owned(Visit, self.context["request"]).values_list("zone", flat=True)
        zone = zones.filter(start__lte=moment).order_by("-start").first() or zones.order_by("start").first()
        return datetime.combine(day, time(), ZoneInfo(zone or "UTC"))


class DatesSerializer(serializers.Serializer):
    """Without `from` and `until`, all of history."""

    def get_fields(self) -> dict[str, serializers.Field]:
        # "from" cannot be written as an attribute.
        dates = {name: DayOrMomentField(required=False, allow_null=True) for name in ("from", "until")}
        return {**super().get_fields(), **dates}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("from") and attrs.get("until") and attrs["until"] <= attrs["from"]:
            raise serializers.ValidationError({"until": "This must come after `from`."})
        return attrs


class DatedPositionSerializer(DatesSerializer):
    lat = DegreesField(90)
    lon = DegreesField(180)


class RoleView(APIView):
    permission_classes = [StoresOnlyAfterOptIn]
    edit: Edit

    @extend_schema(request=DatedPositionSerializer, responses=CorrectionSerializer)
    def put(self, request: Request) -> Response:
        return self.correct(self.edit, DatedPositionSerializer(data=request.data, context={"request": request}))

    def correct(self, edit: Edit, given: DatesSerializer) -> Response:
        given.is_valid(raise_exception=True)
        values = given.validated_data
        at = values if "lat" in values else None
        correction = CorrectionSerializer(
            data={"edit": edit, "start": values.get("from"), "end": values.get("until"), "at": at}
        )
        correction.is_valid(raise_exception=True)
        _make(correction, self.request)
        return Response(correction.data)


class Home(RoleView):
    """Say where home is, or was. The newest correction wins where two overlap."""

    edit = Edit.SET_HOME


class Work(RoleView):
    """Say where work is, or was. The newest correction wins where two overlap."""

    edit = Edit.SET_WORK

    @extend_schema(parameters=[DatesSerializer], responses={200: CorrectionSerializer})
    def delete(self, request: Request) -> Response:
        """Say that there is, or was, no workplace."""
        if not person_of(request).has_opted_in:
            self.permission_denied(request, StoresOnlyAfterOptIn.message)
        return self.correct(Edit.NO_WORK, DatesSerializer(data=request.query_params, context={"request": request}))
