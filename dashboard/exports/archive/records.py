"""The archive's members, and what their records may hold. Decoding into these types is what validates an upload."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from accounts.devices import MAX_PHONES
from accounts.models import Person
from analysis.core.corrections import Edit
from analysis.core.items import Mode
from analysis.corrections.serializers import EARLIEST, LATEST
from ingest.formats.limits import MAX_DEVICES, MAX_TEXT_LENGTH

VERSION = 1  # Raise it when an older release would restore an archive wrongly, and keep reading the older ones.
MANIFEST = "sojourn.json"  # The first member, by which an upload is recognised.
POINTS = "points.csv"
REPORTS = "reports.jsonl"
CORRECTIONS = "corrections.jsonl"

MAX_PAUSES = 10_000

Moment = Annotated[datetime, Meta(tz=True)]
Latitude = Annotated[float, Meta(ge=-90, le=90)]
Longitude = Annotated[float, Meta(ge=-180, le=180)]
Name = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH, pattern=r"^[^\x00]*$")]
Software = Annotated[str, Meta(max_length=30, pattern=r"^[^\x00]*$")]
Label = Literal["", "home", "work"]


def check_order(*moments: datetime) -> None:
    if sorted([EARLIEST, *moments, LATEST]) != [EARLIEST, *moments, LATEST]:
        raise ValueError("Times must be in order, between the years 1900 and 2200")


class Stamp(Struct):
    """What the manifest of every version begins with."""

    format: Literal["sojourn-archive"]
    version: Annotated[int, Meta(ge=1)]


class Preferences(Struct):
    distance_unit: Person.DistanceUnit
    clock: Person.Clock
    week_start: Person.WeekStart
    base_map: Person.BaseMap
    email_when_silent: bool
    keep_months: Annotated[int, Meta(ge=1, le=2**15)] | None


class OfDevice(Struct):
    """Names a device as the last two columns of the points do."""

    software: Software
    device: Name


class DeviceRecord(OfDevice):
    name: Name


class PauseRecord(Struct):
    start: Moment
    end: Moment

    def __post_init__(self) -> None:
        check_order(self.start, self.end)


class Manifest(Stamp):
    made_at: Moment
    preferences: Preferences
    devices: Annotated[list[DeviceRecord], Meta(max_length=MAX_DEVICES + MAX_PHONES)]
    pauses: Annotated[list[PauseRecord], Meta(max_length=MAX_PAUSES)]


class TimedRecord(OfDevice):
    start: Moment
    end: Moment

    def __post_init__(self) -> None:
        check_order(self.start, self.end)


class VisitRecord(TimedRecord, tag="visit"):
    lat: Latitude
    lon: Longitude
    name: Name
    label: Label


class TripRecord(TimedRecord, tag="trip"):
    mode: Mode
    distance_m: Annotated[float, Meta(ge=0, le=4e7)]


class PlaceRecord(OfDevice, tag="place"):
    lat: Latitude
    lon: Longitude
    name: Name
    label: Label


ReportRecord = VisitRecord | TripRecord | PlaceRecord


class PositionRecord(Struct):
    lat: Latitude
    lon: Longitude


class CorrectionRecord(Struct, omit_defaults=True):
    edit: Edit
    created_at: Moment
    start: Moment | None = None
    end: Moment | None = None
    at: PositionRecord | None = None
    to: PositionRecord | None = None
    new_start: Moment | None = None
    new_end: Moment | None = None
    text: str = ""
    seen: PositionRecord | None = None
    under_way: bool = False
    at_within_m: float | None = None
    to_within_m: float | None = None

    def __post_init__(self) -> None:
        check_order(self.created_at)
