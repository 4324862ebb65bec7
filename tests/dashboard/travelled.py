"""A simulated life with a little of everything, from 23 March to 3 May 2026."""

from simulation import LISBON, MIXED, Holiday
from tests.analysis.stored import send, simulated


def travel_for_six_weeks(person):
    """Four nights in Lisbon from 9 April, by air. Needs a transactional database."""
    life, points = simulated(42, MIXED.every(240), holidays=(Holiday(17, 4, LISBON),))
    send(person, points)
    return life
