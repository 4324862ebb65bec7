from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import owned_or_404, person_of
from analysis.core.relate.terms import Verdict
from together.comparisons import agreeing
from together.links import links_of
from together.models import Comparison, Disclosure


class BarSerializer(serializers.Serializer):
    hours = serializers.IntegerField()
    percent = serializers.IntegerField(help_text="Of the permutations.")


class ComparisonTotalsSerializer(serializers.Serializer):
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    hours = serializers.IntegerField(allow_null=True)
    expected_hours = serializers.IntegerField(allow_null=True)
    attraction = serializers.FloatField(allow_null=True)
    avoidance = serializers.FloatField(allow_null=True)
    histogram = BarSerializer(many=True)


class DayHoursSerializer(serializers.Serializer):
    date = serializers.DateField()
    hours = serializers.FloatField()


class SquareSerializer(serializers.Serializer):
    lat = serializers.FloatField()
    lon = serializers.FloatField()
    hours = serializers.FloatField()


class MeetingsSerializer(serializers.Serializer):
    days = DayHoursSerializer(many=True)
    squares = SquareSerializer(many=True, help_text="Each is about 500 m wide.")


class PreviewSerializer(MeetingsSerializer):
    receipt = serializers.CharField(help_text="Send it back to agree.")


class AgreementSerializer(serializers.Serializer):
    receipt = serializers.CharField(help_text="From the preview.")


class ComparisonSerializer(serializers.ModelSerializer):
    link = serializers.IntegerField(source="link_id")
    proposer = serializers.CharField(source="proposer.username", read_only=True)
    state = serializers.CharField(read_only=True, help_text="proposed, queued, running, done or failed")
    totals = ComparisonTotalsSerializer(read_only=True, allow_null=True)
    agreed_to_meetings = serializers.SerializerMethodField()
    meetings = MeetingsSerializer(source="agreed_meetings", read_only=True, allow_null=True)

    class Meta:
        model = Comparison
        fields = [
            *("id", "link", "proposer", "first_day", "last_day", "within_m", "state", "progress"),
            *("totals", "agreed_to_meetings", "meetings"),
        ]
        read_only_fields = ["progress"]

    def get_agreed_to_meetings(self, comparison: Comparison) -> list[str]:
        return sorted(row.owner.username for row in comparison.disclosures.all() if row.is_agreed)


class OwnComparisons(generics.GenericAPIView):
    serializer_class = ComparisonSerializer

    def get_queryset(self) -> QuerySet[Comparison]:
        return agreeing.comparisons_of(person_of(self.request)).prefetch_related("disclosures__owner")

    def current(self) -> Response:
        return Response(ComparisonSerializer(self.get_object()).data)

    def own_disclosure(self) -> Disclosure:
        return owned_or_404(Disclosure, self.request, comparison=self.get_object())


@extend_schema(tags=["together"])
class ComparisonList(OwnComparisons, generics.ListAPIView):
    """The comparisons of all your links, newest first. Both people get the same."""

    @extend_schema(responses={201: ComparisonSerializer})
    def post(self, request: Request) -> Response:
        """Propose one, for a past range of four weeks to two years."""
        person, wish = person_of(request), ComparisonSerializer(data=request.data)
        wish.is_valid(raise_exception=True)
        link = get_object_or_404(links_of(person), pk=wish.validated_data.pop("link_id"))
        comparison = agreeing.propose(link, person, **wish.validated_data)
        return Response(ComparisonSerializer(comparison).data, status.HTTP_201_CREATED)


@extend_schema(tags=["together"])
class ComparisonDetail(OwnComparisons, generics.RetrieveDestroyAPIView):
    """One comparison. Either person can delete it for both, which is also how to decline it."""


@extend_schema(tags=["together"], request=None)
class Approval(OwnComparisons):
    def post(self, request: Request, pk: int) -> Response:
        """Approve what the other person proposed, which starts it."""
        agreeing.approve(self.get_object(), person_of(request))
        return self.current()


@extend_schema(tags=["together"], responses=PreviewSerializer)
class MeetingsPreview(OwnComparisons):
    def get(self, request: Request, pk: int) -> Response:
        """The most that showing the meetings could reveal of you. It comes from your own history alone."""
        disclosure = self.own_disclosure()
        return Response({**disclosure.preview, "receipt": agreeing.receipt_for(disclosure)})


@extend_schema(tags=["together"])
class Agreement(OwnComparisons):
    @extend_schema(request=AgreementSerializer)
    def put(self, request: Request, pk: int) -> Response:
        """Agree to show when and where you met. It shows once both have."""
        disclosure, agreement = self.own_disclosure(), AgreementSerializer(data=request.data)
        agreement.is_valid(raise_exception=True)
        if agreement.validated_data["receipt"] != agreeing.receipt_for(disclosure):
            raise serializers.ValidationError(_("Look at the preview first."))
        agreeing.set_agreed(disclosure, True)
        return self.current()

    def delete(self, request: Request, pk: int) -> Response:
        """Take that back, which hides the meetings from both."""
        agreeing.set_agreed(self.own_disclosure(), False)
        return Response(status=status.HTTP_204_NO_CONTENT)
