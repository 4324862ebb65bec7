import subprocess
import sys

import numpy as np
import pytest

from analysis.geodata import town_table
from analysis.geodata.airports import airport_name, airport_near
from analysis.geodata.countries import country_name
from analysis.geodata.towns import district_at, largest_towns
from analysis.geodata.world import offline_world


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        pytest.param((48.853, 2.38), ("Europe/Paris", "Paris", "FR"), id="a district is named for its city"),
        pytest.param((47.41, 8.54), ("Europe/Zurich", "Zürich", "CH"), id="so is one near the edge"),
        pytest.param((48.80, 2.13), ("Europe/Paris", "Versailles", "FR"), id="a town beyond it is not"),
        pytest.param((40.735, -74.17), ("America/New_York", "Newark", "US"), id="nor one in the next state"),
        pytest.param((42.367, -71.106), ("America/New_York", "Cambridge", "US"), id="nor one within the city's disc"),
        pytest.param((51.917, 4.399), ("Europe/Amsterdam", "Schiedam", "NL"), id="nor one among its districts"),
        pytest.param((48.149, 11.461), ("Europe/Berlin", "Munich", "DE"), id="a district with a centre of its own"),
        pytest.param((29.783, -95.56), ("America/Chicago", "Houston", "US"), id="a city that sprawls"),
        pytest.param((40.85, -73.87), ("America/New_York", "New York City", "US"), id="a borough"),
        pytest.param((48.58, 7.79), ("Europe/Paris", "Strasbourg", "FR"), id="a town across the border is nearer"),
        pytest.param((21.03, 105.85), ("Asia/Bangkok", "Hanoi", "VN"), id="a zone of two countries"),
        pytest.param((-25.0, 126.0), ("Australia/Perth", "", "AU"), id="a desert"),
        pytest.param((45.0, -30.0), ("Etc/GMT+2", "", ""), id="the open sea"),
    ],
)
def test_locality(position, expected):
    assert offline_world().locality(*position) == expected


def test_a_district_is_given_only_in_a_town_that_has_them():
    assert [district_at(52.499, 13.405), district_at(48.801, 2.131), district_at(45, -30)] == ["Kreuzberg", "", ""]


def test_towns_are_found_across_the_date_line():
    assert offline_world().locality(-16.8, -179.99)[1:] == ("Savusavu", "FJ")


def test_land_takes_in_lakes_and_coastal_water():
    lake, coast, sea = (46.45, 6.55), (38.68, -9.5), (45.0, -30.0)
    lat_deg, lon_deg = np.array([lake, lake, sea, coast, sea]).T
    assert offline_world().over_land(lat_deg, lon_deg).tolist() == [True, True, False, True, False]


def test_a_hub_is_preferred_to_a_nearer_airfield_unless_one_stands_on_the_airfield():
    assert airport_near(48.975, 2.49, 20_000).code == "CDG"
    assert airport_near(48.965, 2.44, 20_000).code == "LBG"
    assert airport_near(45.0, -30.0, 100_000) is None


def test_names_fall_back_to_the_code():
    assert [country_name("PT"), country_name("??")] == ["Portugal", "??"]
    assert [airport_name("ZRH"), airport_name("")] == ["Zurich Airport", ""]


def test_a_map_gets_the_largest_towns_in_its_box():
    assert [town.name for town in largest_towns(46, 6, 47.5, 9, limit=2)] == ["Zürich", "Geneva"]
    assert {town.country for town in largest_towns(-22, 177, -13, 190, limit=40)} >= {"FJ", "WS"}


@pytest.mark.parametrize("is_writable", [True, False])
def test_towns_are_converted_once_and_work_without_a_cache(tmp_path, monkeypatch, is_writable):
    towns, conversions = np.array(town_table.town_table()[:5]), []
    monkeypatch.setattr(town_table, "_convert", lambda: conversions.append(1) or towns)
    monkeypatch.setenv("SOJOURN_CACHE", str(tmp_path / "cache"))
    if not is_writable:
        (tmp_path / "cache").touch()
    for _ in range(2):
        assert (town_table.town_table.__wrapped__() == towns).all()
    assert len(conversions) == (1 if is_writable else 2)


def test_names_load_no_analysis_engine():
    script = (
        "import sys, analysis.geodata.airports, analysis.geodata.countries, analysis.geodata.towns;"
        "print({'numba', 'tzfpy', 'django'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
