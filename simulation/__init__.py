"""Simulated towns, lives and phones, for tests, benchmarks and the demo. The same seeds give the same results.

    town = Town(seed=1)                   # or Town(1, TAVEUNI) on the date line, Town(1, QUITO) on the equator
    town.write_extract(Path("town.osm.pbf"))

    person = Person(seed=7, schedule=Schedule.HYBRID, travel=Mode.CYCLE, holidays=(Holiday(10, 4, LISBON),))
    life = live(town, person, date(2026, 3, 2), days=28)
    life.visits, life.trips, life.commutes, life.flights, life.homes, life.works, life.positions(time_ms)

    recording = record(life, MIXED, seed=7)  # or THRIFTY, SIGNIFICANT, LOGGER, LOGGER.every(5), MIXED.faultless()
    write_csv(recording.points, Path("life.csv"))  # or write_gpx, write_records
    truth = truth_of(life, recording)

`pairs` makes two people with a known relationship, `cast` the demo's people, and `herd` its animals.
"""

from simulation.files import write_csv, write_gpx, write_records
from simulation.geography import (
    ATHENS,
    AUCKLAND,
    BEAUCE,
    LISBON,
    MONTREAL,
    QUITO,
    ROME,
    TAVEUNI,
    TOKYO,
    Site,
    TruePlace,
)
from simulation.itinerary import Life
from simulation.lives import live
from simulation.people import Appointment, Holiday, Person, Schedule
from simulation.phones import LOGGER, MIXED, SIGNIFICANT, THRIFTY, Phone, Recording, record
from simulation.town import Town
from simulation.truth import truth_of

__all__ = [
    "ATHENS", "AUCKLAND", "BEAUCE", "LISBON", "LOGGER", "MIXED", "MONTREAL", "QUITO", "ROME", "SIGNIFICANT", "TAVEUNI",
    "THRIFTY", "TOKYO", "Appointment", "Holiday", "Life", "Person", "Phone", "Recording", "Schedule", "Site", "Town",
    "TruePlace", "live", "record", "truth_of", "write_csv", "write_gpx", "write_records",
]  # fmt: skip
