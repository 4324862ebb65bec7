"""A person's API tokens and logins."""

import hashlib
import secrets

from allauth.account.utils import user_pk_to_url_str
from allauth.usersessions.models import UserSession
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from accounts.models import ApiToken, Person
from accounts.security_log import Kind, record

MAX_API_TOKENS = 100


def new_token() -> str:
    """It is shown once, and stored only as a digest."""
    # Letters and digits only, so that it survives URLs, Basic passwords and typing on a phone.
    return secrets.token_hex(20)


def digest_of(token: str) -> str:
    """A fast hash is enough: unlike a password, 160 random bits cannot be guessed."""
    return hashlib.sha256(token.encode()).hexdigest()


def new_password() -> str:
    """About 100 bits, without characters that look alike."""
    return "-".join(get_random_string(5, "abcdefghjkmnpqrstuvwxyz23456789") for _ in range(4))


def create_api_token(person: Person, name: str) -> tuple[ApiToken, str]:
    if ApiToken.objects.filter(owner=person).count() >= MAX_API_TOKENS:
        raise ValidationError(_("An account can have %d API tokens. Revoke one first.") % MAX_API_TOKENS)
    secret = new_token()
    token = ApiToken.objects.create(owner=person, name=name, digest=digest_of(secret))
    record(person, Kind.TOKEN_CREATED)
    return token, secret


def revoke_api_token(token: ApiToken) -> None:
    if token.delete()[0]:  # Of two requests at once, one is logged.
        record(token.owner, Kind.TOKEN_REVOKED)


def logins_of(person: Person) -> list[UserSession]:
    return sorted(UserSession.objects.purge_and_list(person), key=lambda login: login.created_at, reverse=True)


def end_login(login: UserSession) -> None:
    login.end()
    record(login.user, Kind.LOGIN_ENDED)


def end_every_login(person: Person) -> None:
    """Reads every session, since allauth does not list a sign-in that is still waiting for its second step."""
    for session in Session.objects.iterator():
        data = session.get_decoded()
        waiting = data.get("account_login", {}).get("user_pk")
        if data.get(SESSION_KEY) == str(person.pk) or waiting == user_pk_to_url_str(person):
            session.delete()
    UserSession.objects.filter(user=person).delete()
