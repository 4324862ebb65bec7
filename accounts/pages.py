"""The pages for joining, for one's own settings, and for the admins' list of people."""

from allauth.account.utils import perform_login
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_safe

from accounts.access import admin_of, owned, person_of
from accounts.administration import everyone
from accounts.consent import set_consent
from accounts.credentials import logins_of
from accounts.invitations import hold_invitation, open_invitations, spend_sign_in_link
from accounts.middleware import LOOPBACK_HOSTS
from accounts.models import ApiToken, Device, Person
from accounts.security_log import ALARMING, Kind, events_of, record
from accounts.silence import confirmed_email_of


@login_not_required
@require_GET
def join(request: HttpRequest) -> HttpResponse:
    """Opening an invitation does not use it up, so a chat app's preview does no harm."""
    if not hold_invitation(request, request.GET.get("key", "")):
        return render(request, "accounts/link_spent.html", status=410)
    if request.user.is_authenticated:
        return render(request, "accounts/already_joined.html")
    return redirect("account_signup")


@login_not_required
@require_GET
def sign_in_by_link(request: HttpRequest) -> HttpResponse:
    if person := spend_sign_in_link(request.GET.get("key", "")):
        record(person, Kind.SIGNED_IN_BY_LINK)
        return perform_login(request, person)
    if request.user.is_authenticated:
        return redirect("/")
    return render(request, "accounts/link_spent.html", status=410)


CHOICES = {
    "distance_unit": Person.DistanceUnit,
    "clock": Person.ClockFormat,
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


@require_safe
def people(request: HttpRequest) -> HttpResponse:
    admin_of(request)
    host, _port = split_domain_port(request.get_host())
    context = {
        "people": everyone(),
        "invitations": open_invitations(),
        "links_are_local": not settings.PUBLIC_URL and host in LOOPBACK_HOSTS,
    }
    return render(request, "accounts/people.html", context)
