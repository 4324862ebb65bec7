"""Phones emptying their queues as fast as the server answers, while the workers analyse what arrives."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.accounts import Connection
from benchmarks.baselines import bare_server
from benchmarks.bench import Bench
from benchmarks.tables import JUDGED, Table, at_least, count
from benchmarks.timing import seconds_of, wait_until
from ingest.columns import Points
from ingest.models import ChangedSpan
from simulation.files import overland_body

BATCH_POINTS = 200
BATCH_ROUND_FACTOR = 20  # A round of batches holds this many times the points of a round of single posts.
ROUNDS = 3


def measure(bench: Bench) -> Iterator[Table]:
    rows = []
    for phones in (1, 4):
        bare, single, batched = map(median, zip(*(_round(bench, phones) for _ in range(ROUNDS)), strict=True))
        who = "one phone" if phones == 1 else f"{phones} phones"
        rows += [
            [f"{who}, single posts against a bare view", _rates(single, bare), *at_least(0.5, single / bare, "×")],
            [
                f"{who}, batches of 200 against single posts",
                _rates(batched, single),
                *at_least(20, batched / single, "×"),
            ],
        ]
    note = (
        f"Overland's protocol, and the median of {ROUNDS} rounds. The bare view is DRF with one insert and no checks."
    )
    yield Table("Phones", ["what", "points", *JUDGED], rows, note)


def _round(bench: Bench, phones: int) -> tuple[float, float, float]:
    accounts, posts = [bench.account() for _ in range(phones)], bench.scale.posts
    points = bench.fresh_points(posts * (1 + BATCH_ROUND_FACTOR))
    with bare_server(bench.database_url) as address:
        bare = points_per_s([Connection(address, {}) for _ in accounts], points[:posts], 1)
    single = points_per_s([account.phone for account in accounts], points[:posts], 1)
    batched = points_per_s([account.phone for account in accounts], points[posts:], BATCH_POINTS)
    wait_until(lambda: not ChangedSpan.objects.exists())  # Work left over would slow the next round's baseline.
    return bare, single, batched


def points_per_s(phones: Sequence[Connection], points: Points, per_post: int) -> float:
    bodies = [overland_body(points[start : start + per_post]) for start in range(0, len(points), per_post)]

    def send(phone: Connection, queue: list[bytes]) -> None:
        for body in queue:
            phone.send("POST", "/ingest/overland", body)

    def send_all(some: list[bytes]) -> None:
        list(threads.map(send, phones, (some[first :: len(phones)] for first in range(len(phones)))))

    warming = len(bodies) // 10  # These open the server's connections to the database.
    with ThreadPoolExecutor(len(phones)) as threads:
        send_all(bodies[:warming])
        return (len(points) - warming * per_post) / seconds_of(send_all, bodies[warming:])


def _rates(ours: float, theirs: float) -> str:
    return f"{count(ours)}/s against {count(theirs)}/s"
