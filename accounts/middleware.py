import ipaddress
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponseBadRequest,
    HttpResponsePermanentRedirect,
    HttpResponseRedirect,
)
from django.http.request import split_domain_port, validate_host
from django.middleware.common import CommonMiddleware
from django.shortcuts import resolve_url
from django.template.response import SimpleTemplateResponse
from django.urls import resolve
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

MACHINE_PATHS = ("/ingest/", "/healthz", "/metrics")
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
PRIVATE_DOMAINS = (
    *(".localhost", ".local", ".localdomain", ".lan", ".home", ".home.arpa", ".internal"),
    *(".fritz.box", ".ts.net"),  # Given out by a common router and by Tailscale.
)


class Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response


class MachineRequestMiddleware(Middleware):
    """Hand phones and probes straight to their views.

    They have no cookie, so the rest of the stack could only cost time, or answer with a redirect that loses a point.
    """

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(MACHINE_PATHS):
            return self.get_response(request)
        match = request.resolver_match = resolve(request.path_info)
        response = match.func(request, *match.args, **match.kwargs)
        return response.render() if isinstance(response, SimpleTemplateResponse) else response


class KnownHostMiddleware(Middleware):
    """Answer only to names that are ours, or that no stranger on the internet can point at this server."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        host, _port = split_domain_port(request.get_host())
        if not _is_known(host):
            advice = _("Sojourn does not answer to this name. To use it, set SOJOURN_URL to this address and restart.")
            return HttpResponseBadRequest(advice, content_type="text/plain; charset=utf-8")
        if settings.SECURE_SSL_REDIRECT and (host in LOOPBACK_HOSTS or request.get_host() == settings.SECURE_SSL_HOST):
            # A proxy that does not name the scheme would otherwise be redirected to itself for ever.
            request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        return self.get_response(request)


class FinalSlashMiddleware(CommonMiddleware):
    """After Django's 301 a client repeats a POST or a DELETE as a GET, which succeeds and does nothing."""

    class RepeatRequest(HttpResponsePermanentRedirect):
        status_code = 308

    response_redirect_class = RepeatRequest


class SignInFirstMiddleware(LoginRequiredMiddleware):
    """A form that is sent after its login has ended changes nothing. Say so, and lead back to the form's page."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> HttpResponseRedirect:
        if request.method in ("GET", "HEAD"):
            return super().handle_no_permission(request, view_func)
        page = request.headers.get("Referer", "")
        is_ours = url_has_allowed_host_and_scheme(page, request.get_host())
        return redirect_to_login(page if is_ours else "/", f"{resolve_url(settings.LOGIN_URL)}?ended=unsaved")


class PrivateByDefaultMiddleware(Middleware):
    """Keep pages and API replies out of shared caches, and off the disk of a borrowed computer."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        response.headers.setdefault("Cache-Control", "private, no-cache" if "ETag" in response else "no-store")
        return response


def _is_known(host: str) -> bool:
    if "." not in host or validate_host(host, [*settings.KNOWN_HOSTS, *PRIVATE_DOMAINS]):
        return True
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True
