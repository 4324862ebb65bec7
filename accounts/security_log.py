"""Everything that opens an account or changes its protection is written where its owner can see it."""

from typing import Any

from allauth.account import signals as account_signals
from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from allauth.core import context
from allauth.mfa import signals as mfa_signals
from allauth.mfa.models import Authenticator
from allauth.socialaccount import signals as social_signals
from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import Signal, receiver

from accounts.models import Person, SecurityEvent

Kind = SecurityEvent.Kind

KEPT_PER_KIND = 50
ALARMING = {Kind.WRONG_PASSWORD, Kind.WRONG_CODE, Kind.PASSWORD_RESET_FROM_SHELL, Kind.TWO_FACTOR_OFF_FROM_SHELL}


def record(person: Person, kind: Kind) -> None:
    """Log something that the browser or program now being served did, or else the shell."""
    event = SecurityEvent(owner=person, kind=kind)
    if request := context.request:
        event.address = get_adapter().get_client_ip(request)
        event.user_agent = request.headers.get("User-Agent", "")[:200]
    _append(event)


def record_by_admin(person: Person, kind: Kind) -> None:
    """The admin's address is theirs, and stays out of someone else's log."""
    _append(SecurityEvent(owner=person, kind=kind))


def events_of(person: Person) -> QuerySet[SecurityEvent]:
    return SecurityEvent.objects.filter(owner=person).order_by("-time", "-pk")


def _append(event: SecurityEvent) -> None:
    # Trimmed kind by kind, so that a flood of sign-ins cannot push a reset out of sight.
    event.save()
    surplus = events_of(event.owner).filter(kind=event.kind)[KEPT_PER_KIND:]
    SecurityEvent.objects.filter(pk__in=surplus.values("pk")).delete()


KIND_OF_SIGNAL = {
    account_signals.user_logged_in: Kind.SIGNED_IN,
    account_signals.password_set: Kind.PASSWORD_CHANGED,
    account_signals.password_changed: Kind.PASSWORD_CHANGED,
    account_signals.password_reset: Kind.PASSWORD_RESET_BY_EMAIL,
    mfa_signals.authentication_failed: Kind.WRONG_CODE,
    mfa_signals.authenticator_reset: Kind.RECOVERY_CODES_REPLACED,
}


@receiver(list(KIND_OF_SIGNAL))
def _on_account_signal(signal: Signal, user: Person, **_: Any) -> None:
    record(user, KIND_OF_SIGNAL[signal])


@receiver([mfa_signals.authenticator_added, mfa_signals.authenticator_removed])
def _on_two_factor_switched(signal: Signal, user: Person, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        record(user, Kind.TWO_FACTOR_ON if signal is mfa_signals.authenticator_added else Kind.TWO_FACTOR_OFF)


@receiver([social_signals.social_account_added, social_signals.social_account_removed])
def _on_provider_switched(signal: Signal, request: Any, **_: Any) -> None:
    connected = signal is social_signals.social_account_added
    record(request.user, Kind.PROVIDER_CONNECTED if connected else Kind.PROVIDER_DISCONNECTED)


@receiver(account_signals.email_confirmed)
def _on_email_confirmed(email_address: EmailAddress, **_: Any) -> None:
    record(email_address.user, Kind.EMAIL_CONFIRMED)


@receiver(post_save, sender=Person)
def _on_password_set_outside_a_request(instance: Person, created: bool, **_: Any) -> None:
    """Catches Django's `changepassword` and `shell` as well as our own command."""
    if not created and context.request is None and getattr(instance, "_password", None):
        record(instance, Kind.PASSWORD_RESET_FROM_SHELL)
