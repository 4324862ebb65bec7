"""How far the analysis has come, for the banner and for pages that refresh themselves."""

from typing import TypedDict

from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import person_of
from accounts.models import Person
from analysis.models import Progress
from analysis.schedule import is_catching_up
from dashboard.frame.replies import replies_with
from jobs.models import Job
from jobs.worker import FAILED_AFTER


class AnalysisProgress(TypedDict):
    catching_up: bool
    has_failed: bool
    revision: int


def progress_of(person: Person) -> AnalysisProgress:
    # In this order, a reply that says "caught up" also has the last revision.
    catching_up = is_catching_up(person.pk)
    has_failed = Job.objects.filter(owner=person, failures__gte=FAILED_AFTER).exists()
    revision = Progress.objects.filter(owner=person).values_list("revision", flat=True).first()
    return {"catching_up": catching_up and not has_failed, "has_failed": has_failed, "revision": revision or 0}


@replies_with(AnalysisProgress)
@api_view()
def progress(request: Request) -> Response:
    """Whether a large change is under way or a job keeps failing, and a number that grows when a result changes."""
    return Response(progress_of(person_of(request)))
