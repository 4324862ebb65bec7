"""Byte ranges of one unchanging archive, from a file or from a web server."""

import os
import time
from enum import StrEnum
from pathlib import Path
from typing import Protocol

import urllib3

from roads.download import checked_url, opened
from roads.extracts import UnusableExtract

CHUNK_BYTES = 1 << 16
SLOWEST_BYTES_PER_S = 10_000
PATIENCE_S = 30


class Problem(StrEnum):
    UNREACHABLE = "unreachable"
    GONE = "gone"
    NO_RANGES = "no_ranges"
    REPLACED = "replaced"
    OTHER_SCHEMA = "other_schema"
    DAMAGED = "damaged"
    NO_ROOM = "no_room"


def _(message: str) -> str:
    """Marks a message for translation, which the pages do. This module knows no Django."""
    return message


MESSAGES = {
    Problem.UNREACHABLE: _("The map source did not answer, or was too slow."),
    Problem.GONE: _("The map source has no archive at its address. An admin can name another in SOJOURN_MAP_SOURCE."),
    Problem.NO_RANGES: _("The map source sends only whole files, and must answer range requests."),
    Problem.REPLACED: _("The map source replaced its archive during the download."),
    Problem.OTHER_SCHEMA: _("The map source is not a PMTiles archive of the Protomaps basemap, version 4, to zoom 15."),
    Problem.DAMAGED: _("The map source's archive is damaged or incomplete."),
    Problem.NO_ROOM: _("There is no room for more maps, on the server's disk or in this account's quota for files."),
}


class SourceFailed(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(MESSAGES[problem])
        self.problem = problem


class Source(Protocol):
    edition: str  # Known after the first read. A read from another edition is refused.

    def read(self, offset: int, length: int) -> bytes:
        """Fewer bytes only at the archive's end. Several threads may read at once."""


def host_of(address: str) -> str:
    """Who learns of the squares. Nobody does if the source is a file."""
    return str(checked_url(address).host) if "://" in address else ""


def source_at(address: str) -> Source:
    return WebSource(address) if "://" in address else FileSource(Path(address))


class _Pinned:
    edition = ""

    def _pin(self, edition: str) -> None:
        self.edition = self.edition or edition
        if edition != self.edition:
            raise SourceFailed(Problem.REPLACED)


class FileSource(_Pinned):
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, offset: int, length: int) -> bytes:
        try:
            with self._path.open("rb") as file:
                content, status = os.pread(file.fileno(), length, offset), os.fstat(file.fileno())
        except OSError:
            raise SourceFailed(Problem.GONE) from None
        self._pin(f"{status.st_mtime_ns} {status.st_size}")
        return content


class WebSource(_Pinned):
    def __init__(self, address: str) -> None:
        self._address = address

    def read(self, offset: int, length: int) -> bytes:
        try:
            return self._read(offset, length)
        except (urllib3.exceptions.HTTPError, OSError, UnicodeError, UnusableExtract):
            raise SourceFailed(Problem.UNREACHABLE) from None

    def _read(self, offset: int, length: int) -> bytes:
        headers = {"Range": f"bytes={offset}-{offset + length - 1}", "Accept-Encoding": "identity"}
        deadline_s = time.monotonic() + PATIENCE_S + length / SLOWEST_BYTES_PER_S
        with opened(checked_url(self._address), headers) as response:
            if response.status != 206:
                problems = {
                    200: Problem.NO_RANGES,
                    416: Problem.DAMAGED,
                    **dict.fromkeys((403, 404, 410), Problem.GONE),
                }
                raise SourceFailed(problems.get(response.status, Problem.UNREACHABLE))
            sent, _, total = response.headers.get("Content-Range", "").partition("/")
            if not sent.startswith(f"bytes {offset}-"):
                raise SourceFailed(Problem.NO_RANGES)
            self._pin(f"{response.headers.get('ETag') or response.headers.get('Last-Modified')} {total}")
            content = bytearray()
            while chunk := response.read1(CHUNK_BYTES, decode_content=False):
                content += chunk
                if len(content) > length:
                    raise SourceFailed(Problem.NO_RANGES)
                if time.monotonic() > deadline_s:
                    raise SourceFailed(Problem.UNREACHABLE)
            return bytes(content)
