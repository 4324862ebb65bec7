"""What the whole history shows: places, and the periods of each home and workplace."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    PLAIN = ""
    HOME = "home"
    WORK = "work"
    AIRPORT = "airport"


class Category(StrEnum):
    NONE = ""
    FOOD = "food"
    SHOP = "shop"
    FRIENDS = "friends"
    EDUCATION = "education"
    HEALTH = "health"
    SPORT = "sport"
    CULTURE = "culture"
    OUTDOORS = "outdoors"
    LODGING = "lodging"
    TRANSPORT = "transport"
    SERVICES = "services"


@dataclass(frozen=True, slots=True)
class Name:
    """Something on the map that a place could be called after."""

    text: str
    category: Category = Category.NONE


@dataclass(frozen=True, slots=True)
class Place:
    lat_deg: float
    lon_deg: float
    radius_m: float
    visits: tuple[int, ...]  # Indexes into the visits given, in time order; never empty.
    name: str
    town: str = ""
    country: str = ""
    role: Role = Role.PLAIN
    category: Category = Category.NONE
    hidden: bool = False


@dataclass(frozen=True, slots=True)
class Period:
    """A home or a workplace, and when it was one. An open end is None."""

    lat_deg: float
    lon_deg: float
    from_ms: int | None = None
    until_ms: int | None = None
    provisional: bool = False  # Drawn from only a few days.
    corrected: bool = False


class Finding(StrEnum):
    FOUND = "found"
    NONE = "none"
    NOT_ENOUGH = "not_enough_to_tell"


@dataclass(frozen=True, slots=True)
class Places:
    places: list[Place]  # A visit belongs to at most one.
    homes: list[Period]
    works: list[Period]
    home_finding: Finding
    work_finding: Finding
    roles: list[Role]  # For each visit: what its place was at that time. An old home is a plain place after the move.
