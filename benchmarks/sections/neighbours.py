"""A bystander's phone and upload, while another account gives the server the most work that it can."""

import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from functools import partial
from itertools import count
from statistics import median
from time import sleep

from analysis.models import Place, Visit
from analysis.schedule import News, tell
from benchmarks.accounts import Account, Connection, Refused
from benchmarks.bench import Bench, say
from benchmarks.loading import Loaded
from benchmarks.scale import FULL
from benchmarks.sections.changes import post_a_point
from benchmarks.sections.courier import store_courier
from benchmarks.sections.turns import LIVES, tracker_points
from benchmarks.tables import JUDGED, Table, at_most, duration
from benchmarks.timing import seconds_of, wait_until
from ingest.batch import Batch
from ingest.columns import Points
from ingest.writer import write_batch
from simulation import write_csv
from simulation.files import overland_body
from simulation.herd import herd_csv

CLIENTS = 8
POSTS = 9
PAUSE_S = 0.7  # Between the bystander's posts, so that they meet the neighbour's work at different moments.
CROWD_EVERY_S = 10

type Neighbour = Callable[[Bench], AbstractContextManager[object]]


def measure(bench: Bench) -> Iterator[Table]:
    bystander, rows, usual_s = bench.loaded("sparse", bench.scale.sizes[0]), [], 0.0
    for name, neighbour in NEIGHBOURS.items():
        say(f"Beside the bystander: {name}")
        with neighbour(bench):
            answered_s, shown_s = zip(*(_post_after_a_pause(bystander) for _ in range(POSTS)), strict=True)
            imported_s = _import_s(bench)
        usual_s = usual_s or median(shown_s)
        times_s = (max(answered_s), imported_s, median(shown_s), max(shown_s))
        rows.append([name, *map(duration, times_s), *at_most(3, max(shown_s) / usual_s, "×")])
    header = ["meanwhile", "post answered, slowest", "a small import", "in the day, median", "slowest", *JUDGED]
    note = f"Of {POSTS} posts. The ratio is the slowest against the median on a quiet server."
    yield Table("A bystander beside a demanding account", header, rows, note)


def _post_after_a_pause(bystander: Loaded) -> tuple[float, float]:
    sleep(PAUSE_S)
    return post_a_point(bystander)


def _import_s(bench: Bench) -> float:
    account, file = bench.account(), bench.folder / "small.csv"
    write_csv(bench.fresh_points(1000), file)
    return seconds_of(wait_until, partial(account.has_imported, account.upload(file)))


@contextmanager
def _repeating(*actions: Callable[[int], object], every_s: float = 0) -> Iterator[None]:
    """Each in a thread of its own, given the number of its turn. Being told to slow down is part of the test."""
    stop = threading.Event()

    def repeat(action: Callable[[int], object]) -> None:
        for turn in count():
            with suppress(Refused):
                action(turn)
            if stop.wait(every_s):
                return

    with ThreadPoolExecutor(len(actions)) as threads:
        outcomes = [threads.submit(repeat, action) for action in actions]
        try:
            yield
        finally:
            stop.set()
    for outcome in outcomes:
        outcome.result()


@contextmanager
def half_sent_requests(bench: Bench) -> Iterator[None]:
    authorization = bench.account().phone.headers["Authorization"]
    head = (
        f"POST /ingest/overland HTTP/1.1\r\nHost: x\r\nAuthorization: {authorization}\r\nContent-Length: 99\r\n\r\n{{"
    )
    with ExitStack() as stack:
        for _ in range(CLIENTS):
            stack.enter_context(socket.create_connection((bench.address.ip, bench.address.port))).sendall(head.encode())
        yield


@contextmanager
def tracker(life: str, bench: Bench) -> Iterator[None]:
    account, (every_s, offsets) = bench.account(), LIVES[life]
    points = tracker_points(30 if bench.scale == FULL else 3, every_s, offsets, bench.seed)
    past, coming = points[:-600], points[-600:]
    for first in range(0, len(past), 100_000):
        write_batch(account.person.pk, Batch(past[first : first + 100_000]))
    account.wait_for_analysis()
    with _repeating(lambda turn: account.post_from_phone(overland_body(coming[turn : turn + 1])), every_s=every_s):
        yield


