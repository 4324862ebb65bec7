"""A stand-in on loopback for the host of a map archive. It answers range requests, and notes what it was asked."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CHUNK_BYTES = 1 << 16


class MapHost(ThreadingHTTPServer):
    def __init__(self, archive: Path, bits_per_s: float, latency_s: float) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.archive, self.bits_per_s, self.latency_s = archive, bits_per_s, latency_s
        self.url = f"http://127.0.0.1:{self.server_port}/planet.pmtiles"
        self.ranges: list[tuple[int, int]] = []  # Each request's offset and length.
        self.status_for: Callable[[int], int] = lambda request_count: 206
        self._line, self._line_free_at_s = threading.Lock(), 0.0

    def pace(self, size_bytes: int) -> None:
        """All connections share one line."""
        with self._line:
            now_s = time.monotonic()
            sent_at_s = self._line_free_at_s = max(self._line_free_at_s, now_s) + 8 * size_bytes / self.bits_per_s
        time.sleep(sent_at_s - now_s)


class _Handler(BaseHTTPRequestHandler):
    server: MapHost
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        self.server.ranges.append((first, last + 1 - first))
        time.sleep(self.server.latency_s)
        if (status := self.server.status_for(len(self.server.ranges))) != 206:
            self.send_error(status)
            return
        stat = self.server.archive.stat()
        end = min(last + 1, stat.st_size)
        if first >= end:
            self.send_error(416)
            return
        self.send_response(206)
        self.send_header("ETag", f'"{stat.st_mtime_ns}"')
        self.send_header("Content-Range", f"bytes {first}-{end - 1}/{stat.st_size}")
        self.send_header("Content-Length", str(end - first))
        self.end_headers()
        with self.server.archive.open("rb") as file, suppress(ConnectionError):
            file.seek(first)
            while chunk := file.read(min(CHUNK_BYTES, end - file.tell())):
                self.server.pace(len(chunk))
                self.wfile.write(chunk)

    def log_message(self, *arguments: object) -> None:
        pass


@contextmanager
def map_host(archive: Path, *, bits_per_s: float = float("inf"), latency_s: float = 0) -> Iterator[MapHost]:
    with MapHost(archive, bits_per_s, latency_s) as host:
        threading.Thread(target=host.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
