"""Google's own reading of a history: the monthly Semantic files, both on-device exports and Timeline Edits."""

import math
import re
from collections.abc import Iterator
from typing import Any

from ingest.columns import Kind
from ingest.formats import reported
from ingest.formats.clock import FileClock
from ingest.formats.readings import Entry, Reading, is_valid_position
from ingest.formats.reported import LatLon, ReportedTimes
from ingest.formats.values import degrees_from_e7, dig, listed, number, text

_SOFTWARE = "google"
_COORDINATE = re.compile(r"-?\d+(?:\.\d+)?(?:[eE]-?\d+)?")
_E7_KEYS = (("latitudeE7", "longitudeE7"), ("latE7", "lngE7"), ("centerLatE7", "centerLngE7"))
_ACTIVITIES = {
    "walk": "WALKING ON_FOOT HIKING WALKING_NORDIC SNOWSHOEING",
    "run": "RUNNING",
    "cycle": "CYCLING ON_BICYCLE",
    "drive": "IN_PASSENGER_VEHICLE IN_VEHICLE IN_ROAD_VEHICLE IN_CAR DRIVING IN_BUS IN_TAXI MOTORCYCLING",
    "rail": "IN_TRAIN IN_SUBWAY IN_TRAM IN_RAIL_VEHICLE",
    "boat": "IN_FERRY BOATING SAILING KAYAKING ROWING",
    "ski": "SKIING SNOWBOARDING",
    "lift": "IN_GONDOLA_LIFT IN_CABLECAR IN_FUNICULAR",
    "flight": "FLYING",
}
_MODES = {activity: mode for mode, activities in _ACTIVITIES.items() for activity in activities.split()}


def is_segment(record: dict[str, Any]) -> bool:
    return "startTime" in record and not record.keys().isdisjoint(("visit", "activity", "timelinePath"))


def findings(record: dict[str, Any], clock: FileClock) -> Iterator[Entry]:
    if "startTime" in record:
        yield from _segment(record, ReportedTimes.of(record["startTime"], record.get("endTime"), clock))
    elif isinstance(visit := record.get("placeVisit"), dict):
        yield from _place_visit(visit, _duration(visit, clock))
    elif isinstance(movement := record.get("activitySegment"), dict):
        yield from _activity_segment(movement, _duration(movement, clock))
    elif isinstance(fix := record.get("position") or dig(record, "rawSignal", "signal", "position"), dict):
        yield _fix(fix, record.get("deviceId"))
    for frequent in listed(record.get("frequentPlaces")):
        yield from reported.place(_position(dig(frequent, "placeLocation")), label=dig(frequent, "label"))


def _segment(segment: dict[str, Any], span: ReportedTimes) -> Iterator[Entry]:
    for vertex in listed(segment.get("timelinePath")):
        minutes = number(dig(vertex, "durationMinutesOffsetFromStartTime"))
        time = dig(vertex, "time") or (None if span.start_ms is None else span.start_ms / 1000 + minutes * 60)
        yield Reading(time, *_position(dig(vertex, "point")), kind=Kind.PATH.name, software=_SOFTWARE)
    if (visit := segment.get("visit")) and not number(dig(visit, "hierarchyLevel")) > 0:
        position = _position(dig(visit, "topCandidate", "placeLocation"))
        yield from reported.ends(span, position, position, _SOFTWARE)
        yield from reported.visit(span, position, label=dig(visit, "topCandidate", "semanticType"))
    if movement := segment.get("activity"):
        yield from reported.ends(span, _position(dig(movement, "start")), _position(dig(movement, "end")), _SOFTWARE)
        yield from reported.trip(span, _mode(dig(movement, "topCandidate", "type")), dig(movement, "distanceMeters"))


def _place_visit(visit: dict[str, Any], span: ReportedTimes) -> Iterator[Entry]:
    location = visit.get("location")
    position = _position(location, visit)
    yield from reported.ends(span, position, position, _SOFTWARE)
    yield from reported.visit(span, position, *(dig(location, key) for key in ("name", "semanticType", "address")))
    yield from _raw_path(visit)


def _activity_segment(movement: dict[str, Any], span: ReportedTimes) -> Iterator[Entry]:
    waypoints = listed(dig(movement, "waypointPath", "waypoints"))
    start = _position(movement.get("startLocation"), *waypoints[:1])
    end = _position(movement.get("endLocation"), *waypoints[-1:])
    yield from reported.ends(span, start, end, _SOFTWARE)
    yield from reported.trip(span, _mode(movement.get("activityType")), movement.get("distance"))
    yield from _raw_path(movement)


def _raw_path(entry: dict[str, Any]) -> Iterator[Reading]:
    return (_fix(point) for point in listed(dig(entry, "simplifiedRawPath", "points")) if isinstance(point, dict))


def _fix(fix: dict[str, Any], device: Any = None) -> Reading:
    return Reading(
        fix.get("timestamp") or fix.get("timestampMs"),
        *_position(fix.get("LatLng"), fix.get("point"), fix),
        accuracy_m=fix.get("accuracyMeters", number(fix.get("accuracyMm")) / 1000),
        altitude_m=fix.get("altitudeMeters"),
        speed_mps=fix.get("speedMetersPerSecond"),
        source=fix.get("source"),
        device=device,
        software=_SOFTWARE,
    )


def _duration(entry: dict[str, Any], clock: FileClock) -> ReportedTimes:
    start, end = (
        dig(entry, "duration", key) or dig(entry, "duration", f"{key}Ms") for key in ("startTimestamp", "endTimestamp")
    )
    return ReportedTimes.of(start, end, clock)


def _position(*candidates: Any) -> LatLon:
    """The first valid one, be it "12.3°, -45.6°", "geo:12.3,-45.6", an object with such text, or E7 values."""
    for candidate in candidates:
        spelling = dig(candidate, "latLng") or candidate
        if isinstance(spelling, str):
            pairs = [tuple(map(float, _COORDINATE.findall(text(spelling))))]
        else:
            pairs = [tuple(degrees_from_e7(number(dig(spelling, key))) for key in keys) for keys in _E7_KEYS]
        for pair in pairs:
            if len(pair) == 2 and is_valid_position(*pair):
                return pair[0], pair[1]
    return math.nan, math.nan


def _mode(activity: Any) -> str:
    return _MODES.get(text(activity).upper().replace(" ", "_"), "unknown")
