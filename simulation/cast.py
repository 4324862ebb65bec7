"""The simulated people of the demo."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from analysis.core.items import Mode
from ingest.columns import Points
from simulation.geography import ATHENS, LISBON, MONTREAL, ROME
from simulation.itinerary import Life
from simulation.lives import live
from simulation.pairs import meeting_weekly
from simulation.people import Holiday, Person, Schedule
from simulation.phones import LOGGER, MIXED, THRIFTY, record
from simulation.town import Town

WEEKS = 20


@dataclass(frozen=True)
class Member:
    name: str
    story: str
    life: Life  # Runs to the end of the last day.
    points: Points  # Stop at the moment asked for.


def demo_cast(town: Town, end: datetime) -> list[Member]:
    """Four people with twenty weeks of history and the present week up to `end`. The first has the most to show."""
    today = end.astimezone(ZoneInfo(town.site.zone)).date()
    days = 7 * WEEKS + today.weekday() + 1
    first_monday = today - timedelta(days=days - 1)
    offices = town.venues_of("office")
    travels = (Holiday(17, 4, LISBON), Holiday(54, 1), Holiday(82, 8, MONTREAL), Holiday(123, 3, ROME))
    ada = Person(1, work=offices[0], moves_on_day=40, holidays=travels)
    ben = Person(2, Schedule.HYBRID, Mode.CYCLE, work=offices[1], holidays=(Holiday(68, 7, ATHENS),))
    ada, ben = meeting_weekly(town, (ada, ben), days)
    cleo = Person(3, Schedule.NIGHT, holidays=(Holiday(103, 2),))
    dev = Person(4, travel=Mode.WALK, work=offices[0], changes_job_on_day=98)
    roles = [
        ("Ada", "Drives to work, moved house, flies abroad, and meets Ben every week.", ada, MIXED.every(120)),
        ("Ben", "Cycles to the office three days a week, with a GPS logger.", ben, LOGGER.every(90)),
        ("Cleo", "Works nights at the hospital, with a phone that saves its battery.", cleo, THRIFTY),
        ("Dev", "Walks to work, and shared Ada's office until changing job.", dev, MIXED.every(240)),
    ]
    members = []
    for name, story, person, phone in roles:
        life = live(town, person, first_monday, days)
        points = record(life, phone, person.seed).points
        members.append(Member(name, story, life, points[points.time_ms <= end.timestamp() * 1000]))
    return members
