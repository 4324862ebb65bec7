"""Where allauth asks the project to decide: its adapters and forms."""

from functools import partial
from typing import Any
from urllib.parse import urlsplit

from allauth.account import forms as account_forms
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from allauth.core import ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount import forms as social_forms
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.invitations import held_invitation, spend_invitation
from accounts.mail import is_taken, mail_server_answers
from accounts.models import Person
from accounts.security_log import Kind, record

SAYS_MAIL_WAS_SENT = ("account/messages/email_confirmation_sent.txt", "account/messages/login_code_sent.txt")
NOT_SENT = _("The e-mail was not sent, because the mail server did not take it. Try again later, or tell an admin.")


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
        if settings.SENDS_EMAIL and not is_taken(partial(super().send_mail, template_prefix, email, context)):
            self.request.mail_has_failed = True
            ratelimit.clear(self.request, action="confirm_email", key=email.lower())  # "Send again" must work at once.

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        if message_template in SAYS_MAIL_WAS_SENT and hasattr(request, "mail_has_failed"):
            messages.error(request, NOT_SENT)
        else:
            super().add_message(request, level, message_template, *args, **kwargs)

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


class AsksForEmailOnlyIfUsed(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.SENDS_EMAIL:
            del self.fields["email"]


class SignupForm(AsksForEmailOnlyIfUsed, account_forms.SignupForm):
    pass


class ProviderSignupForm(AsksForEmailOnlyIfUsed, social_forms.SignupForm):
    pass


class ResetPasswordForm(account_forms.ResetPasswordForm):
    def save(self, request: HttpRequest, **kwargs: Any) -> str:
        """To say that this one mail failed would tell a visitor that its address has an account."""
        if settings.SENDS_EMAIL and not mail_server_answers():
            messages.error(request, NOT_SENT)
            raise ImmediateHttpResponse(redirect("account_reset_password"))
        return super().save(request, **kwargs)
