import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from analysis.cli.files import read_history
from analysis.cli.pipeline import analyse
from analysis.cli.report import as_json, as_text
from ingest.formats.errors import UnreadableFile
from roads.atlas import Atlas
from roads.extracts import UnusableExtract


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="sojourn analyze", description="Analyse one person's files. Nothing is stored."
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--roads", type=Path, metavar="EXTRACT", help="an OpenStreetMap extract, for routes and names")
    parser.add_argument("--time-zone", type=_zone, help="the time zone of times that name none (default: UTC)")
    parser.add_argument("--json", action="store_true", help="print everything, as JSON")
    options = parser.parse_args(argv)
    try:
        history = read_history(options.files, options.time_zone)
        with TemporaryDirectory(prefix="sojourn-roads-") as folder:
            result = analyse(history, _atlas(options.roads, Path(folder)))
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


def _atlas(extract: Path | None, folder: Path) -> Atlas:
    if extract is None:
        return Atlas([])
    from roads.build import build_region  # Loads osmium, which most runs do without.

    build_region(extract, folder / "region", street_map=False)
    return Atlas([folder / "region"])


if __name__ == "__main__":
    sys.exit(main())
