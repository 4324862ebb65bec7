"""Tables: GPSLogger, Movebank, our own export and anyone's spreadsheet."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC
from itertools import chain
from typing import Any

from ingest.batch import Batch
from ingest.formats.clock import LATEST_S, TIME_OF_DAY, YEAR_LAST_DATE, Clock, seconds_from_day_numbers
from ingest.formats.content import Content
from ingest.formats.csv_layout import COMPACT_TIME, DAY_NUMBERS, Layout, find_layout
from ingest.formats.csv_rows import Row, row_blocks
from ingest.formats.readings import Reading, Skip, batch_of_columns
from ingest.formats.values import number, numbers, text
from ingest.times import from_ms

_MEASURES = ("lat_deg", "lon_deg", "accuracy_m", "altitude_m", "speed_mps", "battery_percent")
_SAMPLE_ROWS = 2_000
_FORMULA_GUARD = re.compile(r"^'(?=[-=+@])")


def read(content: Content) -> Iterator[Batch]:
    layout = find_layout(next(filter(None, content.line_blocks()), []))
    sample = next((rows[:_SAMPLE_ROWS] for rows, _ in _row_blocks(content, layout) if rows), [])
    layout.learn_from(sample)
    clock = Clock(UTC, stops_at_ambiguity=True) if layout.is_utc else content.clock
    if any(map(YEAR_LAST_DATE.search, layout.cells(sample, layout.time_roles[0]))):
        _settle_date_order(content, layout, clock)
    for rows, skipped in _row_blocks(content, layout):
        batch = batch_of_columns(_columns(rows, layout), clock)
        batch.skipped += skipped
        yield batch
    content.upload.why_empty = _why_empty(sample, layout)


def _settle_date_order(content: Content, layout: Layout, clock: Clock) -> None:
    for rows, _ in _row_blocks(content, layout):
        clock.settle_date_order(layout.cells(rows, layout.time_roles[0]))
        if clock.day_first is not None:
            return


def _row_blocks(content: Content, layout: Layout) -> Iterator[tuple[list[Row], Counter[str]]]:
    """The rows below the header, each with a cell for every column in use, and a count of those left out."""
    line_blocks = filter(None, content.line_blocks())
    below_header = chain([next(line_blocks)[layout.header_index + 1 :]], line_blocks)
    for rows in row_blocks(_without_cut_line(below_header, layout, content), layout.delimiter):
        skipped: Counter[str] = Counter()
        if set(map(len, rows)) - {len(layout.header)} or not all(map(any, rows)):
            filled = [row for row in rows if "".join(row).strip()]
            rows = [row for row in (_aligned(row, layout) for row in filled) if row]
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


def _aligned(row: Row, layout: Layout) -> Row | None:
    """Pad a short row. A long one is trusted only if no unquoted comma can have split or shifted its position."""
    width = len(layout.header)
    if "".join(row[width:]).strip() and not all("." in layout.cells([row], role)[0] for role in _MEASURES[:2]):
        return None
    return row + [""] * (width - len(row))


def _columns(rows: list[Row], layout: Layout) -> dict[str, Any]:
    columns: dict[str, Any] = {"software": [layout.software] * len(rows)}
    for role, field in layout.fields.items():
        if role in _MEASURES:
            is_plain_angle = role in _MEASURES[:2] and field.unit != "e7"
            values = numbers(_plain_numbers(layout.cells(rows, role), layout, may_be_grouped=not is_plain_angle))
            columns[role] = field.in_our_units(values) if field.is_converted else values
        elif role in Reading._fields:
            columns[role] = layout.cells(rows, role)
    if "'" in "".join(columns.get("device", ())):
        columns["device"] = [_FORMULA_GUARD.sub("", cell) for cell in columns["device"]]
    return columns | {"time": _times(rows, layout, columns["time"])}


def _times(rows: list[Row], layout: Layout, cells: list[str]) -> list[str]:
    if "date" in layout.time_roles:
        dates = layout.cells(rows, "date")
        days = {cell: _day(cell.strip(), layout) for cell in set(dates)}
        cells = [f"{days[date]} {_time_of_day(cell.strip())}" for date, cell in zip(dates, cells, strict=True)]
    elif layout.has_day_numbers:
        cells = list(map(_wall_clock_time, seconds_from_day_numbers(numbers(cells)).tolist()))
    elif cells and ":" not in cells[0]:
        cells = _plain_numbers(cells, layout, may_be_grouped=True)
    if "zone" in layout.time_roles:
        return [f"{cell} {zone.strip()}" for cell, zone in zip(cells, layout.cells(rows, "zone"), strict=True)]
    return cells


def _day(cell: str, layout: Layout) -> str:
    """A date in a column of its own, which a spreadsheet may write as a day number or with 00:00:00 after it."""
    if len(cell) == len("310304") and cell.isdecimal():  # Only Columbus loggers are known to put the year first.
        return f"20{cell}" if layout.fields["lat_deg"].word == "latitudens" else ""
    if DAY_NUMBERS[0] <= number(cell) < DAY_NUMBERS[1]:
        cell = _wall_clock_time(seconds_from_day_numbers(number(cell)))
    return TIME_OF_DAY.sub("", cell).strip()


def _time_of_day(cell: str) -> str:
    return f"{cell[:2]}:{cell[2:4]}:{cell[4:]}" if COMPACT_TIME.fullmatch(cell) else cell


def _wall_clock_time(seconds: float) -> str:
    """A day number has no zone, so it is spelled out for the clock to place."""
    return from_ms(int(seconds) * 1000).isoformat()[:19] if 0 <= seconds < LATEST_S else ""


def _plain_numbers(cells: list[str], layout: Layout, may_be_grouped: bool) -> list[str]:
    """The latitudes show the file's decimal mark, which settles whether 1,234 is more than a thousand."""
    joined = "".join(cells)
    marks = r".\s'’" if layout.has_decimal_commas else r",\s'’"
    if may_be_grouped and not joined.replace("," if layout.has_decimal_commas else ".", "").isdigit():
        grouped = re.compile(rf"\s*[-+−]?[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+(?!\d)")
        if re.search(rf"[{marks}]\d{{3}}", joined):
            cells = [re.sub(f"[{marks}]", "", cell) if grouped.match(cell) else cell for cell in cells]
    return [cell.replace(",", ".") for cell in cells] if layout.has_decimal_commas and ":" not in joined else cells


def _why_empty(sample: list[Row], layout: Layout) -> str:
    if not sample:
        return "The table has a header but no rows."
    time, lat, lon = (text(layout.fields[role].key) for role in ("time", "lat_deg", "lon_deg"))
    return (
        f"No row has both a date with a time of day (column {time}, such as 2031-03-04 05:06:07) "
        f"and a position in degrees (columns {lat} and {lon})."
    )
