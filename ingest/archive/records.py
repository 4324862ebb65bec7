"""The archive's members, and what their records may hold. Decoding into these types is what validates an upload."""

from datetime import UTC, datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from accounts.devices import MAX_PHONES
from accounts.models import Person
from base.times import EARLIEST_MS, LATEST_MS, to_ms
from ingest.formats.limits import MAX_DEVICES, MAX_TEXT_LENGTH

VERSION = 2  # Raise it when an older release would restore an archive wrongly, and keep reading the older ones.
MANIFEST = "sojourn.json"  # By this an upload is recognised. 0.1.0 needs it to be the first member.
POINTS = "points.csv"
REPORTS = "reports.jsonl"
CUTS = "deleted.jsonl"
REMNANTS = "remnants.jsonl"

MAX_PAUSES = 10_000
EARLIEST, LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)

encode_lines = msgspec.json.Encoder().encode_lines

Moment = Annotated[datetime, Meta(tz=True)]
Latitude = Annotated[float, Meta(ge=-90, le=90)]
Longitude = Annotated[float, Meta(ge=-180, le=180)]
ShortText = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH, pattern=r"^[^\x00]*$")]
Software = Annotated[str, Meta(max_length=30, pattern=r"^[^\x00]*$")]
Label = Literal["", "home", "work"]
ModeCode = Literal["walk", "run", "cycle", "drive", "rail", "boat", "ski", "lift", "flight", "unknown"]


def check_order(*moments: datetime) -> None:
    if sorted([EARLIEST, *moments, LATEST]) != [EARLIEST, *moments, LATEST]:
        raise ValueError("Times must be in order, between the years 1900 and 2200")


class Stamp(Struct):
    """What the manifest of every version begins with."""

    format: Literal["sojourn-archive"]
    version: Annotated[int, Meta(ge=1)]


class Preferences(Struct):
    distance_unit: Person.DistanceUnit
    clock: Person.ClockFormat
    week_start: Person.WeekStart
    base_map: Person.BaseMap
    email_when_silent: bool
    keep_months: Annotated[int, Meta(ge=1, le=2**15)] | None


class OfDevice(Struct):
    """Names a device as the columns of the points do."""

    software: Software
    device: ShortText


class DeviceRecord(OfDevice):
    name: ShortText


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

    def check_listed[R: OfDevice](self, record: R) -> R:
        if not any((record.software, record.device) == (one.software, one.device) for one in self.devices):
            raise ValueError("Its device is not in the list of devices.")
        return record


class TimedRecord(OfDevice):
    start: Moment
    end: Moment

    def __post_init__(self) -> None:
        check_order(self.start, self.end)


class VisitRecord(TimedRecord, tag="visit"):
    lat: Latitude
    lon: Longitude
    name: ShortText
    label: Label
    address: ShortText = ""  # 0.1.0 wrote neither of these.
    category: ShortText = ""


class TripRecord(TimedRecord, tag="trip"):
    mode: ModeCode
    distance_m: Annotated[float, Meta(ge=0, le=4e7)]


class PlaceRecord(OfDevice, tag="place"):
    lat: Latitude
    lon: Longitude
    name: ShortText
    label: Label


ReportRecord = VisitRecord | TripRecord | PlaceRecord


class RemnantRecord(TimedRecord):
    lat: Latitude
    lon: Longitude
    accuracy_m: Annotated[float, Meta(ge=0, le=4e7)]
    mode: ModeCode | None


class CutRecord(Struct):
    start: Moment
    end: Moment

    def __post_init__(self) -> None:
        if not EARLIEST_MS <= to_ms(self.start) < to_ms(self.end) <= LATEST_MS:
            raise ValueError("Times must be in order")
