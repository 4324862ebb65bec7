from typing import TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import person_of
from dashboard.deletion.plans import PlanSerializer, Preview, keep_months
from dashboard.frame.replies import replies_with


class DeletionSerializer(PlanSerializer):
    confirm = serializers.CharField(help_text="Your username.")


class Deleted(TypedDict):
    points: int


class Retention(TypedDict):
    keep_months: int | None


class DeletionView(APIView):
    @replies_with(Preview, parameters=[PlanSerializer])
    def get(self, request: Request) -> Response:
        """How much would go. Nothing is changed."""
        return Response(PlanSerializer(data=request.query_params).plan_for(person_of(request)).preview())

    @replies_with(Deleted, request=DeletionSerializer)
    def post(self, request: Request) -> Response:
        """Delete for good, with everything derived. The reply comes once it is gone."""
        asked = DeletionSerializer(data=request.data)
        plan = asked.plan_for(person_of(request))
        return Response({"points": plan.carry_out(asked.validated_data["confirm"])})


class RetentionView(APIView):
    @replies_with(Retention)
    def get(self, request: Request) -> Response:
        """How many months are kept; null is all. To set it, post a deletion of the kind `older`."""
        return Response({"keep_months": person_of(request).keep_months})

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Keep everything from now on."""
        keep_months(person_of(request), None)
        return Response(status=status.HTTP_204_NO_CONTENT)
