"""Where a phone can reach this server."""

import ipaddress
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def phone_address(request: HttpRequest) -> str | None:
    """The first known address that means something on another machine, or None."""
    listening = settings.SITE_URL if not _means_this_machine(settings.LISTEN_HOST) else ""
    candidates = [settings.PUBLIC_URL, f"{request.scheme}://{request.get_host()}", listening]
    return next((url for url in candidates if url and not _means_this_machine(urlsplit(url).hostname or "")), None)


def _means_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "localhost" in (host.split(".")[0], host.rstrip(".").split(".")[-1])
    return address.is_loopback or address.is_unspecified
