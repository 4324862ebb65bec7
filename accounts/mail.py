"""Every mail goes through here, so that Monitoring learns when the mail server does not take one."""

import logging
from collections.abc import Callable
from contextlib import suppress
from smtplib import SMTPAuthenticationError, SMTPRecipientsRefused, SMTPResponseException
from typing import Literal

from django.core import mail
from django.core.cache import cache
from redis import RedisError

logger = logging.getLogger(__name__)

FAILURE_KEY = "mail-failure"
FAILURE_SHOWN_S = 7 * 24 * 3600

type MailFault = Literal["password", "refused", "unreachable"]


def is_taken(send: Callable[[], object]) -> bool:
    """Send a mail, and say whether the mail server took it."""
    if not _succeeds(send):
        return False
    with suppress(RedisError):
        cache.delete(FAILURE_KEY)
    return True


def mail_server_answers() -> bool:
    """Asks without naming an address, so the answer may be shown to anyone."""

    def connect() -> None:
        with mail.mailers.default:
            pass

    return _succeeds(connect)


def last_failure() -> MailFault | None:
    """Why the latest mail did not go, if it did not."""
    try:
        return cache.get(FAILURE_KEY)
    except RedisError:
        return None


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError as error:
        logger.exception("The mail server did not take a message.")
        with suppress(RedisError):
            cache.set(FAILURE_KEY, _cause(error), FAILURE_SHOWN_S)
        return False
    return True


def _cause(error: OSError) -> MailFault:
    """A code, since the server's own words may quote an address."""
    if isinstance(error, SMTPAuthenticationError):
        return "password"
    return "refused" if isinstance(error, SMTPResponseException | SMTPRecipientsRefused) else "unreachable"
