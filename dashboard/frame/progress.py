"""How far the analysis has come, for the banner and for pages that refresh themselves."""

from typing import TypedDict

from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import person_of
from accounts.models import Person
from analysis.models import Progress
from analysis.schedule import is_catching_up
from dashboard.frame.schema import replies_with


class AnalysisProgress(TypedDict):
    catching_up: bool
    revision: int


def progress_of(person: Person) -> AnalysisProgress:
    # In this order, a reply that says "caught up" also has the last revision.
    catching_up = is_catching_up(person.pk)
    revision = Progress.objects.filter(owner=person).values_list("revision", flat=True).first()
    return {"catching_up": catching_up, "revision": revision or 0}


@replies_with(AnalysisProgress)
@api_view()
def progress(request: Request) -> Response:
    """Whether an import or a rebuild is under way, and a number that grows whenever a result changes."""
    return Response(progress_of(person_of(request)))
