from zoneinfo import ZoneInfo

import numpy as np
import pytest

from ingest.batch import DeviceLabel
from ingest.columns import Source
from ingest.formats.clock import FileClock
from ingest.formats.phones import overland_reading, owntracks_reading
from ingest.formats.readings import Reading, Skip, batch_of
from ingest.formats.values import number

INSTANT_MS = 1930367167_000  # 2031-03-04T05:06:07Z


@pytest.mark.parametrize(
    "spelling",
    [
        *(1930367167, 1930367167.0, "1930367167", 1930367167000, "1930367167000", "1.930367167E9", "20310304050607"),
        *("2031-03-04T05:06:07Z", "2031-03-04t05:06:07z", "20310304T050607Z", "2031-03-04T05:06:07.000000123Z"),
        *("2031-03-04T07:06:07+02:00", "2031-03-03T22:06:07-0700", "2031-03-04 07:06:07+02", " 2031-03-04 05:06:07 "),
        *("2031-03-04 05:06:07 UTC", "2031/03/04 06:06:07 CET", "2031-03-04 06:06:07 Europe/Berlin"),
        *("04.03.2031 05:06:07", "4 Mar 2031 05:06:07", "March 4, 2031, 5:06:07 AM", "03-Mar-2031 11:06:07 pm GMT-6"),
        *("Tue, 04 Mar 2031 05:06:07 GMT", "Tue Mar  4 05:06:07 2031", "2031:03:04 05:06:07"),
    ],
)
def test_each_spelling_of_a_time_is_the_same_instant(spelling):
    assert FileClock().time_ms(spelling) == INSTANT_MS
    assert FileClock().times_ms([spelling] * 2).tolist() == [INSTANT_MS] * 2


@pytest.mark.parametrize(
    "spelling",
    [
        *(None, True, [1], "", "soon", "nan", 1e300, 10**400, -1e9, "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"),
        *("2031-03-04", "05:06:07", "March 2031 05:06", "2031-02-30T05:06:07Z", "2031-03-04 05:06:07 IST"),
        *("03/04/2031 05:06:07", "03 04 2031 05:06:07", "2031-03-04 05:06:07 Europe/Nowhere"),
    ],
)
def test_what_is_not_clearly_a_time_gives_no_point(spelling):
    assert batch_of([Reading(spelling, 1, 2)]).skipped == {"no usable time": 1}


def test_a_point_from_an_unset_clock_is_read():
    readings = [Reading(0, 1, 2), Reading("1970-01-01T00:01:00Z", 1, 2)]

    assert batch_of(readings).points.time_ms.tolist() == [0, 60_000]


def test_a_zone_applies_only_to_times_that_name_none():
    clock = FileClock(ZoneInfo("Europe/Berlin"))

    assert clock.times_ms(["2031-03-04 06:06:07", "2031-03-04T05:06:07Z"]).tolist() == [INSTANT_MS] * 2
    assert clock.assumed_zone


@pytest.mark.parametrize(
    "spelling", ["-45.5", "-45,5", "45.5W", "S 45.5°", "−45.5", "(45.5)", "45°30'00\"W", "-4.55E1"]
)
def test_each_spelling_of_a_number_is_the_same_value(spelling):
    assert number(spelling) == -45.5


def test_impossible_positions_are_counted_but_a_single_zero_is_a_place():
    positions = [(0, 0), (91, 1), (1, -181), ("inf", 1), (None, 1), ("NaN", 1), ({}, 1), (True, 1), ("0", "9.5")]

    batch = batch_of(Reading(1930367167, *position) for position in positions)

    assert batch.points.lon_deg.tolist() == [9.5]
    assert batch.skipped == {"invalid position": 4, "no position": 4}


@pytest.mark.parametrize("value", [-99_999, 1e39, "high", None])
def test_an_absurd_detail_is_unknown_and_does_not_cost_the_point(value):
    points = batch_of([Reading(1930367167, 1, 2, value, value, value, value)]).points

    assert len(points) == 1
    assert np.isnan([points.accuracy_m, points.altitude_m, points.speed_mps, points.battery_percent]).all()


def test_owntracks_speed_is_in_km_an_hour_and_its_connection_is_no_source():
    message = {"_type": "location", "lat": 1, "lon": 2, "tst": "1930367167", "vel": 36, "conn": "w", "tid": "ab"}

    batch = batch_of([owntracks_reading(message), owntracks_reading(message | {"_type": "waypoint"})])

    assert batch.points.speed_mps.tolist() == [10]
    assert batch.points.source.tolist() == [Source.UNKNOWN]
    assert list(batch.devices) == [DeviceLabel("owntracks", "ab")]
    assert batch.skipped == {"not a position report": 1}


def test_overland_has_the_longitude_first_and_its_visits_are_no_points():
    fix = {"geometry": {"coordinates": [2, 1]}, "properties": {"timestamp": 1930367167, "battery_level": 0.5}}

    points = batch_of([overland_reading(fix)]).points

    assert (points.lat_deg[0], points.lon_deg[0], points.battery_percent[0]) == (1, 2, 50)
    assert overland_reading(fix | {"properties": {"action": "visit"}}) is Skip.NOT_A_POINT
