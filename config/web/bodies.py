"""A request's body, which a client may send slowly or never finish."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from time import monotonic
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadhandler import MemoryFileUploadHandler

SLOWEST_BYTES_PER_S = 500
MOST_IN_MEMORY_BYTES = 2**16  # However many requests are half sent, they then take little of it.

type Receive = Callable[[], Awaitable[Mapping[str, Any]]]


class Body:
    """Django's input stream. What `gather` has not fetched beforehand is fetched as Django's thread reads it."""

    def __init__(self, receive: Receive, length: int | None) -> None:
        self.receive = receive
        self.length = length
        self.loop = asyncio.get_running_loop()
        self.unread = SpooledTemporaryFile(MOST_IN_MEMORY_BYTES, dir=str(settings.DATA_DIR))  # noqa: SIM115
        self.chunk = b""
        self.received_bytes = 0
        self.patience_s: float = settings.STALLED_AFTER_S
        self.has_ended = length == 0
        self.failure: OSError | None = None

    async def gather(self, most_bytes: int) -> None:
        """A failure is kept for the view to meet, as only it knows which reply makes its client try again."""
        try:
            while not self.has_ended and self.received_bytes <= most_bytes:
                self.unread.write(await self._next_chunk())
            self.unread.seek(0)
        except OSError as error:
            self.failure = error

    def read(self, size: int) -> bytes:
        if self.failure:
            raise self.failure
        parts = [self.unread.read(size)]
        size -= len(parts[0])
        while size and (self.chunk or not self.has_ended):
            chunk = self.chunk or asyncio.run_coroutine_threadsafe(self._next_chunk(), self.loop).result()
            parts.append(chunk[:size])
            self.chunk, size = chunk[size:], size - len(parts[-1])
        return b"".join(parts)

    def readline(self, size: int) -> bytes:
        line = bytearray()
        while len(line) < size and not line.endswith(b"\n") and (byte := self.read(1)):
            line += byte
        return bytes(line)

    def close(self) -> None:
        with suppress(OSError):  # It tries once more to write what a full disk refused.
            self.unread.close()

    async def _next_chunk(self) -> bytes:
        """Waiting uses patience up and bytes restore it, so a trickle times out as surely as silence does."""
        start_s = monotonic()
        async with asyncio.timeout(self.patience_s):
            message = await self.receive()
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        chunk: bytes = message["body"]
        earned_s = len(chunk) / SLOWEST_BYTES_PER_S - (monotonic() - start_s)
        self.patience_s = min(self.patience_s + earned_s, settings.STALLED_AFTER_S)
        self.received_bytes += len(chunk)
        self.has_ended = not message.get("more_body") or self.received_bytes == self.length
        return chunk


class SmallFormsOnly(MemoryFileUploadHandler):
    """Django would spool a file of any size, sent by anyone to any form. A view that takes files replaces this."""

    def handle_raw_input(
        self, input_data: Any, META: Any, content_length: int, boundary: str, encoding: str | None = None
    ) -> None:
        if content_length > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise RequestDataTooBig
        super().handle_raw_input(input_data, META, content_length, boundary, encoding)
