"""The filters, visits, trips, places, home and work, on arrays."""

import pickle
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.core.places.find import find_places
from analysis.core.places.visit_columns import VisitColumns
from analysis.core.timeline.build import build_timeline
from analysis.geodata.world import offline_world
from base.pieces import finish
from benchmarks.histories import SHAPES
from benchmarks.tables import JUDGED, Table, at_least, at_most, count, duration, rate
from benchmarks.timing import cpu_seconds_of
from ingest.columns import Points

if TYPE_CHECKING:  # The process that measures memory loads this module, and no Django.
    from benchmarks.bench import Bench

TRIES = 3
LONG_RUN_S = 10  # A second try would change little.


def measure(bench: "Bench") -> Iterator[Table]:
    small, middle, large = bench.scale.sizes
    rows = []
    for shape in SHAPES:
        took_s = {size: _best_s(bench.points(shape, size)) for size in bench.scale.sizes}
        peer_s = _trackintel_s(bench.points(shape, middle))
        speeds = f"{rate(middle, took_s[middle])} against {rate(middle, peer_s)}"
        rows.append(
            [f"{shape}, {count(middle)}, against trackintel", speeds, *at_least(10, peer_s / took_s[middle], "×")]
        )
        for fewer, more in ((small, middle), (middle, large)):
            times = f"{duration(took_s[more])} against {duration(took_s[fewer])}"
            what = f"{shape}, {count(more)} against {count(fewer)}"
            rows.append([what, times, *at_most(12, took_s[more] / took_s[fewer], "×")])
        peak_mb = _peak_mb(bench.points(shape, large), bench.folder / "points.pickle")
        rows.append([f"{shape}, {count(large)}, peak memory", "the whole process", *at_most(1000, peak_mb, " MB")])
    note = f"Processor time, the best of {TRIES} runs. trackintel only finds stay points, in a frame made beforehand."
    yield Table("Analysis from arrays", ["what", "", *JUDGED], rows, note)


def _best_s(points: Points) -> float:
    return min(cpu_seconds_of(_analyse, points) for _ in range(TRIES))


def _analyse(points: Points) -> None:
    finish(find_places(VisitColumns.of(build_timeline(points, offline_world()).visits)))


def _trackintel_s(points: Points) -> float:
    import geopandas
    import pandas
    import trackintel

    frame = trackintel.Positionfixes(
        {"user_id": 0, "tracked_at": pandas.to_datetime(points.time_ms, unit="ms", utc=True)},
        geometry=geopandas.points_from_xy(points.lon_deg, points.lat_deg),
        crs="EPSG:4326",
    )
    first_s = cpu_seconds_of(frame.generate_staypoints)
    if first_s > LONG_RUN_S:
        return first_s
    return min(first_s, *(cpu_seconds_of(frame.generate_staypoints) for _ in range(TRIES - 1)))


def _peak_mb(points: Points, file: Path) -> float:
    with file.open("wb") as stream:
        pickle.dump(points, stream)
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
        return fresh_process.submit(_own_peak_mb, file).result()


def _own_peak_mb(file: Path) -> float:
    with file.open("rb") as stream:
        _analyse(pickle.load(stream))
    # getrusage would include the peak of the process that started this one.
    return int(re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6
