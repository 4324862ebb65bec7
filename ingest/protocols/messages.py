"""From a request's query and body to readings, for each app. No Django."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

from ingest.formats.phones import overland_reading, owntracks_reading
from ingest.formats.readings import Reading, Skip
from ingest.formats.values import KNOT_MPS, dig, number

type Readings = list[Reading | Skip]

MAX_BATCH_POINTS = 10_000
MAX_PARAMETERS = 1000
BATCH_FIELDS = ("time", "lat", "lon", "accuracy_m", "altitude_m", "speed_mps", "battery_percent", "source")
# A URL reads the plus of an unescaped "+02:00" as a space.
LOST_PLUS = re.compile(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)")


class Unreadable(ValueError):
    """The message is not in the shape of its protocol."""


class Encrypted(Unreadable):
    pass


class MessageTooLarge(Unreadable):
    pass


def read_owntracks(query: str, body: str) -> Readings:
    message = _json(body) if body else None  # The app posts nothing at all when a friend is removed.
    if dig(message, "_type") == "encrypted":
        raise Encrypted
    return [owntracks_reading(one) for one in (_limited(message) if isinstance(message, list) else [message])]


def read_overland(query: str, body: str) -> Readings:
    return [overland_reading(feature) for feature in _limited(dig(_json(body), "locations"))]


def read_batch(query: str, body: str) -> Readings:
    points = _limited(dig(_json(body), "points"))
    return [
        Reading(*map(point.get, BATCH_FIELDS))._replace(activity=point.get("activity"))
        if isinstance(point, dict)
        else Skip.DAMAGED
        for point in points
    ]


def read_traccar(query: str, body: str) -> Readings:
    """Traccar Client gives its speed in knots, except in the JSON of version 9."""
    return [_osmand_protocol(_parameters(query, body), speed_unit_mps=KNOT_MPS)]


def read_osmand(query: str, body: str) -> Readings:
    """The OsmAnd app speaks the same protocol, but in m/s, and by custom calls its accuracy `hdop`."""
    parameters = _parameters(query, body)
    return [_osmand_protocol({"accuracy": parameters.get("hdop"), **parameters}, speed_unit_mps=1)]


def read_gpslogger(query: str, body: str) -> Readings:
    """The names are those of GPSLogger's %ALL. It writes 0.0 for what it does not know."""
    parameters = _parameters(query, body)
    if "lat" not in parameters and "latitude" not in parameters:
        return [Skip.NOT_A_POINT]
    reading = Reading(
        _time(parameters),
        _first(parameters, "lat", "latitude"),
        _first(parameters, "lon", "longitude"),
        accuracy_m=_first(parameters, "acc", "accuracy"),
        altitude_m=number(_first(parameters, "alt", "altitude")) or None,
        speed_mps=number(_first(parameters, "spd", "speed")) or None,
        battery_percent=_first(parameters, "batt", "battery"),
        source=_first(parameters, "prov", "provider"),
        activity=_first(parameters, "act", "activity"),
    )
    return [reading]


def _osmand_protocol(parameters: Mapping[str, Any], speed_unit_mps: float) -> Reading | Skip:
    location = parameters.get("location")
    if isinstance(location, dict):
        return _traccar_json(location)
    lat, lon = parameters.get("lat"), parameters.get("lon")
    if isinstance(location, str) and lat is None:
        lat, _, lon = location.partition(",")
    if (lat is None and lon is None) or str(parameters.get("valid")).lower() in ("false", "0"):
        return Skip.NOT_A_POINT
    return Reading(
        _time(parameters),
        lat,
        lon,
        accuracy_m=parameters.get("accuracy"),
        altitude_m=parameters.get("altitude"),
        speed_mps=number(parameters.get("speed")) * speed_unit_mps,
        battery_percent=parameters.get("batt"),
        activity=parameters.get("activity"),
    )


def _traccar_json(location: dict[str, Any]) -> Reading:
    return Reading(
        location.get("timestamp"),
        dig(location, "coords", "latitude"),
        dig(location, "coords", "longitude"),
        accuracy_m=dig(location, "coords", "accuracy"),
        altitude_m=dig(location, "coords", "altitude"),
        speed_mps=dig(location, "coords", "speed"),
        battery_percent=number(dig(location, "battery", "level")) * 100,
        activity=dig(location, "activity", "type"),
    )


def _parameters(query: str, body: str) -> dict[str, Any]:
    """Merge the query with a form or JSON body. The content type is no guide: GPSLogger sends none."""
    try:
        in_body = _json(body).items() if body.startswith("{") else parse_qsl(body, max_num_fields=MAX_PARAMETERS)
        return {name.lower(): value for name, value in [*parse_qsl(query, max_num_fields=MAX_PARAMETERS), *in_body]}
    except ValueError:
        raise Unreadable from None


def _first(parameters: Mapping[str, Any], *names: str) -> Any:
    return next((parameters[name] for name in names if name in parameters), None)


def _time(parameters: Mapping[str, Any]) -> Any:
    time = _first(parameters, "timestamp", "time")
    return LOST_PLUS.sub(r"\1+", time) if isinstance(time, str) else time


def _json(body: str) -> Any:
    # The standard parser takes NaN and raw control characters, so one such value does not cost a whole batch.
    try:
        return json.loads(body, strict=False)
    except (ValueError, RecursionError):
        raise Unreadable from None


def _limited(items: object) -> list[Any]:
    if not isinstance(items, list):
        raise Unreadable
    if len(items) > MAX_BATCH_POINTS:
        raise MessageTooLarge
    return items
