"""Fetching from an address that an admin gave: a whole extract, or some bytes of a map archive."""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from urllib.parse import urljoin

import urllib3
from urllib3.util import Url, parse_url

from roads.capacity import require_room_for
from roads.extracts import MAX_EXTRACT_BYTES, TOO_LARGE, UnusableExtract, format_of

MAX_REDIRECTS = 5
TIMEOUT_S = 30
REPORT_EVERY_S = 1.0
CHUNK_BYTES = 1 << 16
MOST_CONNECTIONS = 4
POOLS = urllib3.PoolManager(maxsize=MOST_CONNECTIONS, retries=False)
PORTS = {"http": 80, "https": 443}
NOT_A_WEB_ADDRESS = "Give an address that starts with http:// or https:// and holds no user name or password."


def checked_url(text: str, relative_to: str = "") -> Url:
    try:
        url = parse_url(urljoin(relative_to, text))
    except ValueError:
        raise UnusableExtract(NOT_A_WEB_ADDRESS) from None
    if url.scheme not in PORTS or not url.host or url.auth:
        raise UnusableExtract(NOT_A_WEB_ADDRESS)
    return url


def download(url: str, target: Path, report: Callable[[float], object]) -> None:
    try:
        with opened(checked_url(url), {"Connection": "close"}) as response:
            if response.status != 200:
                raise UnusableExtract(f"The download failed: the server answered with status {response.status}.")
            _save(response, target, report)
    except socket.gaierror as error:
        raise UnusableExtract("The download failed: the server's name could not be found.") from error
    except urllib3.exceptions.SSLError as error:
        raise UnusableExtract(
            "The download failed: no secure connection could be made. Check the certificate."
        ) from error
    except (urllib3.exceptions.HTTPError, UnicodeError) as error:
        raise UnusableExtract("The download failed: the server could not be reached, or broke off.") from error


@contextmanager
def opened(url: Url, headers: dict[str, str]) -> Iterator[urllib3.BaseHTTPResponse]:
    """Follow redirects by hand. The admin may name a server at home, but no other server may lead us to one."""
    named, named_addresses = url, _addresses(url)
    for _ in range(MAX_REDIRECTS + 1):
        is_named = (url.host, url.port) == (named.host, named.port)
        addresses = named_addresses if is_named else _addresses(url)
        if not all(_may_visit(address, is_named=is_named) for address in addresses):
            raise UnusableExtract("The download was refused: it leads to an internal address.")
        with _get(url, addresses, headers) as response:
            if not (location := response.get_redirect_location()):
                yield response
                return
        was_encrypted, url = url.scheme == "https", checked_url(location, relative_to=url.url)
        if was_encrypted and url.scheme != "https":
            raise UnusableExtract("The download was refused: it leads from https to unencrypted http.")
    raise UnusableExtract("The download failed: it was redirected too often.")


def _host(url: Url) -> str:
    return str(url.host).strip("[]")


def _addresses(url: Url) -> list[IPv4Address | IPv6Address]:
    return [ip_address(found[4][0]) for found in socket.getaddrinfo(_host(url), None, type=socket.SOCK_STREAM)]


def _may_visit(address: IPv4Address | IPv6Address, *, is_named: bool) -> bool:
    return address.is_global or (is_named and not address.is_link_local)  # Clouds keep secrets at link-local ones.


def _get(url: Url, addresses: list[IPv4Address | IPv6Address], headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
    """Connect to an address that was checked, and not to the name, which could have another by now."""
    tls = {"server_hostname": _host(url)} if url.scheme == "https" else {}
    pool = POOLS.connection_from_host(str(addresses[0]), url.port, url.scheme, {"timeout": TIMEOUT_S, **tls})
    sent = {"Host": str(url.netloc), "User-Agent": "Sojourn", **headers}
    try:
        return pool.urlopen("GET", url.request_uri, headers=sent, redirect=False, preload_content=False)
    except urllib3.exceptions.ConnectTimeoutError:  # Also raised for a refusal, or an IPv6 address out of reach.
        if len(addresses) == 1:
            raise
        return _get(url, addresses[1:], headers)


def _save(response: urllib3.BaseHTTPResponse, target: Path, report: Callable[[float], object]) -> None:
    announced_bytes = response.length_remaining or 0
    file_format, next_check = "", time.monotonic()
    with target.open("wb") as file:
        while chunk := response.read(CHUNK_BYTES, decode_content=False):
            file_format = file_format or format_of(chunk)
            known_bytes = max(announced_bytes, file.tell() + len(chunk))
            if known_bytes > MAX_EXTRACT_BYTES:
                raise UnusableExtract(TOO_LARGE)
            if time.monotonic() >= next_check:  # What will not fit is refused without fetching the rest.
                require_room_for(file_format, known_bytes, target.parent)
                report(file.tell() / announced_bytes if announced_bytes else 0)
                next_check = time.monotonic() + REPORT_EVERY_S
            file.write(chunk)
