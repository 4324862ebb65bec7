"""What one turn of the timeline costs, for trackers whose one visit or trip goes on for weeks."""

from collections.abc import Callable, Iterator
from statistics import median

import numpy as np
from django.db import transaction
from django.utils import timezone
from numpy.typing import NDArray

from accounts.models import Person
from analysis.store.steps import LIVE_POINTS, SLICE_POINTS
from analysis.store.timeline import apply_change, next_change
from analysis.warm_up import warm_up
from base.times import DAY_MS, DAY_S, to_ms
from benchmarks.bench import Bench
from benchmarks.scale import FULL
from benchmarks.tables import JUDGED, Table, at_most, duration
from benchmarks.timing import seconds_of
from ingest.batch import Batch
from ingest.columns import Points
from ingest.writer import write_batch

DAYS = (5, 30)
NEW_POINTS = 7
CENTRE_DEG, NOISE_DEG = (48.2, 1.7), 5e-5
LAP_RADIUS_DEG, LAP_S = 0.5, 4 * 3600

type Offsets = Callable[[NDArray], NDArray]  # From seconds to degrees north, plus i times degrees east.

LIVES: dict[str, tuple[int, Offsets]] = {
    "a parked tracker, every second": (1, np.zeros_like),
    "a lorry that never stops, every second": (1, lambda s: LAP_RADIUS_DEG * np.exp(2j * np.pi * s / LAP_S)),
    "a parked phone, every 10 s": (10, np.zeros_like),
}


def measure(bench: Bench) -> Iterator[Table]:
    bench.server  # noqa: B018  # Starts the database.
    warm_up()
    rows = []
    for name, (every_s, offsets) in LIVES.items():
        every_s *= 1 if bench.scale == FULL else 10
        (short_s, _), (long_s, slice_s) = (
            _timings_s(tracker_points(days, every_s, offsets, bench.seed)) for days in DAYS
        )
        rows.append([f"{name}: a new point", duration(short_s), duration(long_s), *at_most(2, long_s / short_s, "×")])
        rows.append([f"{name}: the longest slice of its import", "", duration(slice_s), *at_most(1, slice_s, " s")])
    note = f"A new point is the median of {NEW_POINTS}, at noon UTC. The times include the database's."
    yield Table("One turn of the timeline", ["what", *(f"after {days} days" for days in DAYS), *JUDGED], rows, note)


def tracker_points(days: int, every_s: int, offsets: Offsets, seed: int) -> Points:
    seconds = np.arange(-days * DAY_S, 0, every_s)
    noon_ms = to_ms(timezone.now()) // DAY_MS * DAY_MS - DAY_MS // 2
    north_deg, east_deg = np.random.default_rng(seed).normal(0, NOISE_DEG, (2, len(seconds)))
    lat_deg, lon_deg = (
        CENTRE_DEG[0] + offsets(seconds).real + north_deg,
        CENTRE_DEG[1] + offsets(seconds).imag + east_deg,
    )
    return Points.of(noon_ms + 1000 * seconds, lat_deg, lon_deg, accuracy_m=8)


@transaction.atomic
def _timings_s(points: Points) -> tuple[float, float]:
    """Nothing is committed, so no worker joins in."""
    person = Person.objects.create(username="tracker", opted_in_at=timezone.now())
    imported = len(points) - 5 * NEW_POINTS
    slices_s = _turns_s(person, points[:imported], SLICE_POINTS)
    live_s = [sum(_turns_s(person, points[row : row + 5], LIVE_POINTS)) for row in range(imported, len(points), 5)]
    transaction.set_rollback(True)
    return median(live_s), max(slices_s)


def _turns_s(person: Person, points: Points, most_points: int) -> list[float]:
    for first in range(0, len(points), SLICE_POINTS):
        write_batch(person.pk, Batch(points[first : first + SLICE_POINTS]))
    changes = iter(lambda: next_change(person.pk, most_points), None)
    return [seconds_of(apply_change, person.pk, change) for change in changes]
