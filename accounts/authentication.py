from copy import copy
from datetime import timedelta

from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.authentication import SessionScheme
from rest_framework.authentication import SessionAuthentication, TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from accounts.credentials import digest_of
from accounts.models import ApiToken, Person

LAST_USE_PRECISION = timedelta(minutes=10)  # Spares most requests a write.


class ApiTokenAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Person, ApiToken]:
        token = ApiToken.objects.select_related("owner").filter(digest=digest_of(key), owner__is_active=True).first()
        if token is None:
            raise AuthenticationFailed(_("This API token is not valid."))
        now = timezone.now()
        if token.last_used_at is None or now - token.last_used_at > LAST_USE_PRECISION:
            ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
        return token.owner, token


class BrowserAuthentication(SessionAuthentication):
    def enforce_csrf(self, request: Request) -> None:
        """Only the header counts. Looking in the form would take in a whole upload before anything could refuse it."""
        without_form = copy(request._request)
        without_form.POST = QueryDict()
        try:
            super().enforce_csrf(without_form)  # type: ignore[arg-type]
        except PermissionDenied:
            raise PermissionDenied(_("This page is from an earlier login. Reload it, and try again.")) from None


class BrowserScheme(SessionScheme):
    target_class = "accounts.authentication.BrowserAuthentication"
