"""Walk an XML file of any size. Entities are never expanded, and nothing is fetched."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from lxml import etree

from ingest.formats import limits
from ingest.formats.content import Content
from ingest.formats.errors import Cause, UnreadableFile

type Element = Any  # lxml ships no types.

_LEADING_BLANKS = re.compile(rb"\A(?:\xef\xbb\xbf)?\s+")


@lru_cache(maxsize=256)
def local_name(tag: object) -> str:
    """A tag without its namespace or prefix, since files vary in both and some never declare their prefixes."""
    return tag.rpartition("}")[2].rpartition(":")[2] if isinstance(tag, str) else ""


def element_blocks(
    content: Content, root_name: str, whole: Collection[str], ends: Collection[str] = ()
) -> Iterator[list[Element]]:
    """Yield the named elements once they have ended, a block at a time. They are dropped when the next is asked for.

    Those in `whole` come with all their children. Those in `ends` may be of any size, and may have lost theirs.
    """
    parser = _parser(content, [root_name, *whole, *ends])
    root, is_finished, held_bytes = None, False, 0
    for block in _blocks(content):
        parser.feed(block)
        _check_errors(parser, content)
        events = list(parser.read_events())
        ended = [element for event, element in events if event == "end"]
        if events:
            root = events[-1][1].getroottree().getroot()
            is_finished = bool(ended) and ended[-1] is root
        yield [element for element in ended if element is not root]
        is_holding = root is not None and _prune(root, whole)
        held_bytes = held_bytes + len(block) if root is None or (is_holding and not ended) else 0
        limits.check_size(held_bytes, limits.MAX_LINE_BYTES, "a single element")
    content.is_damaged |= not is_finished


def _parser(content: Content, names: list[str]) -> etree.XMLPullParser:
    if "<!ENTITY" in content.head_text:
        raise UnreadableFile(Cause.UNSUPPORTED, "The file declares XML entities, which no location file needs.")
    return etree.XMLPullParser(
        ("start", "end"),
        tag=[f"{{*}}{name}" for name in names] + [f"gx:{name}" for name in names],
        resolve_entities=False,
        no_network=True,
        recover=True,  # A bare & in a name should not cost the track.
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )


def _blocks(content: Content) -> Iterator[bytes]:
    blocks = content.blocks()
    return chain([_LEADING_BLANKS.sub(b"", next(blocks))], blocks)


def _check_errors(parser: etree.XMLPullParser, content: Content) -> None:
    for error in parser.feed_error_log.filter_from_fatals():
        if "depth" in error.message:
            raise UnreadableFile(Cause.TOO_DEEP, "The XML is nested more than 256 levels deep.")
        if "XML_PARSE_HUGE" in error.message:
            raise UnreadableFile(Cause.TOO_LARGE, "The file holds a single value larger than the limit of 10 MB.")
        content.is_damaged = True


def _prune(element: Element, whole: Collection[str]) -> bool:
    """Drop all that has ended. Tell whether a `whole` element, which must keep its children, may still be open."""
    while len(element):
        del element[:-1]
        element = element[0]
        if local_name(element.tag) in whole:
            return True
    return False


def texts_within(element: Element) -> dict[str, str | None]:
    return {local_name(child.tag): child.text for child in element.iterdescendants()}
