"""GeoLife and OziExplorer tracks."""

from collections.abc import Iterator
from itertools import chain, dropwhile

from ingest.batch import Batch
from ingest.formats.clock import seconds_from_day_numbers
from ingest.formats.content import Content
from ingest.formats.readings import Entry, Reading, Skip, batch_of
from ingest.formats.values import FOOT_M, number

_HEADER_LINES = 6
_UNKNOWN_ALTITUDE_FT = -777


def read(content: Content) -> Iterator[Batch]:
    blocks = filter(None, content.line_blocks())
    below_header = list(dropwhile(str.isspace, next(blocks, [])))[_HEADER_LINES:]
    for lines in chain([below_header], blocks):
        yield batch_of(map(_finding, filter(str.strip, lines)), content.clock)


def _finding(line: str) -> Entry:
    """The day number gives the time, since the written date may be in any language."""
    cells = line.split(",")
    if len(cells) < 5 or (len(cells) == 5 and not line.endswith("\n")):
        return Skip.DAMAGED
    altitude_ft = number(cells[3])
    altitude_m = None if altitude_ft == _UNKNOWN_ALTITUDE_FT else altitude_ft * FOOT_M
    return Reading(seconds_from_day_numbers(number(cells[4])), cells[0], cells[1], altitude_m=altitude_m)
