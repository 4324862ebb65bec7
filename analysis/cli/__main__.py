import argparse
import json
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from analysis.cli.files import read_history
from analysis.cli.pipeline import analyse
from analysis.cli.report import as_json, as_text
from ingest.formats.errors import UnreadableFile
from roads.atlas import Atlas
from roads.extracts import UnusableExtract
from roads.squares.copying import copy_to_folder
from roads.squares.source import Problem, SourceFailed


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="sojourn analyze", description="Analyse one person's files. Nothing is stored."
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--roads", type=Path, metavar="EXTRACT", help="an OpenStreetMap extract, for routes and names")
    parser.add_argument(
        "--map",
        metavar="SOURCE",
        help="a Protomaps archive's file or address, for routes and names. Its host sees squares of 10 to 20 km",
    )
    parser.add_argument("--time-zone", type=_zone, help="the time zone of times that name none (default: UTC)")
    parser.add_argument("--json", action="store_true", help="print everything, as JSON")
    options = parser.parse_args(argv)
    try:
        history = read_history(options.files, options.time_zone)
        with TemporaryDirectory(prefix="sojourn-roads-") as folder:
            copy_squares = partial(copy_to_folder, options.map, Path(folder)) if options.map else None
            result = analyse(history, Atlas(_regions(options.roads, Path(folder))), copy_squares)
    except SourceFailed as failure:
        is_gone = failure.problem is Problem.GONE  # Its message names a setting, which this command does not read.
        print(f"{options.map}: {'There is no map archive there.' if is_gone else failure}", file=sys.stderr)
        return 1
    except (UnreadableFile, UnusableExtract, OSError) as error:
        print(*getattr(error, "__notes__", ()), error, file=sys.stderr)
        return 1
    for note in history.notes:
        print(note, file=sys.stderr)
    print(json.dumps(as_json(history, result)) if options.json else as_text(history, result))
    return 0


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise argparse.ArgumentTypeError(f"{name} is not a time zone such as Europe/Paris") from None


def _regions(extract: Path | None, folder: Path) -> list[Path]:
    if extract is None:
        return []
    from roads.build import build_region  # Loads osmium, which most runs do without.

    build_region(extract, folder / "region", street_map=False)
    return [folder / "region"]


if __name__ == "__main__":
    sys.exit(main())
