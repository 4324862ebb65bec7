"""Descriptions of people, from which lives are made. Days are counted from a life's first, which is day 0."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from analysis.core.items import Mode
from simulation.geography import Site, TruePlace


class Schedule(StrEnum):
    OFFICE = "office"
    HYBRID = "hybrid"  # At the office from Tuesday to Thursday.
    NIGHT = "night"
    NO_WORKPLACE = "no_workplace"


class Holiday(NamedTuple):
    """One night or more away: by air to a destination or, with none, by car to the country."""

    day: int
    nights: int
    destination: Site | None = None


class Appointment(NamedTuple):
    """Time at a place, in local hours: until the day's next one, if any. It is missed on a holiday or a night shift."""

    day: int
    start_hour: float
    end_hour: float
    place: TruePlace


@dataclass(frozen=True)
class Person:
    seed: int = 0
    schedule: Schedule = Schedule.OFFICE
    travel: Mode = Mode.DRIVE  # Or CYCLE, or WALK.
    home: TruePlace | None = None  # Left out, each is chosen by the seed, at a distance that suits the way of travel.
    work: TruePlace | None = None
    moves_on_day: int | None = None
    changes_job_on_day: int | None = None
    holidays: tuple[Holiday, ...] = ()
    appointments: tuple[Appointment, ...] = ()
