"""Which phone a request comes from, and whether it has sent too many."""

import base64
from functools import lru_cache

from django.http import HttpRequest

from accounts.credentials import digest_of
from base.rates import RateLimit
from base.times import HOUR_S
from ingest.admission import Phone, UnknownPhone
from ingest.database import fetch_row

# Twice the longest queue that any app keeps, so that a phone back from weeks offline is never slowed.
MAX_REQUESTS_PER_HOUR = 200_000

_hourly = RateLimit(HOUR_S)


def token_of(request: HttpRequest) -> str:
    """The Basic password, the Bearer token, or `?token=` for a sender that can set no header."""
    scheme, _, credentials = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip()
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(credentials).decode(errors="replace").rpartition(":")[2].strip()
        except ValueError:
            return ""
    return request.GET.get("token", "")


def phone_with(token: str, software: str) -> Phone:
    digest = digest_of(token)
    return Phone(*_owner_and_device(digest), software, digest)


@lru_cache(maxsize=10_000)
def _owner_and_device(digest: str) -> tuple[int, int]:
    """Safe to remember, which saves a post its second query: the write itself checks that the token still holds."""
    row = fetch_row("SELECT owner_id, id FROM accounts_device WHERE token_digest = %(digest)s", {"digest": digest})
    if row is None:
        raise UnknownPhone
    return row


def seconds_to_wait(phone: Phone) -> int:
    return _hourly.seconds_to_wait(phone.device_id, MAX_REQUESTS_PER_HOUR)
