"""What one file may cost. Each limit is well above real exports; docs/formats.md states them."""

from base.text import Sentence
from ingest.formats.errors import Cause, UnreadableFile

MB = 2**20

MAX_UNPACKED_BYTES = 64 * 1024 * MB
MAX_UNPACKED_RATIO = 500  # Location files pack about 10 to 50 times.
ALWAYS_UNPACKED_BYTES = 256 * MB  # Below this the ratio does not matter.
MAX_MEMBERS = 100_000
MAX_ARCHIVE_DEPTH = 4  # A tgz counts as two.
MAX_JSON_DEPTH = 64
MAX_VALUE_BYTES = 16 * MB  # One JSON record, or an archive's list of members.
MAX_LINE_BYTES = 4 * MB  # One line of a table or log, or one point or text in XML.
MAX_TRACK_VALUES = 2_000_000  # A KML track lists its times apart from its positions, so it is held whole.
MAX_DEVICES = 1_000
MAX_TEXT_LENGTH = 100  # Names and tags are cut to this.

BLOCK_BYTES = MB // 4
BATCH_POINTS = 50_000


def check_size(size_bytes: int, limit_bytes: int, what: str) -> None:
    if size_bytes > limit_bytes:
        raise UnreadableFile(
            Cause.TOO_LARGE,
            Sentence(
                "The file holds %(what)s larger than the limit of %(most)s MB.", what=what, most=limit_bytes // MB
            ),
        )
