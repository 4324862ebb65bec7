"""What a phone or a watch says of the movement reaches the point, however it comes."""

import json
import struct

import pytest

from ingest.columns import Activity
from ingest.formats import fit
from ingest.formats.readings import batch_of
from ingest.protocols import messages
from tests.ingest.formats.test_fit import ACTIVITY, FIX, INSTANT, fit_file
from tests.ingest.protocols.test_apps import FEATURE, GPSLOGGER, ISO, OURS, OWNTRACKS, TRACCAR_9

RUNNING, CYCLING, GOLF = 1, 2, 25  # FIT's sports.


def overland(motion):
    return {"locations": [FEATURE | {"properties": FEATURE["properties"] | {"motion": motion}}]}


@pytest.mark.parametrize(
    ("reader", "message", "activity"),
    [
        (messages.read_owntracks, OWNTRACKS | {"motionactivities": ["stationary", "automotive"]}, Activity.IN_VEHICLE),
        (messages.read_owntracks, OWNTRACKS | {"motionactivities": "walking"}, Activity.UNKNOWN),
        (messages.read_overland, overland(["cycling"]), Activity.CYCLING),
        (messages.read_overland, overland(["stationary"]), Activity.STILL),
        (messages.read_overland, overland([{"a": []}, 7]), Activity.UNKNOWN),
        (
            messages.read_traccar,
            {"location": TRACCAR_9["location"] | {"activity": {"type": "on_foot"}}},
            Activity.WALKING,
        ),
        (messages.read_gpslogger, f"{GPSLOGGER}&act=RUNNING", Activity.RUNNING),
        (messages.read_batch, {"points": [OURS | {"activity": "skiing"}]}, Activity.SKIING),
    ],
)
def test_phones(reader, message, activity):
    body = message if isinstance(message, str) else json.dumps(message)
    assert batch_of(reader("", body)).points.activity.tolist() == [activity]


@pytest.mark.parametrize("damage", ["", "7,"])
def test_googles_likeliest_guess_is_kept(read, damage):
    def guesses(*types):
        return [{"timestamp": ISO, "activity": [{"type": name, "confidence": 50} for name in types]}]

    nested = [{"activity": guesses("ON_BICYCLE", "STILL")}, {"activitys": guesses("inVehicle")}, {}, {"activity": 3}]
    records = [json.dumps({"timestamp": ISO, "latitudeE7": 10, "longitudeE7": 10**7} | one) for one in nested]
    result = read('{"locations": [' + records[0] + "," + damage + ",".join(records[1:]) + "]}")
    assert result.points.activity.tolist() == [Activity.CYCLING, Activity.IN_VEHICLE, 0, 0]


def test_each_activity_of_a_tcx_file_has_its_sport(read):
    position = "<Position><LatitudeDegrees>1</LatitudeDegrees><LongitudeDegrees>2</LongitudeDegrees></Position>"
    lap = f"<Lap><Track><Trackpoint><Time>{ISO}</Time>{position}</Trackpoint></Track></Lap>"
    activities = "".join(f'<Activity Sport="{sport}">{lap}</Activity>' for sport in ("Biking", "Other"))
    result = read(f"<TrainingCenterDatabase><Activities>{activities}</Activities></TrainingCenterDatabase>")
    assert result.points.activity.tolist() == [Activity.CYCLING, Activity.UNKNOWN]


def sessions(*starts_and_sports):
    definition = struct.pack("<BBBHB6B", 0x40, 0, 0, 18, 2, 2, 4, 0x86, 5, 1, 0)
    return definition + b"".join(struct.pack("<BIB", 0, *session) for session in starts_and_sports)


def test_a_fit_files_sports_are_named_after_its_points(read):
    records = [(INSTANT + second, *FIX[1:]) for second in range(6)]
    ending = sessions((INSTANT, CYCLING), (INSTANT + 2, GOLF), (INSTANT + 3, RUNNING))
    expected = [Activity.CYCLING] * 2 + [Activity.UNKNOWN] + [Activity.RUNNING] * 3
    assert read(fit_file(ACTIVITY, records, ending)).points.activity.tolist() == expected


def test_a_fit_file_too_long_to_hold_loses_no_point(read, monkeypatch):
    monkeypatch.setattr(fit, "MOST_HELD_POINTS", 2)
    assert len(read(fit_file(ACTIVITY, [FIX] * 3, sessions((INSTANT, CYCLING)))).points) == 3
