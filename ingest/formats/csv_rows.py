"""Split a table into rows, so that a stray quote costs at most its own line."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress

_MAX_CELL_LINES = 100  # A quote that stays open for longer was never meant to be one.

type Row = list[str]


def row_blocks(line_blocks: Iterable[list[str]], delimiter: str) -> Iterator[list[Row]]:
    unfinished: list[str] = []
    for lines in line_blocks:
        lines = unfinished + lines
        try:
            rows, unfinished = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)), []
        except csv.Error:
            rows, unfinished = _rows_one_by_one(lines, delimiter)
        yield rows
    yield [lone_row(line, delimiter) for line in unfinished if line.endswith("\n")]


def lone_row(line: str, delimiter: str) -> Row:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return ["unreadable"]


def _rows_one_by_one(lines: list[str], delimiter: str) -> tuple[list[Row], list[str]]:
    """Return the rows, and the last lines if they end inside a cell that the next block may finish."""
    rows = []
    start = 0
    while start < len(lines):
        window = lines[start : start + _MAX_CELL_LINES]
        reader = csv.reader([*window, ""], delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            rows.append(next(reader))
            start += reader.line_num
        except csv.Error:
            if len(window) < min(reader.line_num, _MAX_CELL_LINES):
                return rows, window
            rows.append(lone_row(lines[start], delimiter))
            start += 1
    return rows, []
