"""The pages of one's own account. Apart from the opt-in, what they change goes through the API."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from accounts.access import owned, person_of
from accounts.consent import set_consent
from accounts.credentials import logins_of
from accounts.models import ApiToken, Device, Person
from accounts.security_log import ALARMING, events_of
from accounts.silence import confirmed_email_of

CHOICES = {
    "distance_unit": Person.DistanceUnit,
    "clock": Person.Clock,
    "week_start": Person.WeekStart,
    "base_map": Person.BaseMap,
}


@require_http_methods(["GET", "HEAD", "POST"])
def consent(request: HttpRequest) -> HttpResponse:
    person = person_of(request)
    has_points = owned(Device, request).filter(point_count__gt=0).exists()
    if request.method != "POST":
        return render(request, "accounts/consent.html", {"has_points": has_points})
    set_consent(person, request.POST.get("history") == "on")
    if person.has_opted_in and not has_points:
        return redirect("map")
    messages.success(request, _("Location history is on.") if person.has_opted_in else _("Nothing more is stored."))
    return redirect("consent")


@require_safe
def preferences(request: HttpRequest) -> HttpResponse:
    person = person_of(request)
    options = {
        name: [(value, label, value == getattr(person, name)) for value, label in choices.choices]
        for name, choices in CHOICES.items()
    }
    return render(request, "accounts/preferences.html", {"options": options, "email": confirmed_email_of(person)})


@require_safe
def logins(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/logins.html", {"logins": logins_of(person_of(request))})


@require_safe
def tokens(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/tokens.html", {"tokens": owned(ApiToken, request).order_by("-created_at")})


@require_safe
def security_log(request: HttpRequest) -> HttpResponse:
    context = {"events": events_of(person_of(request)), "alarming": ALARMING}
    return render(request, "accounts/security_log.html", context)


@require_safe
def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/api_docs.html")
