"""Whose request this is, as far as sharing out threads needs to know. It grants nothing: Django checks again."""

from contextlib import suppress

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import SuspiciousOperation
from django.db import Error, close_old_connections
from django.http import HttpRequest

from accounts.credentials import digest_of
from accounts.models import ApiToken, Device
from config.web.threads import Lane
from ingest.protocols.senders import token_of

MOST_REMEMBERED = 10_000

_accounts: dict[tuple[str, str], int] = {}  # A token or a login never passes to another account.
_lookups = Lane(in_all=2, per_caller=1)


def is_from_phone(request: HttpRequest) -> bool:
    return request.path_info.startswith("/ingest/")


async def account_of(request: HttpRequest) -> int | None:
    credentials = _token(request), request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
    account = _accounts.get(credentials)
    if account is None and any(credentials):
        account = await _lookups.run(request.META["REMOTE_ADDR"], lambda: _look_up(*credentials))
        if len(_accounts) >= MOST_REMEMBERED:
            _accounts.clear()
        if account is not None:
            _accounts[credentials] = account
    return account


def _token(request: HttpRequest) -> str:
    """Its digest, or nothing. Some apps put theirs in the path, as in /ingest/osmand/TOKEN."""
    in_path = "".join(request.path_info.split("/")[3:4]) if is_from_phone(request) else ""
    try:
        token = in_path or token_of(request)
    except SuspiciousOperation:
        return ""
    return token and digest_of(token)


def _look_up(digest: str, session_key: str) -> int | None:
    close_old_connections()
    with suppress(Error, ValueError):
        for tokens in (Device.objects.filter(token_digest=digest), ApiToken.objects.filter(digest=digest)):
            if digest and (owner_id := tokens.values_list("owner", flat=True).first()):
                return owner_id
        return int(SessionStore(session_key).get(SESSION_KEY, ""))
    return None
