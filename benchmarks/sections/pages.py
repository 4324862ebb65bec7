"""Requests over HTTP, one at a time. The server caches no page or reply."""

from collections.abc import Iterator
from http import HTTPStatus
from time import perf_counter

from benchmarks.accounts import Refused
from benchmarks.bench import Bench, say
from benchmarks.loading import Loaded
from benchmarks.routes import Group, day_of, groups, values_of
from benchmarks.tables import Table, at_most, count, number
from benchmarks.timing import p95, seconds_of

FEWEST_REPEATS = 3
SECONDS_PER_REPEAT = 0.1  # A request that is slower than this over the three histories is repeated less often.


def measure(bench: Bench) -> Iterator[Table]:
    histories = bench.histories()
    values = {history: values_of(history) for each in histories.values() for history in each}
    for group in groups():
        repeats = bench.scale.repeats if group.most_growth else FEWEST_REPEATS
        rows = []
        for path in group.paths:
            try:
                rows.append(_row(group, path, [_p95s(path, each, values, repeats) for each in histories.values()]))
            except Refused as refusal:
                if refusal.status != HTTPStatus.METHOD_NOT_ALLOWED:
                    say(f"Not timed: {refusal}")
        sizes = " / ".join(map(count, bench.scale.sizes))
        header = [
            "GET",
            *(f"{shape}, {sizes}" for shape in histories),
            "growth",
            *["target", ""] * bool(group.most_growth),
        ]
        note = (
            f"The p95 of up to {repeats} requests, in ms. Growth is from the shortest history to the longest, at worst."
        )
        yield Table(group.title, header, rows, note)


def _p95s(path: str, histories: list[Loaded], values: dict[Loaded, dict[str, object]], repeats: int) -> list[float]:
    """The histories take turns, so that whatever else the machine does falls on all alike."""

    def get_s(history: Loaded, turn: int) -> float:
        return seconds_of(history.account.send, "GET", path.format(day=day_of(history, turn), **values[history]))

    get_s(histories[0], 0)  # Compiles the templates.
    turns_s: list[list[float]] = []
    deadline_s = perf_counter() + repeats * SECONDS_PER_REPEAT
    while len(turns_s) < FEWEST_REPEATS or (len(turns_s) < repeats and perf_counter() < deadline_s):
        turns_s.append([get_s(history, len(turns_s)) for history in histories])
    return [p95(seconds) for seconds in zip(*turns_s, strict=True)]


def _row(group: Group, path: str, p95s_by_shape: list[list[float]]) -> list[str]:
    growth = max(p95s[-1] / p95s[0] for p95s in p95s_by_shape)
    times = (" / ".join(number(round(seconds * 1000, 1)) for seconds in p95s) for p95s in p95s_by_shape)
    return [
        f"`{path}`",
        *times,
        *(at_most(group.most_growth, growth, "×") if group.most_growth else [f"{growth:.1f}×"]),
    ]
