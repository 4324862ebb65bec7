"""Failed jobs, for their owner. Admins see everyone's on the monitoring page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import owned, owned_or_404
from jobs.models import Job
from jobs.status import Failure, failures, retry


@require_safe
def failed_jobs_page(request: HttpRequest) -> HttpResponse:
    return render(request, "jobs/failed_jobs.html", {"failed_jobs": failures(owned(Job, request))})


@extend_schema(tags=["jobs"], responses={200: resolve_type_hint(list[Failure])})
@api_view()
def failed_jobs(request: Request) -> Response:
    """Background work of yours that has failed several times in a row."""
    return Response(failures(owned(Job, request)))


@extend_schema(tags=["jobs"], request=None, responses={204: None})
@api_view(["POST"])
def retry_job(request: Request, pk: int) -> Response:
    """Try it again now, ahead of its next attempt."""
    retry(owned_or_404(Job, request, pk=pk))
    return Response(status=status.HTTP_204_NO_CONTENT)
