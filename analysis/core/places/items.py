"""What the whole history shows: places, and the periods of each home and workplace."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from analysis.core.items import Position

ONE_PLACE_WITHIN_M = 50.0  # Two positions this close are one place, however accurate each claims to be.
NO_PLACE = -1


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


class PlaceName(Struct, frozen=True, gc=False):
    """What the map says of a place."""

    text: str = ""  # What it could be called after.
    category: Category = Category.NONE
    near: str = ""  # The nearest street.
    address: str = ""
    district: str = ""


class Reported(NamedTuple):
    """What imported files most often say of a place."""

    name: str = ""
    category: str = ""  # In their own words.
    address: str = ""


type Namer = Callable[[Position, float, Reported], PlaceName]  # The number is the place's radius.


class Place(Struct, frozen=True, gc=False):
    """A history can have tens of thousands, so they are quick to make, and the garbage collector leaves them alone."""

    lat_deg: float
    lon_deg: float
    radius_m: float
    visits: tuple[int, ...]  # Indexes into the visits given, in time order; never empty.
    found_at: tuple[Position, ...]  # Its centre before any correction, then those of the places merged into it.
    town: str
    country: str
    role: Role
    on_map: PlaceName
    reported_address: str
    found_name: str  # Before any correction. Empty where it goes by its role, or only by where it is.
    found_category: Category
    name: str
    category: Category
    hidden: bool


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


@dataclass(frozen=True, slots=True, eq=False)
class Places:
    places: list[Place]  # A visit belongs to at most one.
    homes: list[Period]
    works: list[Period]
    home_finding: Finding
    work_finding: Finding
    place_of: NDArray[np.intp]  # For each visit: an index into `places`, or NO_PLACE.
    roles: list[Role]  # For each visit: what its place was at that time. An old home is a plain place after the move.
