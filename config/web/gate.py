"""Waits for clients without a thread, and hands Django only requests that it can answer straight away.

The web server has no timeout for bodies. Django's own ASGI handler has none either: it also takes in a whole upload
before anything can refuse it, and gives each request a new thread and so a new connection to the database.
"""

import asyncio
import io
from collections.abc import Awaitable, Callable, Hashable, Iterator, Mapping
from contextlib import closing, suppress
from copy import copy
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes

from django.conf import settings
from django.core.exceptions import BadRequest
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db import close_old_connections
from django.http import StreamingHttpResponse

from config.web.bodies import Body, Receive
from config.web.callers import account_of, is_from_phone
from config.web.threads import Lane
from ingest.protocols.views import MAX_BODY_BYTES as MAX_PHONE_BODY_BYTES

PROBES = Lane(in_all=1, per_caller=1)
PHONES = Lane(in_all=8, per_caller=2)
PAGES = Lane(in_all=12, per_caller=3)
UPLOADS = Lane(in_all=8, per_caller=2)  # These do keep their threads, so that a view decides whether to read them.
DOWNLOADS = Lane(in_all=100, per_caller=3)  # These hold only memory. Each piece is made in a turn among the pages.

PIECE_BYTES = 2**18
PAUSED_DOWNLOAD_S = 600
REQUEST = "sojourn.request"  # In the environ, from the gate to Django.

type Send = Callable[[Mapping[str, Any]], Awaitable[None]]


class Reply(NamedTuple):
    start: dict[str, Any]
    content: bytes
    download: StreamingHttpResponse | None = None


UNREADABLE = Reply(
    {"type": "http.response.start", "status": 400, "headers": [(b"content-type", b"application/json")]},
    b'{"detail": "The request names an unknown charset, or its cookie is damaged."}',
)


class Gate:
    """An ASGI application around Django's WSGI one, which takes over the request that was read here."""

    def __init__(self, django: WSGIHandler) -> None:
        self.django = copy(django)
        self.django.request_class = methodcaller("pop", REQUEST)  # type: ignore[assignment]

    async def __call__(self, scope: Mapping[str, Any], receive: Receive, send: Send) -> None:
        environ = _environ(scope)
        with closing(Body(receive, _stated_length(environ))) as body:
            environ["wsgi.input"] = body
            if request := _read_headers(environ):
                lane, caller = await _admit(request, body)
                environ[REQUEST] = request
                reply = await lane.run(caller, partial(self._reply, environ))
            else:
                reply = UNREADABLE
        if reply.download is None:
            await send(reply.start)
            await send({"type": "http.response.body", "body": reply.content})
            return
        try:
            # A large static file must not wait for its caller's exports.
            async with DOWNLOADS.turn((caller, environ["PATH_INFO"].startswith(settings.STATIC_URL))):
                await send(reply.start)
                await _stream(iter(reply.download), caller, receive, send)
        finally:
            await PAGES.run(caller, reply.download.close)

    def _reply(self, environ: dict[str, Any]) -> Reply:
        start: dict[str, Any] = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]]) -> None:
            encoded = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]
            start.update(status=int(status[:3]), headers=encoded)

        response: Any = self.django(environ, start_response)  # type: ignore[arg-type]
        is_head = environ["REQUEST_METHOD"] == "HEAD"
        if response.streaming and not is_head and int(response.get("Content-Length", PIECE_BYTES)) >= PIECE_BYTES:
            return Reply(start, b"", response)
        with closing(response):
            return Reply(start, b"" if is_head and response.streaming else b"".join(response))


def _read_headers(environ: dict[str, Any]) -> WSGIRequest | None:
    """None if Django would crash on its headers."""
    try:
        request = WSGIRequest(environ)
        b"?".decode(request.encoding or "utf-8", "replace")  # Django takes any codec for a charset, even "hex".
    except (BadRequest, LookupError, ValueError):
        return None
    return None if "\0" in request.COOKIES.get(settings.SESSION_COOKIE_NAME, "") else request


async def _admit(request: WSGIRequest, body: Body) -> tuple[Lane, Hashable]:
    """Choose the lane and whom the request counts against, and wait for its body unless it is an upload."""
    if request.path_info == "/healthz":
        return PROBES, None
    account = await account_of(request)
    lane = PHONES if is_from_phone(request) else PAGES
    most_bytes = MAX_PHONE_BODY_BYTES if account and lane is PHONES else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if body.length is None or body.length <= most_bytes:
        await body.gather(most_bytes)
    elif account:  # A stranger's is refused unread.
        lane = UPLOADS
    return lane, account or request.META["REMOTE_ADDR"]


async def _stream(chunks: Iterator[bytes], caller: Hashable, receive: Receive, send: Send) -> None:
    """Unless the last message is sent, the web server cuts the connection, so a part never passes for the whole."""

    async def hanging_up() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass

    with suppress(TimeoutError):
        hung_up = asyncio.create_task(hanging_up())
        try:
            while not hung_up.done():
                piece = await PAGES.run(caller, partial(_next_piece, chunks))
                async with asyncio.timeout(PAUSED_DOWNLOAD_S):
                    await send({"type": "http.response.body", "body": piece, "more_body": bool(piece)})
                if not piece:
                    return
        finally:
            hung_up.cancel()


def _next_piece(chunks: Iterator[bytes]) -> bytes:
    close_old_connections()  # The last piece may have been made in another thread.
    piece = io.BytesIO()
    while piece.tell() < PIECE_BYTES and (chunk := next(chunks, None)) is not None:
        piece.write(chunk)
    return piece.getvalue()


def _stated_length(environ: Mapping[str, Any]) -> int | None:
    stated = environ.get("CONTENT_LENGTH", "")
    return None if "HTTP_TRANSFER_ENCODING" in environ else int(stated) if stated.isdecimal() else 0


def _environ(scope: Mapping[str, Any]) -> dict[str, Any]:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
    }
    for raw_name, raw_value in scope["headers"]:
        if b"_" in raw_name:  # X_Forwarded_For would pass for the header that a proxy sets.
            continue
        name, value = raw_name.decode("latin-1").upper().replace("-", "_"), raw_value.decode("latin-1")
        key = name if name in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{name}"
        if key in environ and key.startswith("HTTP_"):
            value = environ[key] + ("; " if name == "COOKIE" else ",") + value
        environ[key] = value
    return environ
