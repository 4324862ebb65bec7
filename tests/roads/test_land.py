import subprocess
import sys

import numpy as np
import pytest
import shapely

from roads.building.land import Ground
from roads.capacity import BASE_MEMORY_BYTES
from tests.roads.town import Extract


def ground(roads=(), coasts=()):
    """A function that says what is drawn at a longitude and latitude."""
    earth = Ground()
    earth.add_roads(np.array([shapely.LineString(line) for line in roads], dtype=object))
    earth.add_coasts(np.array([shapely.LineString(line) for line in coasts], dtype=object))
    areas = list(earth.areas())
    return lambda lon, lat: [kind for kind, area in areas if shapely.contains_xy(area, lon, lat)]


def test_land_fills_the_gaps_between_roads_and_stops_at_the_last():
    drawn = ground(roads=[[(0.005, 0.005), (0.095, 0.005)], [(0.005, 0.095), (0.095, 0.095)]])

    assert drawn(0.055, 0.055) == ["land"]
    assert drawn(0.055, 0.125) == []


def test_the_sea_lies_right_of_the_coast_even_under_a_bridge():
    south_shore, north_shore = [(0.095, 0.015), (0.005, 0.015)], [(0.005, 0.085), (0.095, 0.085)]
    drawn = ground(roads=[[(0.055, 0.005), (0.055, 0.095)]], coasts=[south_shore, north_shore])

    assert [drawn(0.055, lat) for lat in (0.012, 0.018, 0.055, 0.088)] == [["land"], ["sea"], ["sea"], ["land"]]


@pytest.mark.parametrize("start", range(3))
def test_a_pointed_island_has_sea_all_round(start):
    corners = [(0.001, 0.004), (0.025, 0.005), (0.001, 0.006)]
    drawn = ground(coasts=[(corners * 2)[start : start + 4]])

    assert drawn(0.002, 0.005) == ["land"]
    assert [drawn(0.028, 0.001), drawn(0.028, 0.009), drawn(0.0005, 0.005)] == [["sea"]] * 3


def test_nothing_is_guessed_where_the_coast_breaks_off():
    drawn = ground(coasts=[[(0.005, 0.005), (0.025, 0.005)]])

    assert [drawn(0.015, 0.002), drawn(0.025, 0.002)] == [["sea"], []]


def test_a_region_on_both_sides_of_the_date_line_does_not_circle_the_earth():
    drawn = ground(roads=[[(179.95, 0.005), (179.99, 0.005)], [(-179.99, 0.005), (-179.95, 0.005)]])

    assert [drawn(lon, 0.005) for lon in (179.97, 0, -179.97)] == [["land"], [], ["land"]]


def test_thinly_settled_land_takes_no_more_memory_than_is_promised(tmp_path, settings):
    rng, osm = np.random.default_rng(0), Extract(origin=(0, 0))
    for start_m, heading_m in zip(rng.uniform(0, 7e5, (200, 2)), rng.normal(0, 6000, (200, 2)), strict=True):
        osm.way(map(tuple, start_m + rng.normal(heading_m, 3000, (12, 2)).cumsum(axis=0)), highway="secondary")
    (tmp_path / "outback.osm").write_bytes(osm.xml())
    script = f"""
import pathlib, re
from roads.building.street_map import _drawings
drawings = _drawings(pathlib.Path({str(tmp_path / "outback.osm")!r}), lambda share: None)
print(sum(drawing.layer == "earth" for drawing in drawings))
print(re.search(r"VmHWM:\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""

    pieces, peak_kb = map(int, subprocess.check_output([sys.executable, "-c", script], cwd=settings.BASE_DIR).split())

    assert pieces > 1000
    assert peak_kb * 1024 < BASE_MEMORY_BYTES
