"""Simulated histories of a given number of points, which end yesterday."""

from datetime import UTC, datetime, timedelta
from itertools import cycle
from math import ceil

from ingest.columns import Points
from simulation import ATHENS, LISBON, LOGGER, MIXED, MONTREAL, ROME, TOKYO, Holiday, Person, Phone, Town, live, record

# A phone with the paper's mix of sources takes almost ten years to send 5 million points, and a GPS logger ten months.
SHAPES = {"sparse": MIXED.every(60), "dense": LOGGER.every(5)}
DAYS_BETWEEN_HOLIDAYS = 75
SPARE = 1.1  # Flights and silences leave no points.


def simulate(town: Town, phone: Phone, size: int, seed: int) -> Points:
    """An office worker who goes on holiday, and moves house and changes job once."""
    days = ceil(SPARE * size * phone.interval_s / 86_400) + 2
    destinations = cycle([LISBON, None, ROME, MONTREAL, None, ATHENS, TOKYO])
    holidays = tuple(Holiday(day, 7, next(destinations)) for day in range(20, days - 14, DAYS_BETWEEN_HOLIDAYS))
    person = Person(seed, holidays=holidays, moves_on_day=days // 3, changes_job_on_day=days * 2 // 3)
    first_day = datetime.now(UTC).date() - timedelta(days + 1)
    return record(live(town, person, first_day, days), phone, seed).points[-size:]
