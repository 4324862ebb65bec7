"""Numbers and words as files and phones spell them. Any value may be of any type; unusable means NaN or empty."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ingest.columns import E7
from ingest.formats.limits import MAX_TEXT_LENGTH

KMH_MPS = 1 / 3.6
KNOT_MPS = 1852 / 3600
MPH_MPS = 0.44704
FOOT_M = 0.3048

_DECIMAL = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)"
_SPELLED_NUMBER = re.compile(
    rf"""(?P<before>[-+(NSEW]?)\s*(?P<whole>{_DECIMAL})\s*
    (?:°\s*(?:(?P<minutes>{_DECIMAL})\s*['′’]\s*(?:(?P<seconds>{_DECIMAL})\s*(?:"|”|''|′′))?)?|m/s|m|%|deg)?
    \s*(?P<after>[-)NSEWnsew]?)""",
    re.VERBOSE,
)
_NEGATIVE_MARKS = frozenset("-(SWsw")
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f\ud800-\udfff]+")


def number(value: object) -> float:
    """Read a number, also from text with a decimal comma, a hemisphere letter or degrees and minutes."""
    if isinstance(value, bool) or not isinstance(value, str | int | float) or value == "":
        return math.nan
    try:
        return float(value)
    except (ValueError, OverflowError):
        return _spelled_number(value) if isinstance(value, str) else math.nan


def _spelled_number(spelling: str) -> float:
    if len(spelling) > MAX_TEXT_LENGTH:
        return math.nan
    plain = unicodedata.normalize("NFKC", spelling.replace("º", "°")).replace("−", "-").replace("–", "-")
    match = _SPELLED_NUMBER.fullmatch(plain.strip().removeprefix("'"))
    if not match:
        return math.nan
    whole, minutes, seconds = (float(match[part].replace(",", ".")) if match[part] else 0 for part in (2, 3, 4))
    sign = -1 if _NEGATIVE_MARKS & {match["before"], match["after"]} else 1
    return sign * (whole + minutes / 60 + seconds / 3600)


def numbers(values: Sequence[Any] | NDArray[np.float64]) -> NDArray[np.float64]:
    """Read a whole column as `number` would, at C speed where it is plainly written."""
    if isinstance(values, np.ndarray):
        return values
    types = set(map(type, values))
    with suppress(ValueError, OverflowError):
        if types <= {int, float, type(None)}:
            return np.array(values, np.float64)
        if types <= {str, type(None)}:
            return np.fromiter(map(float, [value or "nan" for value in values]), np.float64, len(values))
    return np.fromiter(map(number, values), np.float64, len(values))


def degrees_from_e7[T: (float, NDArray[np.float64])](e7: T) -> T:
    """Some Google exports wrote negative values as unsigned 32-bit integers."""
    return (e7 - (e7 > 180 * E7) * 2.0**32) / E7


def text(value: object) -> str:
    """A name or tag as one short line that any database can store."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    return unicodedata.normalize("NFC", _BLANKS.sub(" ", str(value)).strip())[:MAX_TEXT_LENGTH].rstrip()


def dig(value: object, *keys: str) -> Any:
    """Follow keys into nested JSON objects; None where the path is not there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
