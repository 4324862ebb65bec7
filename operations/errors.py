"""The answer to an uncaught exception: 503 where trying again will help, and JSON for a program."""

import errno
import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from psycopg.errors import DiskFull
from redis import RedisError
from requests import RequestException  # allauth calls a sign-in provider with it.

RETRY_AFTER_S = 30


def server_error(request: HttpRequest) -> HttpResponse:
    outage = _outage(sys.exception())
    status, headers = (503, {"Retry-After": RETRY_AFTER_S}) if outage else (500, {})
    if request.path.startswith(("/api/v1/", "/ingest/")):
        return JsonResponse(
            {"detail": outage or _("Something went wrong on the server.")}, status=status, headers=headers
        )
    # Rendered without the request, whose session may be what cannot be read.
    page = render_to_string("operations/unavailable.html" if outage else "500.html", {"outage": outage})
    return HttpResponse(page, status=status, headers=headers)


def _outage(error: BaseException | None) -> str | None:
    cause = error.__cause__ if error else None
    if isinstance(cause, DiskFull) or (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)):
        return _("The server's disk is full. Nothing already stored is lost. Tell its admin.")
    if isinstance(error, OperationalError | InterfaceError | RedisError | RequestException):
        return _("A service that the server needs is not answering. Try again in a moment.")
    return None
