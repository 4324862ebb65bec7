"""The admins' API of people and invitations."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers, status
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import admin_of
from accounts.administration import change_account, everyone
from accounts.deletion import delete_account
from accounts.invitations import invite, link_for_others, open_invitations
from accounts.models import Invitation, Person


class PersonSerializer(serializers.ModelSerializer):
    is_active = serializers.BooleanField()
    is_admin = serializers.BooleanField(source="is_staff")
    has_opted_in = serializers.BooleanField(read_only=True)
    has_two_factor = serializers.BooleanField(read_only=True)

    class Meta:
        model = Person
        read_only_fields = ["id", "username", "date_joined", "last_login"]
        fields = [*read_only_fields, "is_active", "is_admin", "has_opted_in", "has_two_factor"]

    def update(self, instance: Person, validated_data: dict[str, bool]) -> Person:
        is_active = validated_data.get("is_active", instance.is_active)
        change_account(instance, is_active=is_active, is_admin=validated_data.get("is_staff", instance.is_staff))
        return instance


@extend_schema(tags=["admin"])
class PersonList(generics.ListAPIView):
    """Every account, by name."""

    permission_classes = [IsAdminUser]
    serializer_class = PersonSerializer
    queryset = everyone()


@extend_schema(tags=["admin"])
class PersonDetail(generics.RetrieveUpdateAPIView):
    """Disable or enable an account, or change who is an admin."""

    permission_classes = [IsAdminUser]
    serializer_class = PersonSerializer
    queryset = everyone()
    http_method_names = ["get", "patch", "delete", "head", "options"]

    @extend_schema(parameters=[OpenApiParameter("username", required=True, description="The name, as confirmation.")])
    def delete(self, request: Request, pk: int) -> Response:
        """Delete someone else's account and all of its history, for good."""
        person = self.get_object()
        if person == request.user:
            raise serializers.ValidationError({"detail": _("Delete your own account under “Export and delete”.")})
        if request.query_params.get("username") != person.username:
            raise serializers.ValidationError({"username": [_("Type the account's name to confirm.")]})
        delete_account(person)
        return Response(status=status.HTTP_204_NO_CONTENT)


class InvitationSerializer(serializers.ModelSerializer):
    invited_by = serializers.CharField(source="invited_by.username", read_only=True)

    class Meta:
        model = Invitation
        fields = ["id", "note", "is_admin", "invited_by", "expires_at"]
        read_only_fields = ["expires_at"]


class NewInvitationSerializer(InvitationSerializer):
    link = serializers.URLField(read_only=True, help_text="Shown only now.")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "link"]


@extend_schema(tags=["admin"])
class InvitationList(generics.ListAPIView):
    """The invitations to join that are still open."""

    permission_classes = [IsAdminUser]
    serializer_class = InvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return open_invitations()

    @extend_schema(responses={201: NewInvitationSerializer})
    def post(self, request: Request) -> Response:
        """Make a link that creates one account."""
        wanted = InvitationSerializer(data=request.data)
        wanted.is_valid(raise_exception=True)
        invitation, path = invite(admin_of(request), **wanted.validated_data)
        link = link_for_others(request._request, path)
        return Response({**InvitationSerializer(invitation).data, "link": link}, status.HTTP_201_CREATED)


@extend_schema(tags=["admin"])
class InvitationDetail(generics.DestroyAPIView):
    """Withdraw an invitation to join."""

    permission_classes = [IsAdminUser]
    serializer_class = InvitationSerializer
    queryset = Invitation.objects.all()