@contextmanager
def courier(bench: Bench) -> Iterator[None]:
    account = bench.account()
    store_courier(account.person, 5 if bench.scale == FULL else 1, bench.seed)
    tell(account.person.pk, News.BACKLOG_DONE)
    account.wait_for_analysis()
    places = list(Place.objects.filter(owner=account.person, role="").values("lat", "lon")[: 10 * CLIENTS])

    def rename(client: Connection, number: int, turn: int) -> None:
        client.api("corrections/", "POST", {"edit": "rename_place", "at": places[number], "text": f"Dock {turn}"})

    renames = (partial(rename, account.another_client(), number) for number in range(CLIENTS))
    with _repeating(lambda turn: account.api("home/", "PUT", places[-1 - turn]), *renames, every_s=3):
        yield


@contextmanager
def three_studies(bench: Bench) -> Iterator[None]:
    account, file, studies = bench.account(), bench.folder / "herd.csv", []
    for seed in range(3):
        file.write_text(herd_csv(bench.town.site, datetime.now(UTC), days=365, seed=seed))
        studies.append(account.upload(file, to="studies/"))
        wait_until(lambda: account.api(f"studies/{studies[-1]}/")["state"] == "done")
    for study in studies:  # The paper's own null model is by far the slowest.
        account.api(f"studies/{study}/", "PATCH", {"null_model": "shuffle", "within_m": 1000})
    yield
    if account.api(f"studies/{studies[-1]}/")["state"] == "done":
        raise AssertionError("The studies were over before the bystander had been measured.")
    for study in studies:
        account.api(f"studies/{study}/", "DELETE")


@contextmanager
def script(bench: Bench) -> Iterator[None]:
    account = bench.loaded("sparse", bench.scale.sizes[1]).account
    visits = list(Visit.objects.filter(owner=account.person).order_by("?").values_list("start", "end")[:500])

    def note(client: Connection, number: int, turn: int) -> None:
        start, end = visits[(turn * CLIENTS + number) % len(visits)]
        span = {"start": start.isoformat(), "end": end.isoformat()}
        client.api("corrections/", "POST", {"edit": "note_visit", "text": f"Note {turn}", **span})

    with _repeating(*(partial(note, account.another_client(), number) for number in range(CLIENTS))):
        yield
    account.wait_for_analysis()


@contextmanager
def crowd(bench: Bench) -> Iterator[None]:
    """Each has a few days of history, and goes on where that ends."""
    accounts, history = [bench.account() for _ in range(3 * bench.scale.other_accounts)], bench.fresh_points(2000)
    for account in accounts:
        account.post_from_phone(overland_body(history))
    for account in accounts:
        account.wait_for_analysis()

    def post(some: list[Account], turn: int) -> None:
        time_ms = history.time_ms[-1] + (1 + turn // len(some)) * CROWD_EVERY_S * 1000
        point = Points.of([time_ms], history.lat_deg[-1], history.lon_deg[-1], accuracy_m=10)
        some[turn % len(some)].post_from_phone(overland_body(point))

    groups = [accounts[first::10] for first in range(10)]
    with _repeating(*(partial(post, group) for group in groups), every_s=CROWD_EVERY_S / len(groups[0])):
        sleep(2 * CROWD_EVERY_S)  # Any backlog has time to build up.
        yield


NEIGHBOURS: dict[str, Neighbour] = {
    "nothing": lambda bench: nullcontext(),
    f"{CLIENTS} requests are left half-sent": half_sent_requests,
    **{f"{life}, for a month": partial(tracker, life) for life in list(LIVES)[:2]},
    f"a courier corrects home and renames {CLIENTS} places, again and again": courier,
    "three large studies": three_studies,
    f"a script sends corrections from {CLIENTS} clients": script,
    "300 accounts post every 10 s": crowd,
}
