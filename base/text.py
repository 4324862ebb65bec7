"""Text that stays text, in the database and in CSV, and that can still be translated once it is stored."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, Self

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@]")
# Letters that Unicode does not take apart, though people type them without their stroke.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})


def storable(text: str, max_length: int | None = None) -> str:
    """PostgreSQL refuses NUL and half of a surrogate pair, both of which JSON can spell."""
    return text[:max_length].replace("\0", "").encode(errors="replace").decode()


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(_PLAIN_LETTERS)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


class Sentence(str):
    """English for a person who reads it later. `stored` keeps its template apart from its values, for `worded`."""

    stored: dict[str, Any]

    def __new__(cls, template: str, **values: object) -> Self:
        sentence = super().__new__(cls, template % values if values else template)
        kept = {name: one.stored if isinstance(one, Sentence) else storable(str(one)) for name, one in values.items()}
        sentence.stored = {"template": template, "values": kept}
        return sentence


def worded(stored: dict[str, Any] | str, translate: Callable[[str], str]) -> str:
    """Plain text stays as it is."""
    if isinstance(stored, str):
        return stored
    values = {name: worded(one, translate) for name, one in stored["values"].items()}
    return translate(stored["template"]) % values if values else translate(stored["template"])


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
