from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import devices
from accounts.access import owned, owned_or_404, person_of
from accounts.models import Device
from config.api.reading import ExplicitBooleanField
from ingest.protocols.setup import app_setups, phone_address
from ingest.removal import remove_device


class DeviceSerializer(serializers.ModelSerializer):
    is_phone = serializers.BooleanField(read_only=True, help_text="False for a device that an imported file names.")
    has_token = serializers.BooleanField(read_only=True)

    class Meta:
        model = Device
        fields = ["id", "name", "is_phone", "has_token", "software", "point_count", "last_report_at", "created_at"]
        read_only_fields = ["software", "point_count", "last_report_at"]

    def update(self, instance: Device, validated_data: dict[str, Any]) -> Device:
        # Saving the whole row would undo what the writer has counted meanwhile.
        instance.name = validated_data.get("name", instance.name)
        instance.save(update_fields=["name"])
        return instance


class SetupValueSerializer(serializers.Serializer):
    name = serializers.CharField(source="label")
    text = serializers.CharField()


class AppSetupSerializer(serializers.Serializer):
    app = serializers.CharField()
    instructions = serializers.CharField()
    values = SetupValueSerializer(many=True)
    qr_text = serializers.CharField(allow_null=True)
    link = serializers.CharField(allow_null=True)


class DeviceWithTokenSerializer(DeviceSerializer):
    token = serializers.CharField(help_text="Shown only this once.")
    address = serializers.CharField(allow_null=True, help_text="Null if the server knows none that a phone can reach.")
    apps = AppSetupSerializer(many=True)

    class Meta(DeviceSerializer.Meta):
        fields = [*DeviceSerializer.Meta.fields, "token", "address", "apps"]


def _with_token(request: Request, phone: Device, token: str) -> Response:
    address = phone_address(request._request)
    apps = AppSetupSerializer(app_setups(phone, token, address), many=True).data
    reply = {**DeviceSerializer(phone).data, "token": token, "address": address, "apps": apps}
    return Response(reply, status.HTTP_201_CREATED)


@extend_schema(tags=["devices"])
class DeviceList(generics.ListAPIView):
    """Your phones, and the devices that your imported files name."""

    serializer_class = DeviceSerializer

    def get_queryset(self) -> QuerySet[Device]:
        return owned(Device, self.request).order_by("pk")

    @extend_schema(responses={201: DeviceWithTokenSerializer})
    def post(self, request: Request) -> Response:
        """Add a phone. Its token can send points and read no history."""
        new = DeviceSerializer(data=request.data)
        new.is_valid(raise_exception=True)
        return _with_token(request, *devices.add_phone(person_of(request), new.validated_data["name"]))


@extend_schema(tags=["devices"])
class DeviceDetail(generics.RetrieveUpdateAPIView):
    """One device. Only its name can be changed."""

    serializer_class = DeviceSerializer
    http_method_names = ["get", "patch", "delete", "head", "options"]

    def get_queryset(self) -> QuerySet[Device]:
        return owned(Device, self.request)

    @extend_schema(responses={204: None, 409: OpenApiResponse(description="The device still has points.")})
    def delete(self, request: Request, pk: int) -> Response:
        """Remove a device that has no points."""
        if remove_device(self.get_object()):
            return Response(status=status.HTTP_204_NO_CONTENT)
        detail = _("This device still has points or reported visits. Delete them first, or keep the device.")
        return Response({"detail": detail}, status.HTTP_409_CONFLICT)


@extend_schema(tags=["devices"], request=None)
class DeviceToken(APIView):
    @extend_schema(responses={201: DeviceWithTokenSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Give a phone a new token. The old one stops working at once."""
        phone = owned_or_404(Device, request, pk=pk, tag=None)
        return _with_token(request, phone, devices.replace_token(phone))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Revoke a phone's token. Its points stay."""
        devices.revoke_token(owned_or_404(Device, request, pk=pk, tag=None))
        return Response(status=status.HTTP_204_NO_CONTENT)


class RecordingSerializer(serializers.Serializer):
    paused = ExplicitBooleanField()
    paused_since = serializers.DateTimeField(read_only=True, allow_null=True)


@extend_schema(tags=["devices"], request=RecordingSerializer, responses=RecordingSerializer)
class Recording(APIView):
    def get(self, request: Request) -> Response:
        """Whether recording is paused."""
        since = devices.paused_since(person_of(request))
        return Response(RecordingSerializer({"paused": since is not None, "paused_since": since}).data)

    def put(self, request: Request) -> Response:
        """Pause or resume. Points timed within a pause are dropped, whenever and however they arrive."""
        wish = RecordingSerializer(data=request.data)
        wish.is_valid(raise_exception=True)
        devices.set_paused(person_of(request), wish.validated_data["paused"])
        return self.get(request)
