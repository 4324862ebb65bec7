"""Uploads through the API, read by the bulk worker and analysed meanwhile."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPException
from itertools import cycle
from math import inf
from time import sleep

from benchmarks.accounts import Refused
from benchmarks.baselines import copy_in_s
from benchmarks.bench import Bench
from benchmarks.histories import SHAPES
from benchmarks.loading import load
from benchmarks.processes import largest_mb, part, sampling
from benchmarks.sections.readers import WRITERS
from benchmarks.tables import JUDGED, UNJUDGED, Table, at_least, at_most, count, duration, number, rate
from benchmarks.timing import p95, seconds_of
from simulation.files import overland_body

SHARE_OF_COPY = {"Records.json": 1 / 7, "points.gpx": 1 / 10, "points.csv": 1 / 10}
PHONES = 2
POST_EVERY_S = 0.1
MOST_POSTS = 10_000
TABLE_BYTES = "SELECT pg_total_relation_size('ingest_point') / (SELECT sum(point_count) FROM accounts_device)"


@dataclass
class Meanwhile:
    """What others notice of a large import."""

    posts_s: list[float] = field(default_factory=list)
    workers_mb: list[float] = field(default_factory=list)

    @contextmanager
    def watching(self, bench: Bench, post: Callable[[], float]) -> Iterator[None]:
        with (
            sampling(post, POST_EVERY_S) as self.posts_s,
            sampling(lambda: largest_mb(part(bench.server, "bulk")), 0.5) as self.workers_mb,
        ):
            yield


def measure(bench: Bench) -> Iterator[Table]:
    yield _formats(bench)
    *smaller, large = bench.scale.sizes
    post, rows = _poster(bench), []
    with sampling(post, POST_EVERY_S) as idle_s:
        sleep(bench.scale.repeats / 2)
    for shape in SHAPES:
        for size in smaller:
            loaded = bench.loaded(shape, size)
            rows.append([f"{shape}, {count(size)}: dashboard finished", "", duration(loaded.finished_s), *UNJUDGED])
        rows += _large_import(bench, shape, large, post, p95(idle_s))
    ((size_bytes,),) = bench.server.query(TABLE_BYTES)
    rows.append(["a point on disk, with its index", "", *at_most(150, float(size_bytes), " B")])
    note = f"From the end of the upload, without roads. {PHONES} phones post meanwhile, {POST_EVERY_S} s apart."
    yield Table("Large imports", ["what", "", *JUDGED], rows, note)


def _formats(bench: Bench) -> Table:
    points, rows = bench.points("sparse", bench.scale.sizes[1]), []
    for name, write in WRITERS.items():
        account = bench.account()
        write(points, bench.folder / name)
        bare_s, took_s = copy_in_s(points), load(account, points, bench.folder / name).stored_s
        share = at_least(SHARE_OF_COPY[name], bare_s / took_s, "×")
        rows.append([name, rate(len(points), took_s), rate(len(points), bare_s), *share])
    note = f"{count(len(points))} points, from the end of the upload, with the analysis running beside it."
    return Table("From a file to committed rows", ["file", "Sojourn", "bare COPY", *JUDGED], rows, note)


def _large_import(bench: Bench, shape: str, size: int, post: Callable[[], float], idle_s: float) -> list[list[str]]:
    seen, bare_s = Meanwhile(), copy_in_s(bench.points(shape, size))
    loaded = bench.loaded(shape, size, partial(seen.watching, bench, post))
    answered_s = [took_s for took_s in seen.posts_s if took_s < inf]
    rows = [
        ["rows committed", _against(loaded.stored_s, bare_s), *at_least(1 / 7, bare_s / loaded.stored_s, "×")],
        ["the newest day shows", "", duration(loaded.last_day_s), *UNJUDGED],
        ["dashboard finished", _against(loaded.finished_s, bare_s), *at_most(15, loaded.finished_s / bare_s, "×")],
        ["largest worker", "", *at_most(500, max(seen.workers_mb), " MB")],
        ["phones' p95", _against(p95(answered_s), idle_s, "idle"), *at_most(3, p95(answered_s) / idle_s, "×")],
        ["phones' errors", f"of {number(len(seen.posts_s))} posts", *at_most(0, seen.posts_s.count(inf))],
    ]
    return [[f"{shape}, {count(size)}: {what}", *cells] for what, *cells in rows]


def _against(ours_s: float, theirs_s: float, theirs: str = "for COPY") -> str:
    return f"{duration(ours_s)} against {duration(theirs_s)} {theirs}"


def _poster(bench: Bench) -> Callable[[], float]:
    """A function that posts the next point from the next phone, and gives the seconds taken, or inf for an error."""
    accounts, points = cycle([bench.account() for _ in range(PHONES)]), bench.fresh_points(MOST_POSTS)
    bodies = cycle(overland_body(points[row : row + 1]) for row in range(len(points)))

    def post() -> float:
        with suppress(Refused, HTTPException, OSError):
            return seconds_of(next(accounts).post_from_phone, next(bodies))
        return inf

    return post
