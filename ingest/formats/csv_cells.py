"""Turn a table's cells into columns in our units, undoing the ways in which spreadsheets spell them."""

import re
from typing import Any

import numpy as np

from base.times import from_ms
from ingest.formats.clock import LATEST_S, TIME_OF_DAY, seconds_from_day_numbers
from ingest.formats.csv_layout import COMPACT_TIME, DAY_NUMBERS, Layout
from ingest.formats.csv_rows import Row
from ingest.formats.readings import Reading
from ingest.formats.values import number, numbers

_MEASURES = ("lat_deg", "lon_deg", "accuracy_m", "altitude_m", "speed_mps", "battery_percent")
_FORMULA_GUARD = re.compile(r"^'(?=[-=+@])")


def columns_of(rows: list[Row], layout: Layout) -> dict[str, Any]:
    columns: dict[str, Any] = {"software": [layout.software] * len(rows)}
    for role, field in layout.fields.items():
        if role in _MEASURES:
            is_plain_angle = role in _MEASURES[:2] and field.unit != "e7"
            values = numbers(_plain_numbers(layout.cells(rows, role), layout, may_be_grouped=not is_plain_angle))
            columns[role] = field.in_our_units(values) if field.is_converted else values
        elif role in Reading._fields:
            columns[role] = layout.cells(rows, role)
    for axis in ("lat", "lon"):
        if f"{axis}_hemisphere" in layout.fields:
            is_negative = [
                cell.strip().upper().startswith(("S", "W")) for cell in layout.cells(rows, f"{axis}_hemisphere")
            ]
            columns[f"{axis}_deg"] = np.where(is_negative, -abs(columns[f"{axis}_deg"]), columns[f"{axis}_deg"])
    if "'" in "".join(columns.get("device", ())):
        columns["device"] = [_FORMULA_GUARD.sub("", cell) for cell in columns["device"]]
    return columns | {"time": _times(rows, layout, columns["time"])}


def _times(rows: list[Row], layout: Layout, cells: list[str]) -> list[str]:
    if layout.has_date_column:
        dates = layout.cells(rows, "date")
        days = {cell: _day(cell.strip(), layout) for cell in set(dates)}
        cells = [f"{days[date]} {_time_of_day(cell.strip())}" for date, cell in zip(dates, cells, strict=True)]
    elif layout.has_day_numbers:
        cells = list(map(_wall_clock_time, seconds_from_day_numbers(numbers(cells)).tolist()))
    elif cells and ":" not in cells[0]:
        cells = _plain_numbers(cells, layout, may_be_grouped=True)
    if layout.has_zone_column:
        return [f"{cell} {zone.strip()}" for cell, zone in zip(cells, layout.cells(rows, "zone"), strict=True)]
    return [f"{cell} {layout.header_zone}" for cell in cells] if layout.header_zone else cells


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
