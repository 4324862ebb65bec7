"""What a column or a property is, going by its name. CSV, GeoJSON, plain JSON and XML extensions share these names."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ingest.formats.clock import TIME_OF_DAY
from ingest.formats.limits import MAX_TEXT_LENGTH
from ingest.formats.readings import Reading
from ingest.formats.values import FOOT_M, KMH_MPS, KNOT_MPS, MPH_MPS, degrees_from_e7, number, text

# Without case or punctuation, and the most trusted first.
_NAMES = {
    "time": "timestamp time datetime trackedat recordedat tst isotst fixtime gpstime timelong unixtime epoch when ts "
    "dateandtime localtime acquisitiontime zeitstempel zeit uhrzeit heure hora date datum fecha t",
    "date": "date datum fecha day",
    "zone": "timezone tz utcoffset",
    "lat_deg": "latitude lat locationlat locationlatitude latitudens gpslatitude gpslat positionlat decimallatitude "
    "breitengrad breite latitud y",
    "lon_deg": "longitude lon lng long locationlong locationlongitude longitudeew gpslongitude gpslon positionlong "
    "decimallongitude langengrad lange longitud x",
    "lat_hemisphere": "ns latituderef gpslatituderef latref latdir lathemisphere",
    "lon_hemisphere": "ew longituderef gpslongituderef lonref londir lonhemisphere",
    "accuracy_m": "accuracy horizontalaccuracy acc hacc eobshorizontalaccuracyestimate locationerrornumerical "
    "gpsaccuracy precision genauigkeit",
    "altitude_m": "altitude elevation alt ele height heightabovemsl heightaboveellipsoid hohe",
    "speed_mps": "speed groundspeed velocity spd vel",
    "battery_percent": "battery batt bat batterylevel",
    "source": "source provider src prov",
    "kind": "kind",
    "activity": "activity",
    "device": "device deviceid devicetag trackerid individuallocalidentifier individualid individual animalid animal "
    "userid user personid person participantid participant subjectid subject taglocalidentifier tid id",
    "software": "software",
    "visible": "visible",
}
_MEANINGS = [(role, name) for role, names in _NAMES.items() for name in names.split()]
_MAX_KEYS_LENGTH = 10_000  # Keeps the cache small.
_SPEED_UNITS = {"kmh": KMH_MPS, "kph": KMH_MPS, "mph": MPH_MPS, "kn": KNOT_MPS, "kt": KNOT_MPS, "knots": KNOT_MPS}
_LENGTH_UNITS = {"m": 1, "meters": 1, "metres": 1, "ft": FOOT_M, "feet": FOOT_M, "km": 1000, "cm": 0.01, "mm": 0.001}
_ANGLE_UNITS = dict.fromkeys(("e7", "deg", "degrees", "dd", "decimal", "decimaldegrees", "wgs84"), 1.0)
_TIME_UNITS = dict.fromkeys(("utc", "gmt", "z", "iso", "iso8601", "s", "ms", "unix", "epoch", "local"), 1.0)
_UNITS: dict[str, Mapping[str, float]] = {
    "time": _TIME_UNITS,
    "date": _TIME_UNITS,
    "lat_deg": _ANGLE_UNITS,
    "lon_deg": _ANGLE_UNITS,
    "accuracy_m": _LENGTH_UNITS,
    "altitude_m": _LENGTH_UNITS,
    "speed_mps": {**_SPEED_UNITS, "ms": 1, "mps": 1},
    "battery_percent": {"percent": 1, "pct": 1},
}


class Field(NamedTuple):
    rank: int
    role: str  # A field of `Reading`, or one that only tables have, such as "date".
    word: str
    unit: str
    key: str = ""  # As the file spells it.

    @property
    def is_converted(self) -> bool:
        return self.unit == "e7" or _UNITS.get(self.role, {}).get(self.unit, 1) != 1

    def in_our_units(self, value: Any) -> Any:
        """For a number or an array."""
        return degrees_from_e7(value) if self.unit == "e7" else value * _UNITS[self.role][self.unit]


@lru_cache(maxsize=1)
def _vocabulary() -> dict[str, list[Field]]:
    vocabulary: dict[str, list[Field]] = {}
    for rank, (role, word) in enumerate(_MEANINGS):
        for unit in ("", *(_UNITS.get(role, ()) if len(word) > 1 else ())):
            vocabulary.setdefault(word + unit, []).append(Field(rank, role, word, unit))
    vocabulary["utctime"], vocabulary["utcdate"] = vocabulary["timeutc"], vocabulary["dateutc"]
    return vocabulary


def _bare(name: str) -> str:
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", name).lower())


def fields_of(keys: Iterable[str]) -> dict[str, Field]:
    """The best key for each role. A remark in brackets is ignored unless it is a unit."""
    vocabulary = _vocabulary()
    found = [
        field._replace(key=key)
        for key in keys
        if len(key) <= MAX_TEXT_LENGTH
        for field in vocabulary.get(_bare(key)) or vocabulary.get(_bare(re.split(r"[(\[]", key)[0])) or []
    ]
    best_first = sorted(found, key=lambda field: (field.rank, field.unit == "local"))
    return {field.role: field for field in reversed(best_first)}


def reading_fields(keys: tuple[str, ...]) -> list[Field]:
    """The fields of one record. Here a bare `id` names the record, not its device."""
    return _reading_fields(keys) if sum(map(len, keys)) <= _MAX_KEYS_LENGTH else []


@lru_cache(maxsize=256)
def _reading_fields(keys: tuple[str, ...]) -> list[Field]:
    return [field for field in fields_of(keys).values() if field.role in Reading._fields and field.word != "id"]


def reading_of(record: Mapping[str, Any], **known: Any) -> Reading:
    """Take a point's values from wherever a record names them. Those in `known` win unless they are None."""
    values: dict[str, Any] = {"time": None, "lat_deg": None, "lon_deg": None}
    for field in reading_fields(tuple(record)):
        value = record[field.key]
        values[field.role] = field.in_our_units(number(value)) if field.is_converted else value
    if "date" in record and TIME_OF_DAY.fullmatch(text(values["time"])):
        values["time"] = f"{text(record['date'])} {values['time']}"
    return Reading(**values | {role: value for role, value in known.items() if value is not None})
