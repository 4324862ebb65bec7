"""From sending a change until the day's API call shows it."""

from collections.abc import Callable, Iterator
from datetime import datetime
from statistics import median
from time import perf_counter, sleep
from typing import Any

from base.times import MINUTE_MS, to_ms
from benchmarks.bench import Bench
from benchmarks.loading import Loaded
from benchmarks.routes import day_of
from benchmarks.tables import JUDGED, Table, at_most, count, duration
from benchmarks.timing import wait_until
from ingest.columns import Points
from simulation.files import overland_body

TURNS = 5
POLL_S = 0.02
PAUSE_S = 0.3  # Between one person's edits: as quick as anyone clicks.


def measure(bench: Bench) -> Iterator[Table]:
    rows = []
    for shape, (small, _, large) in bench.histories().items():
        for name, change in CHANGES.items():
            small_s, large_s = (_median_s(change, history) for history in (small, large))
            rows.append([f"{shape}: {name}", duration(small_s), duration(large_s), *at_most(2, large_s / small_s, "×")])
    note = f"The median of {TURNS} in a row, {PAUSE_S} s apart."
    header = ["change", count(small.size), count(large.size), *JUDGED]
    yield Table("Until the day shows a change", header, rows, note)


def _median_s(change: Callable[[Loaded, int], float], history: Loaded) -> float:
    took_s = []
    for turn in range(TURNS):
        took_s.append(change(history, turn))
        sleep(PAUSE_S)
    return median(took_s)


def post_a_point(history: Loaded) -> tuple[float, float]:
    """One that prolongs the last visit. Returns the seconds until it is answered, and until it shows."""
    visit = history.account.api(f"days/{history.last_day}/")["visits"][-1]
    time_ms = to_ms(datetime.fromisoformat(visit["end"])) + MINUTE_MS
    body = overland_body(Points.of([time_ms], visit["lat"], visit["lon"], accuracy_m=10))
    started_s = perf_counter()
    history.account.post_from_phone(body)
    answered_s = perf_counter() - started_s
    wait_until(lambda: history.account.api(f"days/{history.last_day}/")["visits"][-1]["end"] != visit["end"], POLL_S)
    return answered_s, perf_counter() - started_s


def _correcting(field: str, correction_of: Callable[[Any, str], dict[str, Any]]) -> Callable[[Loaded, int], float]:
    def correct(history: Loaded, turn: int) -> float:
        day, text = f"days/{day_of(history, turn)}/", f"Edit {turn}"
        visit = [visit for visit in history.account.api(day)["visits"] if visit["place"]][-1]
        started_s = perf_counter()
        history.account.api("corrections/", "POST", correction_of(visit, text))
        wait_until(lambda: any(shown[field] == text for shown in history.account.api(day)["visits"]), POLL_S)
        return perf_counter() - started_s

    return correct


def set_work(history: Loaded, turn: int) -> float:
    """The next read waits until every visit has its new role."""
    visit = history.account.api(f"days/{history.last_day}/")["visits"][0]
    started_s = perf_counter()
    correction = history.account.api("work/", "PUT", {"lat": visit["lat"] + 0.01, "lon": visit["lon"]})
    history.account.api("progress/")
    took_s = perf_counter() - started_s
    history.account.api(f"corrections/{correction['id']}/", "DELETE")
    history.account.wait_for_analysis()
    return took_s


CHANGES = {
    "a new point": lambda history, turn: post_a_point(history)[1],
    "a note on a visit": _correcting(
        "note", lambda visit, text: {"edit": "note_visit", "start": visit["start"], "end": visit["end"], "text": text}
    ),
    "a place's name": _correcting(
        "name", lambda visit, text: {"edit": "rename_place", "at": visit["place_at"], "text": text}
    ),
    "another workplace, for all of history": set_work,
}
