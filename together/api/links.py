from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import owned, person_of
from accounts.invitations import link_for_others
from accounts.models import Person
from together import links
from together.api.sharing import ShareSerializer
from together.models import Invitation, Link
from together.shares import shared_by


class InvitationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Invitation
        fields = read_only_fields = ["id", "expires_at"]
        ref_name = "LinkInvitation"


class NewLinkInvitationSerializer(InvitationSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown only now.")
    url = serializers.URLField(read_only=True, help_text="The page on which the other person accepts.")

    class Meta:
        model = Invitation
        fields = read_only_fields = ["id", "expires_at", "token", "url"]


class AcceptanceSerializer(serializers.Serializer):
    token = serializers.CharField()


class LinkChangeSerializer(serializers.Serializer):
    i_allow_comparisons = serializers.BooleanField(help_text="Turning it off removes every comparison, for both.")


class LinkSerializer(serializers.ModelSerializer):
    friend = serializers.SerializerMethodField()
    i_allow_comparisons = serializers.SerializerMethodField()
    friend_allows_comparisons = serializers.SerializerMethodField()
    my_share = serializers.SerializerMethodField()

    class Meta:
        model = Link
        fields = [
            "id",
            "friend",
            "created_at",
            "i_allow_comparisons",
            "friend_allows_comparisons",
            "run_count",
            "my_share",
        ]

    @property
    def me(self) -> Person:
        return person_of(self.context["request"])

    def get_friend(self, link: Link) -> str:
        return link.friend_of(self.me).username

    def get_i_allow_comparisons(self, link: Link) -> bool:
        return self.me in link.comparers.all()

    def get_friend_allows_comparisons(self, link: Link) -> bool:
        return link.friend_of(self.me) in links.comparers_of(link)

    @extend_schema_field(ShareSerializer(allow_null=True))
    def get_my_share(self, link: Link) -> Any:
        share = shared_by(self.me).filter(link=link).first()
        return share and ShareSerializer(share).data


@extend_schema(tags=["together"])
class InvitationList(generics.ListAPIView):
    """Your open invitations."""

    serializer_class = InvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return links.open_invitations().filter(owner=person_of(self.request))

    @extend_schema(request=None, responses={201: NewLinkInvitationSerializer})
    def post(self, request: Request) -> Response:
        """Make an invitation, which one person can accept within a week."""
        invitation, token = links.invite(person_of(request))
        url = link_for_others(request._request, reverse("link-invitation", args=[token]))
        return Response({**InvitationSerializer(invitation).data, "token": token, "url": url}, status.HTTP_201_CREATED)


@extend_schema(tags=["together"])
class InvitationDetail(generics.DestroyAPIView):
    """Withdraw an invitation."""

    serializer_class = InvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return owned(Invitation, self.request).filter(link=None)


class OwnLinks(generics.GenericAPIView):
    serializer_class = LinkSerializer

    def get_queryset(self) -> QuerySet[Link]:
        return links.links_of(person_of(self.request)).prefetch_related("comparers")


@extend_schema(tags=["together"])
class LinkList(OwnLinks, generics.ListAPIView):
    """Your links."""

    @extend_schema(request=AcceptanceSerializer, responses={201: LinkSerializer})
    def post(self, request: Request) -> Response:
        """Accept an invitation. The link allows nothing until one of you says so."""
        acceptance = AcceptanceSerializer(data=request.data)
        acceptance.is_valid(raise_exception=True)
        link = links.accept(person_of(request), acceptance.validated_data["token"])
        return Response(self.get_serializer(link).data, status.HTTP_201_CREATED)


@extend_schema(tags=["together"])
class LinkDetail(OwnLinks, generics.RetrieveDestroyAPIView):
    """One link. Deleting it removes every comparison and share of the two, at once."""

    @extend_schema(request=LinkChangeSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Allow comparisons, or stop allowing them."""
        link = get_object_or_404(links.links_of(person_of(request)), pk=pk)
        change = LinkChangeSerializer(data=request.data, partial=True)
        change.is_valid(raise_exception=True)
        if (is_allowed := change.validated_data.get("i_allow_comparisons")) is not None:
            links.allow_comparisons(link, person_of(request), is_allowed)
        return Response(self.get_serializer(link).data)
