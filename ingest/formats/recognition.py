"""Tell a file's format from its first bytes, since names get translated and changed."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module

from base.text import Sentence
from ingest.batch import Batch
from ingest.formats.content import Content
from ingest.formats.errors import Cause, UnreadableFile

EXPORT_FROM_THE_PHONE = Sentence(
    "This export from Google holds no positions. Since 2024 Google keeps the timeline on the phone, so export it "
    "there. On Android: Settings, Location, Location services, Timeline, Export. "
    "On an iPhone: Google Maps, Your Timeline, Location and privacy settings, Export."
)

_XML_READERS = {"gpx": "gpx", "kml": "kml", "TrainingCenterDatabase": "tcx"}
_XML_ROOT = re.compile(r"(?:<\?.*?\?>\s*|<!--.*?-->\s*|<![^>]*>\s*|\]>\s*)*+<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL)
_JSON = re.compile(r'\{\s*["}]|\[\s*[{\]]')
_JSON_AFTER_REMARK = re.compile(rf"(?:(?://|#|```).*\n\s*)++(?:{_JSON.pattern})")
_RECORDER_LINE = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.Z+-]+[ \t]+\S+[ \t]+\{", re.MULTILINE)
_GLANCE_LENGTH = 4096
_BINARY_SIGNATURE_LENGTH = 16


def reader_for(content: Content) -> Callable[[Content], Iterator[Batch]]:
    """Readers are loaded as needed, so a command that reads one CSV never loads the XML or FIT library."""
    read: Callable[[Content], Iterator[Batch]] = import_module(f"ingest.formats.{_reader_name(content)}").read
    return read


def unknown_format() -> UnreadableFile:
    return UnreadableFile(
        Cause.UNKNOWN_FORMAT,
        Sentence(
            "This is not a location file that Sojourn knows. It reads Google's exports, GPX, KML, GeoJSON, CSV, TCX, "
            "FIT, OwnTracks .rec, GeoLife .plt and Dawarich's export, also in a zip, tar or gzip file."
        ),
    )


def _reader_name(content: Content) -> str:
    if content.head[8:12] == b".FIT":
        return "fit"
    head = content.head_text
    if not head:
        raise UnreadableFile(Cause.EMPTY, Sentence("The file is empty."))
    if root := _XML_ROOT.match(head):
        if root[1] not in _XML_READERS:
            raise unknown_format()
        return _XML_READERS[root[1]]
    if _JSON.match(head):
        return "json_files"
    if head.lower().startswith(("geolife trajectory", "oziexplorer track point file")):
        return "plt"
    if _RECORDER_LINE.search(head, 0, _GLANCE_LENGTH):
        return "recorder"
    if _JSON_AFTER_REMARK.match(head):
        raise UnreadableFile(
            Cause.UNKNOWN_FORMAT, Sentence("There is text above the JSON. Remove all before the first bracket.")
        )
    start = head[:_BINARY_SIGNATURE_LENGTH]
    if "\0" in start or (b"\0" in content.head[:4] and "\ufffd" in start):  # A video's first bytes pass for UTF-32.
        raise unknown_format()
    return "csv_files"
