"""Where allauth asks the project to decide."""

import logging
from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.db import transaction
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from accounts.invitations import held_invitation, spend_invitation
from accounts.models import Person
from accounts.security_log import Kind, record

logger = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return _needs_no_invitation(by_provider=False) or held_invitation(request) is not None

    @transaction.atomic
    def save_user(self, request: HttpRequest, user: Person, form: BaseForm, commit: bool = True) -> Person:
        invitation = spend_invitation(request)
        if invitation is None and not _needs_no_invitation(by_provider=hasattr(form, "sociallogin")):
            raise ImmediateHttpResponse(redirect("join"))
        user.is_staff = invitation is not None and invitation.is_admin
        return super().save_user(request, user, form, commit)

    def post_login(self, request: HttpRequest, user: Person, **kwargs: Any) -> HttpResponse:
        if not user.has_opted_in and kwargs["redirect_url"] in (None, "", settings.LOGIN_REDIRECT_URL):
            kwargs["redirect_url"] = reverse("consent")
        return super().post_login(request, user, **kwargs)

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        if person := Person.objects.filter(username__iexact=credentials.get("username", ""), is_active=True).first():
            record(person, Kind.WRONG_PASSWORD)

    def is_reauthentication_required(self, *, app: str, **kwargs: Any) -> bool:
        """Someone who signs in only through a provider has nothing to be asked for."""
        can_be_asked = bool(self.get_reauthentication_methods(self.request.user))
        return can_be_asked and super().is_reauthentication_required(app=app, **kwargs)

    def send_password_reset_mail(self, user: Person, email: str, context: dict[str, Any]) -> None:
        """A mistyped address must not hand someone's history to a stranger."""
        if EmailAddress.objects.filter(user=user, email__iexact=email, verified=True).exists():
            super().send_password_reset_mail(user, email, context)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        if not settings.SENDS_EMAIL:
            return
        try:
            super().send_mail(template_prefix, email, context)
        except OSError:
            # An error page would tell a visitor which addresses have accounts.
            logger.exception("The mail server did not take a message.")

    def get_reset_password_from_key_url(self, key: str) -> str:
        return _at_our_address(super().get_reset_password_from_key_url(key))

    def get_email_confirmation_url(self, request: HttpRequest, emailconfirmation: Any) -> str:
        return _at_our_address(super().get_email_confirmation_url(request, emailconfirmation))


class SocialAccountAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return _needs_no_invitation(by_provider=True) or held_invitation(request) is not None


def _needs_no_invitation(*, by_provider: bool) -> bool:
    return settings.SIGNUP == "open" or (by_provider and settings.SIGNUP == "oidc")


def _at_our_address(url: str) -> str:
    """Whoever asks for a mail also chooses the Host header, so that must not shape the link."""
    return settings.SITE_URL + urlsplit(url).path
