"""The Imports and Devices pages. Their scripts change things through the API, and then fetch the lists again."""

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from accounts import devices
from accounts.access import owned, owned_or_404, person_of
from accounts.credentials import digest_of
from accounts.models import Device
from ingest import quota
from ingest.imports.actions import zone_names
from ingest.imports.receiving import too_large_message
from ingest.models import Import
from ingest.protocols.setup import app_setups, phone_address

IMPORTS_PER_PAGE = 20


@require_safe
def imports_page(request: HttpRequest) -> HttpResponse:
    imports = owned(Import, request)
    running_first = imports.order_by(Case(When(state=Import.State.RUNNING, then=0), default=1), "-pk")
    files = quota.files_usage(person_of(request).pk)
    context = {
        "points": quota.points_usage(person_of(request).pk),
        "files": files,
        "no_room": quota.no_room_message(files),
        "page": Paginator(running_first, IMPORTS_PER_PAGE).get_page(request.GET.get("page")),
        "active_count": imports.filter(state__in=Import.ACTIVE).count(),
    }
    if "HX-Request" in request.headers:
        return render(request, "ingest/import_list.html", context)
    limit = {"max_bytes": settings.MAX_UPLOAD_BYTES, "max_gb": settings.MAX_UPLOAD_BYTES // 10**9}
    form = {"zones": zone_names(), "too_large": too_large_message(), **limit}
    return render(request, "ingest/imports.html", context | form)


@require_safe
def devices_page(request: HttpRequest) -> HttpResponse:
    person = person_of(request)
    context = {
        "phones": devices.phones_of(person),
        "file_devices": owned(Device, request).filter(tag__isnull=False).order_by("-point_count", "pk"),
        "paused_since": devices.paused_since(person),
        "address": phone_address(request),
    }
    return render(
        request, "ingest/device_list.html" if "HX-Request" in request.headers else "ingest/devices.html", context
    )


@require_POST
def device_setup(request: HttpRequest, pk: int) -> HttpResponse:
    """Draw the codes for the token that the API has just given the browser. The server keeps only its digest."""
    token = request.POST.get("token", "")
    phone = owned_or_404(Device, request, pk=pk, token_digest=digest_of(token))
    address = phone_address(request)
    context = {"phone": phone, "address": address, "setups": app_setups(phone, token, address)}
    return render(request, "ingest/setup.html", context | {"known_points": phone.point_count})


@require_safe
def device_arrival(request: HttpRequest, pk: int, known_points: int) -> HttpResponse:
    phone = owned_or_404(Device, request, pk=pk)
    return render(request, "ingest/arrival.html", {"phone": phone, "known_points": known_points})
