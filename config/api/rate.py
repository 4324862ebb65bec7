from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from base.rates import RateLimit

_each_minute = RateLimit(60)


class AccountRate(BaseThrottle):
    """One count for all of an account's tokens and logins. DRF's own throttles would fail when Redis does."""

    def allow_request(self, request: Request, view: object) -> bool:
        most = settings.API_CALLS_PER_MINUTE
        if most and (wait_s := _each_minute.seconds_to_wait(request.user.pk or request.META["REMOTE_ADDR"], most)):
            raise Throttled(wait_s, _("An account can make %(most)s calls a minute.") % {"most": f"{most:,}"})
        return True
