from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from accounts.models import Person
from dashboard.frame import units

DISTANCES = [
    ("km", 999.4, "999 m"),
    ("km", 999.6, "1.0 km"),
    ("km", 12_360, "12.4 km"),
    ("km", 1_725_000, "1,725 km"),
    ("mi", 100, "328 ft"),
    ("mi", 4_200, "2.6 mi"),
]
DURATIONS = [
    (0, "0 min"),
    (20, "20 s"),
    (3_590, "1 h"),
    (3_900, "1 h 5 min"),
    (30 * 3_600, "30 h"),
    (50 * 3_600, "2 d 2 h"),
    (2_000 * 86_400, "2,000 d"),
]


@pytest.mark.parametrize(("unit", "metres", "text"), DISTANCES)
def test_distances_follow_the_persons_unit(unit, metres, text):
    assert units.distance(metres, Person(distance_unit=unit)) == text


@pytest.mark.parametrize(("seconds", "text"), DURATIONS)
def test_durations_use_their_two_largest_units(seconds, text):
    assert units.duration(seconds) == text


@pytest.mark.parametrize(("hours", "text"), [(24, "14:05"), (12, "2:05 PM")])
def test_the_clock_is_the_moments_own(hours, text):
    assert units.clock(datetime(2026, 3, 4, 14, 5, tzinfo=ZoneInfo("Asia/Tokyo")), Person(clock=hours)) == text


def test_scripts_write_units_as_templates_do(ada, page_for):
    page = page_for(ada)
    page.goto("/corrections/")
    metric = [(metres, text) for unit, metres, text in DISTANCES if unit == "km"]

    for name, cases in (("distance", metric), ("duration", DURATIONS)):
        script = "([name, cases]) => import('/static/js/units.js').then(units => cases.map(([x]) => units[name](x)))"
        assert page.evaluate(script, [name, cases]) == [text for _, text in cases]
