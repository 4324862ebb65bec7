from collections.abc import Iterator
from time import perf_counter

from benchmarks.baselines import copy_out_s
from benchmarks.bench import Bench
from benchmarks.loading import Loaded
from benchmarks.processes import largest_mb, part, sampling
from benchmarks.tables import JUDGED, UNJUDGED, Table, at_least, at_most, count, duration, number, rate
from dashboard.exports.results import RESULT_FORMATS, TABLES
from ingest.exports.points import POINT_FORMATS

MOST_GROWTH_MB = 50  # What counts as constant memory. Holding the longest history's file would take ten times this.


def measure(bench: Bench) -> Iterator[Table]:
    _, middle, large = (bench.loaded("sparse", size) for size in bench.scale.sizes)
    wanted = [
        *((middle, f"points.{extension}") for extension in POINT_FORMATS),
        (middle, "archive.zip"),
        *((large, f"{table}.{extension}") for table in TABLES for extension in RESULT_FORMATS),
    ]
    rows = []
    for history, name in wanted:
        took_s, size_bytes, _ = _download(bench, history, name)
        rows.append([f"{name}, {count(history.size)}", f"{number(size_bytes / 1e6)} MB", duration(took_s), *UNJUDGED])

    bare_s = copy_out_s(bench.database_url, large.account.person.pk)
    took_s, _, growth_mb = _download(bench, large, "points.csv")
    speeds = f"{rate(large.size, took_s)} against {rate(large.size, bare_s)}"
    rows += [
        [f"points.csv, {count(large.size)}, against COPY TO", speeds, *at_least(1 / 3, bare_s / took_s, "×")],
        ["growth of the web process meanwhile", "", *at_most(MOST_GROWTH_MB, growth_mb, " MB")],
    ]
    yield Table("Exports of the sparse histories", ["export, points in the history", "", *JUDGED], rows)


def _download(bench: Bench, history: Loaded, name: str) -> tuple[float, int, float]:
    """The seconds taken, the bytes received, and the megabytes by which the web process grew."""
    web = part(bench.server, "web")
    with sampling(lambda: largest_mb(web), 0.1) as web_mb:
        started_s = perf_counter()
        size_bytes = sum(map(len, history.account.chunks(f"/api/v1/export/{name}")))
        took_s = perf_counter() - started_s
    return took_s, size_bytes, max(web_mb) - web_mb[0]
