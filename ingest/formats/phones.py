"""The messages of OwnTracks and Overland, which arrive both live and in files."""

from ingest.formats.readings import Reading, Skip
from ingest.formats.values import KMH_MPS, dig, listed, number


def owntracks_reading(message: object) -> Reading | Skip:
    """Only a `location` is a point: a waypoint has a position and a time too, but is a saved place."""
    if not isinstance(message, dict) or message.get("_type") != "location":
        return Skip.NOT_A_POINT
    return Reading(
        message.get("tst"),
        message.get("lat"),
        message.get("lon"),
        accuracy_m=message.get("acc"),
        altitude_m=message.get("alt"),
        speed_mps=number(message.get("vel")) * KMH_MPS,
        battery_percent=message.get("batt"),
        source=message.get("source"),
        device=message.get("tid"),
        software="owntracks",
        activity=_activity(message.get("motionactivities")),
    )


def overland_reading(feature: object) -> Reading | Skip:
    """Events, visits and trip summaries travel in the same list as fixes, with positions of another moment."""
    lon_deg, lat_deg, *_ = *listed(dig(feature, "geometry", "coordinates")), None, None
    properties = dig(feature, "properties")
    if not isinstance(properties, dict):
        properties = {}
    if properties.get("action") or properties.get("type") == "trip":
        return Skip.NOT_A_POINT
    return Reading(
        properties.get("timestamp"),
        lat_deg,
        lon_deg,
        accuracy_m=properties.get("horizontal_accuracy"),
        altitude_m=properties.get("altitude"),
        speed_mps=properties.get("speed"),
        battery_percent=number(properties.get("battery_level")) * 100,
        device=properties.get("device_id"),
        software="overland",
        activity=_activity(properties.get("motion")),
    )


def _activity(words: object) -> object:
    """iOS lists all that apply, such as driving and stationary at a red light."""
    return min(listed(words), key=lambda word: word in ("stationary", "unknown"), default=None)
