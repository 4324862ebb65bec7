import json

import pytest

from ingest.batch import DeviceLabel
from ingest.columns import Kind, Source
from ingest.formats import limits
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit

START, END = "2031-03-04T05:00:00Z", "2031-03-04T08:00:00+02:00"
START_MS, END_MS = 1930366800_000, 1930370400_000
RECORD = {"latitudeE7": 123456000, "longitudeE7": -456789000, "timestamp": START}


def records(*items):
    return json.dumps({"locations": items})


def test_records_undo_the_unsigned_overflow(read):
    overflowed = RECORD | {"latitudeE7": 2**32 - 123456000, "longitudeE7": 3838178296}

    assert read(records(overflowed)).positions == [(-12.3456, -45.6789)]


def test_records_keep_each_device_and_source_apart(read):
    result = read(records(RECORD | {"deviceTag": -7001, "source": "WIFI"}, RECORD | {"deviceTag": 5, "source": "gps"}))

    assert result.devices == [DeviceLabel("google", "-7001"), DeviceLabel("google", "5")]
    assert result.points.source.tolist() == [Source.WIFI, Source.GPS]


def test_nested_entries_are_no_points_and_a_bad_record_costs_only_itself(read):
    nested = json.dumps(RECORD | {"inferredLocation": [RECORD]})

    result = read(f'{{"locations": [{nested}, {{"latitudeE7": oops}}, {{"timestamp": "{START}"}}, {nested},]}}')

    assert len(result.points) == 2
    assert result.skipped == {"damaged record": 1, "no position": 1}


def test_brackets_and_escapes_in_text_do_not_end_a_record(read, monkeypatch):
    text = records(*[RECORD | {"note": '\\"]}\\\\" {[é\\'}] * 12)

    for block_bytes in range(40, 60):
        monkeypatch.setattr(limits, "BLOCK_BYTES", block_bytes)
        assert len(read(text).points) == 12


def test_a_monthly_file_keeps_names_labels_modes_and_raw_fixes(read):
    duration = {"startTimestampMs": str(START_MS), "endTimestampMs": str(END_MS)}
    stay = {"location": {"name": "Flat", "semanticType": "TYPE_HOME"}, "centerLatE7": 10**7, "centerLngE7": 2 * 10**7}
    ride = {
        "startLocation": {},
        "waypointPath": {"waypoints": [{"latE7": 10**7, "lngE7": 2 * 10**7}, {"latE7": 10**7, "lngE7": 3 * 10**7}]},
        "simplifiedRawPath": {"points": [{"latE7": 10**7, "lngE7": 25 * 10**6, "timestamp": START}]},
        "activityType": "IN_TRAIN",
        "distance": 900,
    }
    objects = [{"placeVisit": stay | {"duration": duration}}, {"activitySegment": ride | {"duration": duration}}]

    result = read(json.dumps({"timelineObjects": objects}))

    assert result.visits == [ReportedVisit(START_MS, END_MS, 1, 2, "Flat", "home")]
    assert result.trips == [ReportedTrip(START_MS, END_MS, "rail", 900)]
    assert result.points.lon_deg.tolist() == [2, 2, 2, 3, 2.5]
    assert result.points.kind.tolist() == [Kind.PLACE_CENTRE] * 4 + [Kind.FIX]


def test_an_iphone_export_times_paths_by_minutes_and_leaves_nested_visits(read):
    candidate = {"placeLocation": "geo:1.0,-2.0", "semanticType": "Inferred Work"}
    segments = [
        {"timelinePath": [{"point": "geo:1.5,-2.5", "durationMinutesOffsetFromStartTime": "66"}]},
        {"visit": {"hierarchyLevel": "0", "topCandidate": candidate}},
        {"visit": {"hierarchyLevel": "1", "topCandidate": candidate}},
        {"activity": {"distanceMeters": "80.5", "topCandidate": {"type": "in passenger vehicle"}}},
    ]

    result = read(json.dumps([{"startTime": START, "endTime": END} | segment for segment in segments]))

    assert (result.times[0], result.points.kind[0]) == ("2031-03-04T06:06:00", Kind.PATH)
    assert result.visits == [ReportedVisit(START_MS, END_MS, 1, -2, label="work")]
    assert result.trips == [ReportedTrip(START_MS, END_MS, "drive", 80.5)]


