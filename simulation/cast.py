"""The simulated people of the demo."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from analysis.core.geo import distance_m
from analysis.core.items import Mode
from ingest.columns import Points
from simulation.geography import ATHENS, BEAUCE, LISBON, MONTREAL, ROME, TruePlace
from simulation.itinerary import Life
from simulation.lives import live
from simulation.pairs import meeting_weekly
from simulation.people import Appointment, Holiday, Person, Schedule
from simulation.phones import LOGGER, MIXED, THRIFTY, record
from simulation.town import Town

WEEKS = 20
# Places take their town from the real gazetteer, so the made-up streets lie around a lone real town, and bear its name.
VOVES = replace(BEAUCE, name="Voves", lat_deg=48.2714, lon_deg=1.6258)
# The kind of venue, and the hours there.
FULL_WORKDAY = (("gym", 6.3, 7.3), ("supermarket", 17.9, 18.3))
FULL_DAY_OFF = (
    ("gym", 7.5, 8.5),
    ("cafe", 8.8, 9.6),
    ("museum", 9.9, 11.7),
    ("bookshop", 12.0, 12.5),
    ("restaurant", 12.8, 14.0),
    ("supermarket", 14.3, 14.8),
)


@dataclass(frozen=True)
class Member:
    name: str
    story: str
    life: Life  # Runs to the end of the last day.
    points: Points  # Stop at the moment asked for.


def demo_town() -> Town:
    return Town(seed=1, site=VOVES, name=VOVES.name)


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
    ada = _with_a_full_day(ada, town, days - 1, FULL_WORKDAY if today.weekday() < 5 else FULL_DAY_OFF)
    cleo = Person(3, Schedule.NIGHT, holidays=(Holiday(103, 2),))
    # By chance one unrelated pair in ten gets a verdict. With this seed, Ada and Dev are among the other nine.
    dev = Person(6, travel=Mode.WALK, work=offices[0], changes_job_on_day=98)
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


def _with_a_full_day(person: Person, town: Town, day: int, plan: tuple[tuple[str, float, float], ...]) -> Person:
    """The Day page opens on the last day, which chance might have left at home."""

    def most_central(kind: str) -> TruePlace:
        centre = (town.site.lat_deg, town.site.lon_deg)
        return min(town.venues_of(kind), key=lambda venue: float(distance_m(*centre, venue.lat_deg, venue.lon_deg)))

    appointments = [Appointment(day, start, end, most_central(kind)) for kind, start, end in plan]
    return replace(person, appointments=(*person.appointments, *appointments))
