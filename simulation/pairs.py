"""Two people whose true relationship is known. Give each to `live` with the same first day."""

from dataclasses import replace
from random import Random

from analysis.core.items import Mode
from simulation.people import Appointment, Person
from simulation.town import Town

type Pair = tuple[Person, Person]


def colleagues(town: Town, seed: int) -> Pair:
    """The same office and the same hours, and nothing else to do with each other."""
    rng = Random(seed)
    office = rng.choice(town.venues_of("office"))
    return Person(rng.getrandbits(48), work=office), Person(rng.getrandbits(48), work=office)


def strangers(town: Town, seed: int) -> Pair:
    rng = Random(seed)
    first, second = (Person(rng.getrandbits(48), work=office) for office in rng.sample(town.venues_of("office"), 2))
    return first, second


def couple(town: Town, seed: int, days: int) -> Pair:
    """One home, two offices, and an evening out together each week."""
    first, second = meeting_weekly(town, strangers(town, seed), days)
    home = town.home(seed, first.work, (2500, 4000))
    return replace(first, home=home), replace(second, home=home, travel=Mode.CYCLE)


def meeting_weekly(town: Town, pair: Pair, days: int) -> Pair:
    """Add a meeting each week, on a changing day, at a changing hour and venue."""
    rng = _dice(pair)
    venues = rng.sample(town.venues_of("cafe", "restaurant", "pub"), 3)
    meetings = []
    for week_start in range(0, days, 7):
        day, hour = rng.randrange(week_start, min(week_start + 7, days)), rng.uniform(18.7, 20.5)
        meetings.append(Appointment(day, hour, hour + rng.uniform(1.5, 2.5), rng.choice(venues)))
    return _booked(pair[0], meetings), _booked(pair[1], meetings)


def avoiding(town: Town, pair: Pair, days: int) -> Pair:
    """Make both regulars of one pub, where the second never goes on the first one's evenings."""
    rng = _dice(pair)
    pub = rng.choice(town.venues_of("pub"))
    evenings: tuple[list[Appointment], list[Appointment]] = ([], [])
    for day in range(days):
        if rng.random() < 0.8:
            hour = rng.uniform(18.8, 19.6)
            rng.choice(evenings).append(Appointment(day, hour, hour + rng.uniform(1.5, 2.5), pub))
    return _booked(pair[0], evenings[0]), _booked(pair[1], evenings[1])


def _dice(pair: Pair) -> Random:
    return Random(f"{pair[0].seed} and {pair[1].seed}")


def _booked(person: Person, appointments: list[Appointment]) -> Person:
    return replace(person, appointments=(*person.appointments, *appointments))
