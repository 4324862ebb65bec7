from django.db.models import Q
from django.http import HttpRequest, HttpResponse

from accounts.credentials import digest_of
from accounts.middleware import Middleware
from analysis.schedule import before_reading


class ReadsSeeCorrectionsMiddleware(Middleware):
    """A correction is answered at once. It is its owner's next read that waits for it, if need be."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if request.method == "GET" and scheme.lower() == "bearer":
            before_reading(Q(owner__apitoken__digest=digest_of(token.strip())))
        elif request.method == "GET" and request.user.is_authenticated:
            before_reading(Q(owner=request.user))
        return self.get_response(request)
