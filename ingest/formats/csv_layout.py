"""Find a table's header, and work out from its first rows how the values are written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from base.text import Sentence
from ingest.formats.clock import EPOCH_DAY_NUMBER, TIME_OF_DAY
from ingest.formats.csv_rows import Row, lone_row
from ingest.formats.errors import Cause, UnreadableFile
from ingest.formats.fields import Field, fields_of
from ingest.formats.recognition import unknown_format
from ingest.formats.values import number, text

COMPACT_TIME = re.compile(r"\d{6}")
DAY_NUMBERS = (EPOCH_DAY_NUMBER, 73_050)  # 1970 to 2100

_DELIMITERS = ",;\t| "
_HEADER_SEARCH_LINES = 50
_FEW_ROWS = 20
_HEADER_ZONE = re.compile(r"[(\[]((?:UTC|GMT) ?[-+][\d:]+|[A-Z]{1,3}T|[A-Z][a-z]+/[\w/-]+)[)\]]")
_MAX_COLUMNS = 2_000
_REQUIRED = {"time": "time", "lat_deg": "latitude", "lon_deg": "longitude"}


@dataclass(slots=True)
class Layout:
    header_index: int
    header: Row
    delimiter: str
    fields: dict[str, Field]
    has_decimal_commas: bool = False
    has_day_numbers: bool = False
    has_date_column: bool = False
    has_zone_column: bool = False
    header_zone: str = ""  # As in "Time (CET)".

    def cells(self, rows: Sequence[Row], role: str) -> list[str]:
        index = self.header.index(self.fields[role].key)
        try:
            return [row[index] for row in rows]
        except IndexError:
            return [row[index] if index < len(row) else "" for row in rows]

    def dates(self, rows: Sequence[Row]) -> list[str]:
        return self.cells(rows, "date" if self.has_date_column else "time")

    @property
    def software(self) -> str:
        return "gpslogger" if {"provider", "satellites"} <= {name.lower() for name in self.header} else ""

    @property
    def is_utc(self) -> bool:
        is_movebank = self.fields["lon_deg"].word == "locationlong"
        return is_movebank or self.fields["time"].unit in ("utc", "gmt", "z")

    def learn_from(self, rows: Sequence[Row]) -> None:
        latitudes = self.cells(rows, "lat_deg")
        rows = [row for row, cell in zip(rows, latitudes, strict=True) if any(map(str.isdigit, cell))]
        self._learn_decimal_mark(rows)
        self._learn_time_spelling([cell.strip() for cell in self.cells(rows, "time") if cell.strip()][:100])
        if "device" in self.fields and self.fields["device"].word == "id":
            ids = self.cells(rows, "device")
            is_distinct = len(set(ids)) > max(1, 0.9 * len(set(map(tuple, rows))))
            if is_distinct and (len(ids) > _FEW_ROWS or all(map(str.isdigit, ids))):  # These are the rows' own ids.
                del self.fields["device"]

    def _learn_decimal_mark(self, rows: Sequence[Row]) -> None:
        if self.fields["lat_deg"].unit == "e7":
            self.has_decimal_commas = any(cell.count(".") > 1 for cell in self.cells(rows, "lat_deg"))
        else:
            self.has_decimal_commas = 2 * sum("," in cell for cell in self.cells(rows, "lat_deg")) > len(rows)

    def _learn_time_spelling(self, times: list[str]) -> None:
        is_time_alone = any(TIME_OF_DAY.fullmatch(cell) or COMPACT_TIME.fullmatch(cell) for cell in times)
        has_two_columns = "date" in self.fields and self.fields["date"].key != self.fields["time"].key
        self.has_date_column = is_time_alone and has_two_columns
        names_zones = any((match := TIME_OF_DAY.search(cell)) and match["zone"] for cell in times)
        is_epoch = not is_time_alone and any(number(cell) > DAY_NUMBERS[1] for cell in times)
        if not (names_zones or is_epoch or self.is_utc):
            self.has_zone_column = "zone" in self.fields
            self.header_zone = "".join(_HEADER_ZONE.findall(self.fields["time"].key)[:1])
        days = [day for day in map(number, times) if day > 0]
        self.has_day_numbers = bool(days) and all(DAY_NUMBERS[0] <= day < DAY_NUMBERS[1] for day in days)


def find_layout(lines: Sequence[str]) -> Layout:
    """The header is the first line that names a time, a latitude and a longitude. Titles may stand above it."""
    candidates = []
    for index, line in enumerate(lines[:_HEADER_SEARCH_LINES]):
        for delimiter in _DELIMITERS:
            header = lone_row(line, delimiter)
            if 1 < len(header) <= _MAX_COLUMNS and not (delimiter == " " and set(line) & set(_DELIMITERS[:-1])):
                candidates.append(Layout(index, header, delimiter, fields_of(header)))
    complete = [layout for layout in candidates if _REQUIRED.keys() <= layout.fields.keys()]
    tables = [layout for layout in candidates if layout.delimiter != " "]
    if complete:
        return next((layout for layout in complete if layout.delimiter != " "), complete[0])
    if not tables or any("\0" in line for line in lines):
        raise unknown_format()
    raise _missing_columns(max(tables, key=lambda layout: (len(layout.fields), len(layout.header))))


def _missing_columns(layout: Layout) -> UnreadableFile:
    missing = " or ".join(word for role, word in _REQUIRED.items() if role not in layout.fields)
    seen = ", ".join(text(name)[:30] for name in layout.header[:20])
    return UnreadableFile(
        Cause.MISSING_COLUMNS,
        Sentence(
            "No %(missing)s column was found. The columns are: %(seen)s. "
            "A table needs a header row that names time, latitude and longitude.",
            missing=missing,
            seen=seen,
        ),
    )
