"""Results as Markdown, and their targets."""

from collections.abc import Sequence
from typing import NamedTuple

JUDGED = ("measured", "target", "")
UNJUDGED = ("", "")


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""

    def __str__(self) -> str:
        lines = [f"| {' | '.join(row)} |" for row in (self.header, ["---"] * len(self.header), *self.rows)]
        return "\n\n".join(filter(None, [f"### {self.title}", "\n".join(lines), self.note])) + "\n"


def at_least(limit: float, value: float, unit: str = "") -> tuple[str, str, str]:
    return number(value) + unit, f"≥ {number(limit)}{unit}", _verdict(value >= limit)


def at_most(limit: float, value: float, unit: str = "") -> tuple[str, str, str]:
    return number(value) + unit, f"≤ {number(limit)}{unit}", _verdict(value <= limit)


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def number(value: float) -> str:
    """Three significant digits, or a whole number."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def count(value: float) -> str:
    """50k, 1.2M."""
    scale, suffix = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e3 else (1, "")
    return number(value / scale) + suffix


def duration(seconds: float) -> str:
    return f"{number(seconds)} s" if seconds >= 1 else f"{number(seconds * 1000)} ms"


def rate(points: int, seconds: float) -> str:
    return f"{count(points / seconds)}/s"
