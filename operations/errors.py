"""The answers to uncaught exceptions: a page for a person, JSON for a program, 503 where trying again will help."""

import sys

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views import defaults
from redis import RedisError
from requests import RequestException  # allauth calls a sign-in provider with it.

from accounts.middleware import MACHINE_PATHS
from base.disk import is_disk_full
from base.locks import is_lock_timeout

RETRY_AFTER_S = 30
FOR_PROGRAMS = ("/api/v1/", *MACHINE_PATHS)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        megabytes = settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 10**6
        return JsonResponse({"detail": _("Only an upload can be larger than %g MB.") % megabytes}, status=413)
    if request.path.startswith(FOR_PROGRAMS):
        return JsonResponse({"detail": _("The request is malformed, or has too many fields.")}, status=400)
    return defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(FOR_PROGRAMS):
        return JsonResponse({"detail": _("There is nothing at this address.")}, status=404)
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    outage = _outage(sys.exception())
    status, headers = (503, {"Retry-After": RETRY_AFTER_S}) if outage else (500, {})
    if request.path.startswith(FOR_PROGRAMS):
        return JsonResponse(
            {"detail": outage or _("Something went wrong on the server.")}, status=status, headers=headers
        )
    # Rendered without the request, whose session may be what cannot be read.
    page = render_to_string("operations/unavailable.html" if outage else "500.html", {"outage": outage})
    return HttpResponse(page, status=status, headers=headers)


def _outage(error: BaseException | None) -> str | None:
    if is_disk_full(error):
        return _("The server's disk is full. Nothing already stored is lost. Tell its admin.")
    if is_lock_timeout(error):
        return _("The server is still working on what this request would change. Try again in a moment.")
    if isinstance(error, OperationalError | InterfaceError | RedisError | RequestException):
        return _("A service that the server needs is not answering. Try again in a moment.")
    return None
