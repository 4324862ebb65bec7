"""Tell a file's format from its first bytes, since names get translated and changed."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module

from ingest.batch import Batch
from ingest.formats.content import Content
from ingest.formats.errors import Cause, UnreadableFile

_XML_READERS = {"gpx": "gpx", "kml": "kml", "trainingcenterdatabase": "tcx"}
_XML_ROOT = re.compile(r"(?:<\?.*?\?>\s*|<!--.*?-->\s*|<![^>]*>\s*|\]>\s*)*+<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL)
_JSON = re.compile(r'\{\s*["}]|\[\s*[{\]]')
_RECORDER_LINE = re.compile(r"^\d{4}-\d\d-\d\dT\S+[ \t]+\S+[ \t]+\{", re.MULTILINE)
_GLANCE_LENGTH = 4096


def reader_for(content: Content) -> Callable[[Content], Iterator[Batch]]:
    """Readers are loaded as needed, so a command that reads one CSV never loads the XML or FIT library."""
    read: Callable[[Content], Iterator[Batch]] = import_module(f"ingest.formats.{_reader_name(content)}").read
    return read


def unknown_format() -> UnreadableFile:
    return UnreadableFile(
        Cause.UNKNOWN_FORMAT,
        "This is not a location file that Sojourn knows. It reads Google's exports, GPX, KML, GeoJSON, CSV, TCX, FIT, "
        "OwnTracks .rec, GeoLife .plt and Dawarich's export, also in a zip, tar or gzip file.",
    )


def _reader_name(content: Content) -> str:
    if content.head[8:12] == b".FIT":
        return "fit"
    head = content.head_text
    if not head:
        raise UnreadableFile(Cause.EMPTY, "The file is empty.")
    if root := _XML_ROOT.match(head):
        if root[1].lower() not in _XML_READERS:
            raise unknown_format()
        return _XML_READERS[root[1].lower()]
    if _JSON.match(head):
        return "json_files"
    if head.lower().startswith(("geolife trajectory", "oziexplorer track point file")):
        return "plt"
    if _RECORDER_LINE.search(head, 0, _GLANCE_LENGTH):
        return "recorder"
    if "\0" in head.partition("\n")[0]:
        raise unknown_format()
    return "csv_files"
