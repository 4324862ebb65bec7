from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import person_of
from together import shares
from together.links import links_of
from together.models import Share


class ShareSerializer(serializers.ModelSerializer):
    is_paused = serializers.BooleanField()

    class Meta:
        model = Share
        fields = ["is_exact", "until", "is_paused"]
        read_only_fields = ["is_exact", "until"]


class NewShareSerializer(serializers.Serializer):
    is_exact = serializers.BooleanField(default=False, help_text="Otherwise only the town is shown.")
    duration = serializers.ChoiceField(list(shares.DURATIONS), default=shares.DEFAULT_DURATION)


class FriendSerializer(serializers.ModelSerializer):
    """Without `is_exact`, the position is the town's centre and the time is the quarter hour."""

    name = serializers.CharField(source="owner.username")

    class Meta:
        model = Share
        fields = ["link", "name", "is_exact", "seen_at", "town", "lat", "lon", "accuracy_m"]


@extend_schema(tags=["together"])
class OwnShare(generics.RetrieveAPIView):
    """How you let the other person of a link see where you are."""

    serializer_class = ShareSerializer
    lookup_field = "link"

    def get_queryset(self) -> QuerySet[Share]:
        return shares.shared_by(person_of(self.request))

    @extend_schema(request=NewShareSerializer)
    def put(self, request: Request, link: int) -> Response:
        """Start sharing, in place of any earlier share. Nothing that was recorded before it is shown."""
        person, wish = person_of(request), NewShareSerializer(data=request.data)
        own_link = get_object_or_404(links_of(person), pk=link)
        wish.is_valid(raise_exception=True)
        return Response(ShareSerializer(shares.start_sharing(own_link, person, **wish.validated_data)).data)

    def patch(self, request: Request, link: int) -> Response:
        """Pause or resume. To the other person, a pause looks like a silent phone."""
        share, change = self.get_object(), ShareSerializer(data=request.data, partial=True)
        change.is_valid(raise_exception=True)
        shares.set_paused(share, change.validated_data.get("is_paused", share.is_paused))
        return Response(ShareSerializer(share).data)

    def delete(self, request: Request, link: int) -> Response:
        """Stop sharing, if you were."""
        person = person_of(request)
        get_object_or_404(links_of(person), pk=link).shares.filter(owner=person).delete()
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(tags=["together"])
class FriendList(generics.ListAPIView):
    """Those who let you see where they are."""

    serializer_class = FriendSerializer

    def get_queryset(self) -> QuerySet[Share]:
        return shares.shared_with(person_of(self.request))
