"""`sojourn relate`: every pair in a file. Starts no service and stores nothing."""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from itertools import starmap
from pathlib import Path
from typing import Any

from analysis.core.relate.terms import DEFAULT_WITHIN_M, EVERY_LIMITS_MINUTES, LEVEL, WITHIN_LIMITS_M, Null, strength
from base.text import Sentence
from base.times import MINUTE_MS

COLUMNS = ("a", "b", "moments", "meetings", "expected", "strength", "attraction", "avoidance", "verdict")
PRICES = {
    Null.ROUTINE: "a weekly meeting counts as chance, and a slow drift can pass for a relationship",
    Null.SHUFFLE: "it often takes a shared habit for a relationship",
}


def main(argv: list[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    # Loaded only now, so that --help and a mistyped option are answered at once.
    from analysis.core.relate.group import usual_interval_ms
    from analysis.core.relate.many import relate_all, related_to
    from ingest.formats.errors import UnreadableFile
    from together.herds import UnusableHerd, read_herd

    try:
        with options.file.open("rb") as stream:
            herd = read_herd(stream, options.file.name)
        if options.subject is not None and options.subject not in herd.points:
            raise UnusableHerd(Sentence("The file has no id %(id)s.", id=options.subject))
    except (UnreadableFile, UnusableHerd, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    for note in herd.notes:
        print(note, file=sys.stderr)

    null = Null(options.null)
    every_ms = round(options.every * MINUTE_MS) if options.every else usual_interval_ms(herd.points)
    series = herd.series(options.within, every_ms, null)
    if options.subject is None:
        relations = relate_all(series, options.within, null)
    else:
        relations = related_to(options.subject, series, options.within, null, options.level)
    pairs = [asdict(relation) for relation in relations]
    report = {"null": null, "within_m": options.within, "every_minutes": every_ms / MINUTE_MS, "pairs": pairs}
    print(json.dumps(report) if options.json else _as_text(report))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sojourn relate", description="Who seeks or avoids whom, in a CSV with an id column. Nothing is stored."
    )
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add(
        "--within",
        type=_between(*WITHIN_LIMITS_M),
        default=DEFAULT_WITHIN_M,
        metavar="METRES",
        help="how near counts as meeting (default: %(default)s)",
    )
    add("--every", type=_between(*EVERY_LIMITS_MINUTES), metavar="MINUTES", help="default: the file's own interval")
    add(
        "--null",
        choices=[null.value for null in Null],
        default=Null.ROUTINE.value,
        help="routine for people (the default), shift for animals, or the paper's shuffle",
    )
    add("--subject", metavar="ID", help="list only those whose significance with this one passes the level")
    add("--level", type=_between(0, 1), default=LEVEL, help="for --subject (default: %(default)s)")
    add("--json", action="store_true", help="print JSON")
    return parser


def _between(lowest: float, highest: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not lowest <= float(text) <= highest:
            raise argparse.ArgumentTypeError(f"must be from {lowest:,} to {highest:,}")
        return float(text)

    return number


def _as_text(report: dict[str, Any]) -> str:
    strengths = [strength(pair["moments"], pair["meetings"], pair["expected"]) for pair in report["pairs"]]
    ranked = sorted(zip(report["pairs"], strengths, strict=True), key=lambda row: -abs(row[1]))
    rows = [list(COLUMNS), *starmap(_cells, ranked)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join(map("{:{}{}}".format, row, "<<>>>>>><", widths)).rstrip() for row in rows]
    needs = dict.fromkeys(f"Too little data: it takes {pair['needed']}." for pair in report["pairs"] if pair["needed"])
    able = next((pair["try_null"] for pair, _ in ranked if pair["try_null"]), None)
    offer = [f"--null {able} could decide, but {PRICES[able]}."] if able else []
    title = "Within {within_m:g} m, every {every_minutes:g} min, against the {null} model.".format(**report)
    caution = "Verdicts allow for the number of pairs. They show a pattern, not a motive."
    return "\n".join([title, "", *table, "", *needs, *offer, caution])


def _cells(pair: dict[str, Any], strength: float) -> list[str]:
    names = ["".join(filter(str.isprintable, pair[key])) for key in ("a", "b")]  # No escape codes for the terminal.
    figures = "{moments} {meetings} {expected:.1f} {0:+.0%} {attraction:.3f} {avoidance:.3f}".format(strength, **pair)
    return [*names, *figures.split(), pair["verdict"].replace("_", " ")]


if __name__ == "__main__":
    sys.exit(main())
