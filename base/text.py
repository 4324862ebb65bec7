"""Text that stays text, in the database and in CSV."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import datetime

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@]")


def storable(text: str, max_length: int | None = None) -> str:
    """PostgreSQL refuses NUL and half of a surrogate pair, both of which JSON can spell."""
    return text[:max_length].replace("\0", "").encode(errors="replace").decode()


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows(map(_cell, row) for row in rows)
    return lines.getvalue()


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
