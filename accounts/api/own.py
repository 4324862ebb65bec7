"""The API of one's own account."""

from typing import Any

from allauth.usersessions.models import UserSession
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import credentials
from accounts.access import owned, owned_or_404, person_of
from accounts.consent import set_consent
from accounts.models import ApiToken, Person, SecurityEvent
from accounts.security_log import events_of
from config.api.reading import ExplicitBooleanField

PREFERENCES = ["distance_unit", "clock", "week_start", "base_map", "email_when_silent"]


class ConsentSerializer(serializers.Serializer):
    history = ExplicitBooleanField(help_text="Whether this server may store your location history.")


@extend_schema(tags=["account"], request=ConsentSerializer, responses=ConsentSerializer)
class ConsentView(APIView):
    def get(self, request: Request) -> Response:
        """Whether you have opted in."""
        return Response({"history": person_of(request).has_opted_in})

    def put(self, request: Request) -> Response:
        """Opt in or out. Opting out stops storage, and deletes nothing."""
        consent = ConsentSerializer(data=request.data)
        consent.is_valid(raise_exception=True)
        set_consent(person_of(request), consent.validated_data["history"])
        return self.get(request)


class SettingsSerializer(serializers.ModelSerializer):
    email = serializers.CharField(read_only=True, help_text="Empty if there is none.")
    is_admin = serializers.BooleanField(source="is_staff", read_only=True)

    class Meta:
        model = Person
        fields = ["username", "email", "is_admin", *PREFERENCES]
        read_only_fields = ["username"]

    def update(self, instance: Person, validated_data: dict[str, Any]) -> Person:
        # Saving the whole row could undo an opt-out or a disabling that has just committed.
        Person.objects.filter(pk=instance.pk).update(**validated_data)
        instance.refresh_from_db()
        return instance


@extend_schema(tags=["account"])
class SettingsView(generics.RetrieveUpdateAPIView):
    """Units, clock, first day of the week (0 is Monday), base map and e-mail."""

    serializer_class = SettingsSerializer
    http_method_names = ["get", "patch", "head", "options"]

    def get_object(self) -> Person:
        return person_of(self.request)


class ApiTokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at", "last_used_at"]
        read_only_fields = ["last_used_at"]


class NewApiTokenSerializer(ApiTokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown only now.")

    class Meta(ApiTokenSerializer.Meta):
        fields = [*ApiTokenSerializer.Meta.fields, "token"]


@extend_schema(tags=["account"])
class ApiTokenList(generics.ListAPIView):
    """Your API tokens, newest first."""

    serializer_class = ApiTokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return owned(ApiToken, self.request).order_by("-created_at")

    @extend_schema(responses={201: NewApiTokenSerializer})
    def post(self, request: Request) -> Response:
        """Create a token that can do all that you can, except change how you sign in."""
        wanted = ApiTokenSerializer(data=request.data)
        wanted.is_valid(raise_exception=True)
        token, secret = credentials.create_api_token(person_of(request), wanted.validated_data["name"])
        return Response({**ApiTokenSerializer(token).data, "token": secret}, status.HTTP_201_CREATED)


@extend_schema(tags=["account"], responses={204: None})
class ApiTokenDetail(APIView):
    def delete(self, request: Request, pk: int) -> Response:
        """Revoke a token."""
        credentials.revoke_api_token(owned_or_404(ApiToken, request, pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)


class LoginSerializer(serializers.ModelSerializer):
    address = serializers.IPAddressField(source="ip")
    is_current = serializers.BooleanField()

    class Meta:
        model = UserSession
        fields = ["id", "created_at", "address", "user_agent", "is_current"]


@extend_schema(tags=["account"], responses=LoginSerializer(many=True))
class LoginList(APIView):
    def get(self, request: Request) -> Response:
        """The browsers that are signed in as you."""
        return Response(LoginSerializer(credentials.logins_of(person_of(request)), many=True).data)


@extend_schema(tags=["account"], responses={204: None})
class LoginDetail(APIView):
    def delete(self, request: Request, pk: int) -> Response:
        """Sign a browser out."""
        credentials.end_login(get_object_or_404(UserSession, user=person_of(request), pk=pk))
        return Response(status=status.HTTP_204_NO_CONTENT)


class SecurityEventSerializer(serializers.ModelSerializer):
    class Meta:
        model = SecurityEvent
        fields = ["time", "kind", "address", "user_agent"]


@extend_schema(tags=["account"])
class SecurityLog(generics.ListAPIView):
    """The latest events of each kind, newest first."""

    serializer_class = SecurityEventSerializer

    def get_queryset(self) -> QuerySet[SecurityEvent]:
        return events_of(person_of(self.request))
