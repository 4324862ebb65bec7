"""From bytes to columns. The imports section takes the commonest formats on into the database."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchmarks.bench import SHARED, Bench
from benchmarks.tables import Table, number, rate
from benchmarks.timing import cpu_seconds_of
from ingest.formats import read_file
from ingest.formats.errors import UnreadableFile
from simulation import write_csv, write_gpx, write_records

WRITERS = {"Records.json": write_records, "points.gpx": write_gpx, "points.csv": write_csv}
TRIES = 3


def measure(bench: Bench) -> Iterator[Table]:
    rows = []
    for name, write in WRITERS.items():
        write(bench.points("sparse", bench.scale.sizes[0]), bench.folder / name)
        rows.append(_row(f"simulated {name}", bench.folder / name))
    for folder in sorted(SHARED.glob("data/formats/*/")):
        if _items_in(largest := max(folder.iterdir(), key=_items_in)):
            rows.append(_row(f"real {folder.name}", largest))
    note = (
        "Items are points, and the visits and trips that a file reports. In a small file, opening it counts for most."
    )
    yield Table("Readers", ["file", "items", "items read", "bytes read"], rows, note)


def _row(name: str, file: Path) -> list[str]:
    items, took_s = _items_in(file), min(cpu_seconds_of(_items_in, file) for _ in range(TRIES))
    return [name, f"{items:,}", rate(items, took_s), f"{number(file.stat().st_size / 1e6 / took_s)} MB/s"]


def _items_in(file: Path) -> int:
    with suppress(UnreadableFile, IsADirectoryError), file.open("rb") as stream:
        return sum(batch.size for batch in read_file(stream, file.name))
    return 0
