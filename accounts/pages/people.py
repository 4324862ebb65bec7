from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.access import admin_of
from accounts.administration import everyone
from accounts.invitations import open_invitations


@require_safe
def people(request: HttpRequest) -> HttpResponse:
    admin_of(request)
    return render(request, "accounts/people.html", {"people": everyone(), "invitations": open_invitations()})
