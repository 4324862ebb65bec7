"""Taking a request in: not too often, and so that a mistake in it is named and never passes for another wish."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework import parsers, serializers
from rest_framework.exceptions import NotAcceptable, ParseError, Throttled, UnsupportedMediaType
from rest_framework.fields import empty
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from base.rates import RateLimit

MAX_BODY_DEPTH = 20  # No call takes more than two levels.


class JsonParser(parsers.JSONParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            body = super().parse(*args, **kwargs)
            _check(body)
        except RecursionError:
            raise ParseError(_("The JSON is nested more than %d levels deep.") % MAX_BODY_DEPTH) from None
        except UnicodeEncodeError:
            raise ParseError(_("The JSON holds half of a surrogate pair, which is not text.")) from None
        return body


def _check(value: object, depth: int = 0) -> None:
    """An error may quote any part of the body, so every part must be one that can be written out again."""
    if depth > MAX_BODY_DEPTH:
        raise RecursionError
    if isinstance(value, str):
        value.encode()
    elif isinstance(value, dict | list):
        for member in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(member, depth + 1)


class FormParser(parsers.FormParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        """`curl -d` labels JSON as a form. Read as one, a wish to pause sharing would succeed and change nothing."""
        form = super().parse(*args, **kwargs)
        if any(name.lstrip().startswith("{") for name in form):
            raise UnsupportedMediaType(self.media_type, _("Send JSON with the header Content-Type: application/json."))
        return form


class ExplicitBooleanField(serializers.BooleanField):
    default_empty_html = empty  # DRF would take a form without the field for a "no".


class LenientNegotiation(DefaultContentNegotiation):
    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        """A client that accepts only a tile or a CSV still gets it, and gets any error as JSON."""
        try:
            return super().select_renderer(request, renderers, format_suffix)
        except NotAcceptable:
            first = next(iter(renderers))
            return first, first.media_type


_each_minute = RateLimit(60)


class AccountRate(BaseThrottle):
    """One count for all of an account's tokens and logins. DRF's own throttles would fail when Redis does."""

    def allow_request(self, request: Request, view: object) -> bool:
        most = settings.API_CALLS_PER_MINUTE
        if most and (wait_s := _each_minute.seconds_to_wait(request.user.pk or request.META["REMOTE_ADDR"], most)):
            raise Throttled(wait_s, _("An account can make %(most)s calls a minute.") % {"most": f"{most:,}"})
        return True
