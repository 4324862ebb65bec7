"""OwnTracks Recorder's .rec files: a line holds an arrival time, a tag and a message."""

from collections.abc import Iterator

from ingest.batch import Batch
from ingest.formats.content import Content
from ingest.formats.json_stream import parse
from ingest.formats.phones import owntracks_reading
from ingest.formats.readings import Entry, Skip, batch_of


def read(content: Content) -> Iterator[Batch]:
    for lines in content.line_blocks():
        yield batch_of(map(_finding, filter(str.strip, lines)), content.clock)


def _finding(line: str) -> Entry:
    if "{" not in line:
        return Skip.NOT_A_POINT
    message = parse(line[line.index("{") :].encode())
    return Skip.DAMAGED if message is None else owntracks_reading(message)
