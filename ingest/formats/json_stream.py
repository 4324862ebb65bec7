"""Cut a JSON file of any size into runs of whole records, which a fast parser can then take in one call.

Event parsers spend most of their time building parts that nobody reads, such as the activity guesses in Google's
records. Finding the brackets with NumPy is several times faster, and confines a bad record to itself.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from base.text import Sentence
from ingest.formats import limits
from ingest.formats.content import Content
from ingest.formats.errors import Cause, UnreadableFile

_KEY_BEFORE = re.compile(rb'"([^"]*)"\s*:\s*\Z')
_KEY_BYTES = 200
_KEY = re.compile(r'"(?:[^"\\]|\\.)*+"?(\s*:)?|[\[\]{}]')
_TRAILING_COMMA = re.compile(rb'("(?:[^"\\]|\\.)*+"?)|,\s*(?=[\]}])')
_STEPS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)
_SEPARATORS = b", \t\r\n"
_PARSE_ERRORS = (ValueError, RecursionError, msgspec.DecodeError)


class Brackets:
    """Follows the nesting of a JSON text from block to block."""

    def __init__(self) -> None:
        self.depth = 0
        self._in_string = self._after_backslash = False

    def scan(self, block: bytes) -> tuple[NDArray[np.intp], NDArray[np.int8], NDArray[np.int64]]:
        """For each bracket outside a string: its offset, +1 or -1, and the depth just outside it."""
        if self._after_backslash:
            block = b"_" + block[1:]
        if b"\\" in block:
            block = block.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        self._after_backslash = block.endswith(b"\\")
        codes = np.frombuffer(block, np.uint8)
        folded = codes | 0x20  # Turns [ and ] into { and }.
        offsets = np.flatnonzero((folded == ord("{")) | (folded == ord("}")))
        quotes = np.flatnonzero(codes == ord('"'))
        offsets = offsets[np.searchsorted(quotes, offsets) % 2 == self._in_string]
        self._in_string ^= len(quotes) % 2 == 1
        steps = _STEPS[codes[offsets]]
        depths = self.depth + np.cumsum(steps, dtype=np.int64)
        if len(depths):
            _check_depth(int(depths.max()))
            self.depth = int(depths[-1])
        return offsets, steps, depths - (steps > 0)


def _check_depth(depth: int) -> None:
    if depth > limits.MAX_JSON_DEPTH:
        raise UnreadableFile(
            Cause.TOO_DEEP, Sentence("The JSON is nested more than %(most)s levels deep.", most=limits.MAX_JSON_DEPTH)
        )


def runs(content: Content, level: int) -> Iterator[tuple[str, bytes]]:
    """Yield the key of each list or object at `level` (0 is the root), with runs of the list's items or the object."""
    brackets = Brackets()
    key, is_list, tail = "", False, b""
    held: bytearray | None = None  # What has been read of the open list or object, and not yet given out.
    for block in (piece.encode() for piece in content.text_blocks()):
        offsets, steps, depths = brackets.scan(block)
        start = 0
        for offset, step in zip(offsets[depths == level].tolist(), steps[depths == level].tolist(), strict=True):
            if step > 0:
                named = _KEY_BEFORE.search((tail + block[max(0, offset - _KEY_BYTES) : offset])[-_KEY_BYTES:])
                key, is_list = named[1].decode(errors="replace") if named else "", block[offset] == ord("[")
                held, start = bytearray(), offset + is_list
            elif held is not None:
                yield key, bytes(held + block[start : offset + (not is_list)]).strip(_SEPARATORS)
                held = None
        if held is not None:
            item_ends = offsets[(depths == level + 1) & (steps < 0) & (offsets >= start)]
            if is_list and len(item_ends):
                end = int(item_ends[-1]) + 1
                yield key, bytes(held + block[start:end]).strip(_SEPARATORS)
                held, start = bytearray(), end
            held += block[start:]
            limits.check_size(len(held), limits.MAX_VALUE_BYTES, Sentence("a single record"))
        tail = block[-_KEY_BYTES:]
    content.is_damaged |= brackets.depth != 0


def items_of(run: bytes) -> list[Any]:
    """Parse a run. A record that is not JSON becomes None."""
    with suppress(*_PARSE_ERRORS):
        return list(msgspec.json.decode(b"[%b]" % run))
    offsets, _, depths = Brackets().scan(run)
    edges = offsets[depths == 0].tolist()
    return [parse(run[start : end + 1]) for start, end in zip(edges[::2], edges[1::2], strict=False)]


def parse(record: bytes) -> Any:
    """Parse one record, allowing the NaN, raw line breaks and trailing commas of scripts and hand edits."""
    with suppress(*_PARSE_ERRORS):
        return msgspec.json.decode(record)
    with suppress(*_PARSE_ERRORS):
        return json.loads(_TRAILING_COMMA.sub(rb"\1", record), strict=False)
    return None


def root_keys(head: str) -> set[str]:
    """The keys of the outermost object, as far as the head of the file shows them."""
    keys, depth = set(), 0
    for token in _KEY.finditer(head):
        if token[1] and depth == 1:
            keys.add(token[0].rpartition('"')[0][1:])
        depth += (token[0] in "[{") - (token[0] in "]}")
        if not depth:
            break
    return keys
