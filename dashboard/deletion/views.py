"""The Export and delete page. With a deletion in its query, it shows what that would take and asks to confirm."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.humanize.templatetags.humanize import intcomma
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST
from rest_framework.exceptions import APIException, ValidationError

from accounts.access import owned, person_of
from accounts.credentials import digest_of, new_token
from accounts.models import Device
from dashboard.deletion.plans import (
    MAX_MONTHS,
    ClosedButNotErased,
    Plan,
    PlanSerializer,
    What,
    deletion_just_made,
    keep_months,
)
from dashboard.exports.offers import offers, point_links
from dashboard.frame.ranges import DateRange
from ingest.quota import count_points
from ingest.removal import has_reports


@require_http_methods(["GET", "HEAD", "POST"])
def data(request: HttpRequest) -> HttpResponse:
    asked = request.GET.copy()
    if "device" in asked:
        asked.setdefault("what", What.DEVICE)
    if "what" not in asked:
        return _choices(request)
    if earlier := deletion_just_made(_ticket(request)):  # Its device may have gone with it.
        return _deleted(request, earlier.points)
    try:
        plan = PlanSerializer(data=asked).plan_for(person_of(request))
    except ValidationError as error:
        messages.error(request, _sentences(error.detail))
        return redirect("data")
    return _confirm(request, plan) if request.method == "POST" else _review(request, plan)


@require_POST
def keep_everything(request: HttpRequest) -> HttpResponse:
    keep_months(person_of(request), None)
    messages.success(request, _("From now on, everything is kept."))
    return redirect("data")


def _choices(request: HttpRequest) -> HttpResponse:
    dates = DateRange.of(request)
    context = {
        "dates": dates,
        "offers": offers(dates),
        "points": count_points(person_of(request).pk),
        "devices": owned(Device, request).filter(Q(point_count__gt=0) | has_reports()).order_by("name", "pk"),
        "max_months": MAX_MONTHS,
        "backup_days": settings.BACKUP_KEEP_DAYS,
    }
    return render(request, "data/data.html", context)


def _review(request: HttpRequest, plan: Plan, refusal: APIException | None = None) -> HttpResponse:
    query = {"device": str(plan.device.pk)} if plan.device else plan.dates.query
    context = {
        "plan": plan,
        "ticket": new_token(),
        "preview": plan.preview(),
        "point_links": point_links(query),
        "problem": _sentences(refusal.detail) if refusal else "",
    }
    return render(request, "data/review.html", context, status=refusal.status_code if refusal else 200)


def _confirm(request: HttpRequest, plan: Plan) -> HttpResponse:
    try:
        points = plan.carry_out(request.POST.get("confirm", ""), _ticket(request))
    except ClosedButNotErased as outcome:
        return _signed_out(request, str(outcome.detail))
    except APIException as refusal:
        return _review(request, plan, refusal)
    if plan.what == What.ACCOUNT:
        return _signed_out(request, _("Your account and its history have been deleted."))
    return _deleted(request, points)


def _ticket(request: HttpRequest) -> str:
    """Tells a double click from a second deletion."""
    given = request.POST.get("ticket")
    return digest_of(f"{request.user.pk} {request.get_full_path()} {given}") if given else ""


def _deleted(request: HttpRequest, points: int) -> HttpResponse:
    counted = ngettext("%s point was deleted.", "%s points were deleted.", points) % intcomma(points)
    messages.success(request, counted if points else _("Done. None of those points are left."))
    return redirect("data")


def _signed_out(request: HttpRequest, message: str) -> HttpResponse:
    logout(request)
    messages.success(request, message)
    return redirect("account_login")


def _sentences(detail: Any) -> str:
    if isinstance(detail, str):
        return detail
    return " ".join(dict.fromkeys(map(_sentences, detail.values() if isinstance(detail, dict) else detail)))
