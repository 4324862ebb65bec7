"""Walk an XML file of any size. Entities are never expanded, and nothing is fetched."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from lxml import etree

from base.text import Sentence
from ingest.formats import limits
from ingest.formats.content import Content
from ingest.formats.errors import Cause, UnreadableFile

type Element = Any  # lxml ships no types.

_BARE_AMPERSAND = re.compile(rb"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!\0|(?:amp|lt|gt|quot|apos|#\w+);|#?\w*\Z)")
_LEADING_BLANKS = re.compile(rb"\A(?:\xef\xbb\xbf)?\s+")


@lru_cache(maxsize=256)
def local_name(tag: object) -> str:
    """A tag without its namespace or prefix, since files vary in both and some never declare their prefixes."""
    return tag.rpartition("}")[2].rpartition(":")[2] if isinstance(tag, str) else ""


def record_blocks(content: Content, root_name: str, name: str) -> Iterator[list[Element]]:
    """Yield the elements of one name with all their children, a block at a time."""
    for root, still_open in _partial_trees(content, root_name, whole=name):
        records = [element for element in root.iter(f"{{*}}{name}") if element not in still_open]
        yield records
        records.clear()  # lxml is slow to drop an element that Python still refers to.


def ended_elements(content: Content, root_name: str, names: Collection[str]) -> Iterator[Element]:
    """Yield elements of any size as they end. They have their parents, but may have lost their children."""
    tags = [f"{prefix}{name}" for name in names for prefix in ("{*}", "gx:")]
    for root, still_open in _partial_trees(content, root_name):
        yield from (element for _, element in etree.iterwalk(root, tag=tags) if element not in still_open)


def _partial_trees(content: Content, root_name: str, whole: str = "") -> Iterator[tuple[Element, set[Element]]]:
    """After each block, yield the tree and the elements that may not have ended. Then drop those that have.

    Asking the parser for an event at each point instead would take three times as long.
    """
    parser = _parser(content, root_name)
    root, held, held_bytes = None, None, 0
    for block in _blocks(content):
        parser.feed(_escaped(block))
        _check_errors(parser, content)
        for event, element in parser.read_events():
            root = element if root is None else root
            if event == "end" and element is root:
                yield root, set()
                return
        still_open = _last_descendants(root, whole)
        if still_open:
            yield root, set(still_open)
        for element in still_open[:-1]:
            del element[:-1]
        last = still_open[-1] if still_open else None
        held, held_bytes = last, held_bytes + len(block) if last is held else 0
        limits.check_size(held_bytes, limits.MAX_LINE_BYTES, Sentence("a single element"))
    content.is_damaged = True


def _last_descendants(root: Element, whole: str) -> list[Element]:
    path = [] if root is None else [root]
    while path and len(path[-1]) and local_name(path[-1].tag) != whole:
        path.append(path[-1][-1])
    return path


def _parser(content: Content, root_name: str) -> etree.XMLPullParser:
    if "<!ENTITY" in content.head_text:
        raise UnreadableFile(
            Cause.UNSUPPORTED, Sentence("The file declares XML entities, which no location file needs.")
        )
    return etree.XMLPullParser(
        ("start", "end"),
        tag=f"{{*}}{root_name}",
        resolve_entities=False,
        no_network=True,
        recover=True,  # A wrongly encoded letter in a name should not cost the track.
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )


def _blocks(content: Content) -> Iterator[bytes]:
    blocks = content.blocks()
    # In a file that is cut short, the added element lands after the last point only if that point is complete.
    return chain([_LEADING_BLANKS.sub(b"", next(blocks))], blocks, [b"<cut/>"])


def _escaped(block: bytes) -> bytes:
    """Some apps leave an & in a name as it is, and the parser would take all that follows for an entity's name."""
    return _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", block) if b"&" in block else block


def _check_errors(parser: etree.XMLPullParser, content: Content) -> None:
    for error in parser.feed_error_log.filter_from_fatals():
        if "depth" in error.message:
            raise UnreadableFile(Cause.TOO_DEEP, Sentence("The XML is nested more than 256 levels deep."))
        content.is_damaged = True
