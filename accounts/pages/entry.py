"""The pages that a one-time link leads to."""

from allauth.account.utils import perform_login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from accounts.invitations import hold_invitation, spend_sign_in_link
from accounts.security_log import Kind, record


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
