"""Tables: GPSLogger, Movebank, our own export and anyone's spreadsheet."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC
from itertools import chain

from base.text import Sentence
from ingest.batch import Batch
from ingest.formats.clock import YEAR_LAST_DATE, FileClock
from ingest.formats.content import Content
from ingest.formats.csv_cells import columns_of
from ingest.formats.csv_layout import Layout, find_layout
from ingest.formats.csv_rows import Row, row_blocks
from ingest.formats.readings import Skip, batch_of_columns
from ingest.formats.values import text

_SAMPLE_ROWS = 2_000


def read(content: Content) -> Iterator[Batch]:
    layout = find_layout(next(filter(None, content.line_blocks()), []))
    sample = next((rows[:_SAMPLE_ROWS] for rows, _ in _row_blocks(content, layout) if rows), [])
    layout.learn_from(sample)
    clock = FileClock(UTC, stops_at_ambiguity=True) if layout.is_utc else content.clock
    if any(map(YEAR_LAST_DATE.search, layout.dates(sample))):
        _settle_date_order(content, layout, clock)
    for rows, skipped in _row_blocks(content, layout):
        batch = batch_of_columns(columns_of(rows, layout), clock)
        batch.skipped += skipped
        yield batch
    content.upload.why_empty = _why_empty(sample, layout)


def _settle_date_order(content: Content, layout: Layout, clock: FileClock) -> None:
    for rows, _ in _row_blocks(content, layout):
        clock.settle_date_order(layout.dates(rows))
        if clock.day_first is not None:
            return


def _row_blocks(content: Content, layout: Layout) -> Iterator[tuple[list[Row], Counter[str]]]:
    """The rows below the header, and a count of those left out."""
    line_blocks = filter(None, content.line_blocks())
    below_header = chain([next(line_blocks)[layout.header_index + 1 :]], line_blocks)
    for rows in row_blocks(_without_cut_line(below_header, layout, content), layout.delimiter):
        skipped: Counter[str] = Counter()
        if set(map(len, rows)) - {len(layout.header)} or not all(map(any, rows)):
            filled = [row for row in rows if "".join(row).strip()]
            rows = [row for row in filled if _is_aligned(row, layout)]
            skipped[Skip.DAMAGED.value] = len(filled) - len(rows)
        if "visible" in layout.fields:
            flags = [cell.strip().lower() for cell in layout.cells(rows, "visible")]
            rows = [row for row, flag in zip(rows, flags, strict=True) if flag != "false"]
            skipped[Skip.OUTLIER.value] = flags.count("false")
        yield rows, skipped


def _without_cut_line(line_blocks: Iterator[list[str]], layout: Layout, content: Content) -> Iterator[list[str]]:
    """A last line with no end and fewer cells than the one before was cut, perhaps within a number."""
    usual_delimiters = 0
    for lines in filter(None, line_blocks):
        delimiters = lines[-1].count(layout.delimiter)
        if not lines[-1].endswith("\n") and lines[-1].strip() and delimiters < usual_delimiters:
            content.is_damaged = True
            return
        usual_delimiters = min(delimiters, len(layout.header) - 1)
        yield lines


def _is_aligned(row: Row, layout: Layout) -> bool:
    """A row with too many cells is trusted only if no unquoted comma can have split or shifted its position."""
    has_surplus = bool("".join(row[len(layout.header) :]).strip())
    return not has_surplus or all("." in layout.cells([row], role)[0] for role in ("lat_deg", "lon_deg"))


def _why_empty(sample: list[Row], layout: Layout) -> Sentence:
    if not sample:
        return Sentence("The table has a header but no rows.")
    time, lat, lon = (text(layout.fields[role].key) for role in ("time", "lat_deg", "lon_deg"))
    return Sentence(
        "No row has both a date with a time of day (column %(time)s, such as 2031-03-04 05:06:07) "
        "and a position in degrees (columns %(lat)s and %(lon)s).",
        time=time,
        lat=lat,
        lon=lon,
    )
