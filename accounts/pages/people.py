from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.access import admin_of
from accounts.administration import everyone
from accounts.invitations import open_invitations
from accounts.middleware import LOOPBACK_HOSTS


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