def test_frequent_places_are_reports_and_no_points(read):
    profile = {"frequentPlaces": [{"placeLocation": "1.5°, -2.5°", "label": "HOME"}]}

    result = read(json.dumps({"userLocationProfile": profile}))

    assert (result.places, result.times) == ([ReportedPlace(1.5, -2.5, label="home")], [])


def test_timeline_edits_give_accuracy_in_millimetres(read):
    position = {"point": {"latE7": 10**7, "lngE7": 10**7}, "timestamp": START, "accuracyMm": 14000}

    result = read(json.dumps({"timelineEdits": [{"rawSignal": {"signal": {"position": position}}}]}))

    assert result.points.accuracy_m.tolist() == [14]


@pytest.mark.parametrize(
    ("geometry", "properties"),
    [
        ({"type": "LineString", "coordinates": [[2, 1], [4, 3]]}, {"coordTimes": [START, END]}),
        ({"type": "LineString", "coordinates": [[2, 1, 0, START_MS], [4, 3, 0, END_MS]]}, None),
        (
            {"type": "MultiLineString", "coordinates": [[[2, 1]], [[4, 3]]]},
            {"coordinateProperties": {"times": [[START], [END]]}},
        ),
    ],
)
def test_a_line_gives_points_where_each_vertex_has_a_time(read, geometry, properties):
    result = read(json.dumps({"type": "Feature", "properties": properties, "geometry": geometry}))

    assert (result.positions, result.points.time_ms.tolist()) == ([(1, 2), (3, 4)], [START_MS, END_MS])


def test_geojson_properties_carry_our_own_extras(read):
    properties = {"time": START, "accuracy": 14, "source": "wifi", "kind": "path", "device": "=a", "software": "google"}
    feature = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [2, 1, 31]}, "properties": properties}

    result = read(json.dumps({"type": "FeatureCollection", "features": [feature]}))

    points = result.points
    assert [points.accuracy_m, points.altitude_m, points.source, points.kind] == [14, 31, Source.WIFI, Kind.PATH]
    assert result.devices == [DeviceLabel("google", "=a")]


def test_a_plain_list_of_named_records_gives_points(read):
    record = {"name": "a", "source": "gps", "date": "2031-03-04", "time": "05:06:07", "latitude": 1, "longitude": 2}

    result = read(json.dumps([record]))

    assert (result.times, result.positions, result.places) == (["2031-03-04T05:06:07"], [(1, 2)], [])


def test_takeouts_saved_places_are_no_points(read):
    properties = {"date": START, "google_maps_url": "https://maps.example/1"}
    feature = {"geometry": {"type": "Point", "coordinates": [2, 1]}, "properties": properties}

    assert read(json.dumps({"features": [feature]})).times == []


@pytest.mark.parametrize("is_one_file", [True, False])
def test_dawarichs_export_gives_points_named_places_and_confirmed_visits(read, zipped, track, is_one_file):
    spot = {"latitude": "1.5", "longitude": "2.5", "created_at": END}
    visit = {"name": "Gym", "started_at": START, "ended_at": END, "place_reference": spot}
    lists = {
        "areas": [spot | {"name": "Home", "radius": 50}],
        "points": [spot | {"timestamp": START_MS // 1000, "tracker_id": "ab", "geodata": {"features": []}}],
        "visits": [visit | {"status": "confirmed"}, visit | {"status": "suggested"}],
        "places": [spot | {"name": "Gym"}, spot | {"name": "Suggested place"}],
        "stats": [{"year": 2031, "distance": 5}],
    }
    in_lines = {f"{key}.jsonl": "".join(f"{json.dumps(item)}\n" for item in items) for key, items in lists.items()}
    members = {"data.json": json.dumps({"counts": {}} | lists)} if is_one_file else {"manifest.json": "{}"} | in_lines

    result = read(zipped(members | {"files/once-imported.gpx": track("gpx", 3)}))

    assert (result.positions, result.devices) == ([(1.5, 2.5)], [DeviceLabel("", "ab")])
    assert result.places == [ReportedPlace(1.5, 2.5, "Home", "home"), ReportedPlace(1.5, 2.5, "Gym")]
    assert result.visits == [ReportedVisit(START_MS, END_MS, 1.5, 2.5, "Gym")]
    assert (result.notes, result.skipped) == ("", {})


def test_nesting_and_the_size_of_one_record_have_limits(refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUE_BYTES", limits.MB)

    assert refusal('{"locations": ' + "[" * 100_000).cause == "too_deep"
    assert refusal(records(RECORD | {"note": "x" * 2 * limits.MB})).cause == "too_large"
