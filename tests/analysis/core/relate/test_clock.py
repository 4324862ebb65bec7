import numpy as np
import pytest

from analysis.core.geo import to_degrees
from analysis.core.items import TRACK_POINT
from analysis.core.relate.clock import VISIT_RECORD, SamplingClock, Whereabouts, sample
from analysis.core.relate.group import on_one_clock, usual_interval_ms
from analysis.core.relate.significance import relate
from analysis.core.relate.terms import Null
from base.times import DAY_MS, HOUR_MS, MINUTE_MS
from ingest.columns import Points

START_MS = 19_000 * DAY_MS


def latitudes(known, every_ms=HOUR_MS):
    series = sample(known, SamplingClock(every_ms), within_m=100)
    return [None if np.isnan(lat) else round(lat, 4) for lat in to_degrees(series.xyz_m[0, :7])[0].tolist()]


def test_a_visit_is_known_throughout_and_a_gap_or_a_vague_visit_is_not():
    visits = [(0, 2 * HOUR_MS, 50, 8, 20), (4 * HOUR_MS, 4 * HOUR_MS, 51, 8, 20), (5 * HOUR_MS, DAY_MS, 52, 8, 900)]

    assert latitudes(Whereabouts(np.array(visits, VISIT_RECORD))) == [50, 50, 50, None, 51, None, None]


def test_a_trip_is_followed_between_close_points_but_not_across_a_silence():
    track = np.array([(0, 50, 8, 9), (10 * MINUTE_MS, 50.01, 8, 9), (40 * MINUTE_MS, 50.04, 8, 9)], TRACK_POINT)

    assert latitudes(Whereabouts(np.empty(0, VISIT_RECORD), [track]), 5 * MINUTE_MS)[:5] == [
        50,
        50.005,
        None,
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("offsets_s", "minutes"),
    [
        (np.arange(50) * 1800 + np.arange(50) % 7 * 20, 30),
        (np.add.outer(np.arange(50) * 3600, np.arange(5)).ravel(), 60),
        (np.add.outer(np.arange(5) * 86_400, np.arange(3000)).ravel(), 1),
        ([0], 1),
    ],
    ids=["a jittery collar", "bursts", "a logger", "one point"],
)
def test_the_interval_comes_from_the_data(offsets_s, minutes):
    points = Points.of(START_MS + np.array(offsets_s) * 1000, 50, 8)

    assert usual_interval_ms({"a": points, "b": points}) == minutes * MINUTE_MS


def test_collars_at_sea_on_the_date_line_keep_each_fix_as_it_is():
    ticks = np.arange(200)
    time_ms = START_MS + ticks * 30 * MINUTE_MS + 15 * MINUTE_MS + ticks % 3 * 20_000  # Midway between round times.
    seal = Points.of(time_ms, -40 + ticks * 0.01, 179.9998)
    pup = Points.of(time_ms - 30_000, -40 + ticks * 0.01, np.where(ticks % 2, -179.9998, -179.99))

    series = on_one_clock({"seal": seal, "pup": pup}, 50, 30 * MINUTE_MS)
    outcome = relate(series["seal"], series["pup"], 50, Null.SHIFT)

    assert (outcome.moments, outcome.meetings) == (200, 100)
