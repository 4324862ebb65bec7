import numpy as np
import pytest

from roads import layout, shapes
from roads.atlas import COVERED_WITHIN_M, Atlas
from roads.build import build_region
from roads.names import has_road_near
from tests.roads.town import ORIGIN, Extract, at, reaches


def route_m(atlas, travel, *spots):
    route = atlas.route([(*at(*spot), 10) for spot in spots], travel)
    return None if route is None else shapes.around(*ORIGIN, route[:, ::-1])


def length_m(route):
    return np.hypot(*np.diff(route, axis=0).T).sum()


@pytest.mark.parametrize(("travel", "expected_m"), [("walk", 600), ("cycle", 1400), ("drive", 1400)])
def test_only_walkers_take_the_footpath(atlas, travel, expected_m):
    route = route_m(atlas, travel, (400, 0), (600, 400))

    assert length_m(route) == pytest.approx(expected_m, abs=5)
    assert route[[0, -1]] == pytest.approx(np.array([[400, 0], [600, 400]]), abs=2)


def test_a_route_goes_through_its_waypoints(atlas):
    assert length_m(route_m(atlas, "drive", (0, 100), (1000, 100))) == pytest.approx(1200, abs=5)
    assert length_m(route_m(atlas, "drive", (0, 100), (700, 400), (1000, 100))) == pytest.approx(1600, abs=5)


def test_waypoints_may_repeat(atlas):
    route = route_m(atlas, "walk", (0, 0), (0, 0), (0, 0), (500, 0), (497, 0), (703, 0), (700, 0))

    assert length_m(route) == pytest.approx(700, abs=5)


def test_a_route_takes_more_waypoints_than_valhallas_own_limit(atlas):
    assert length_m(route_m(atlas, "drive", *[(x, 0) for x in range(20, 990, 30)])) == pytest.approx(960, abs=25)


@pytest.mark.parametrize(
    "spots",
    [[(0, 0)], [(0, 0), (9000, 0)], [(0, 0), (9000, 0), (1000, 0)], [(0, 0), (100, 2000)]],
    ids=["one waypoint", "ends outside", "passes outside", "not connected"],
)
def test_what_cannot_be_routed_is_none_and_prints_nothing(built, capfd, caplog, spots):
    assert route_m(Atlas([built]), "drive", *spots) is None
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


def test_a_region_covers_only_what_is_near_its_roads(atlas, built):
    assert reaches(atlas, 500, 700)
    # A road that the extract's edge cuts still counts.
    assert has_road_near(built / layout.NAMES, *at(1600, 0), COVERED_WITHIN_M)
    assert not reaches(atlas, 500, 1200)
    assert not reaches(Atlas([]), 500, 700)


def test_of_overlapping_regions_the_one_that_reaches_both_ends_routes(built, tmp_path):
    corner = Extract()
    corner.way([(0, 0), (700, 0)], highway="secondary", name="Shore Road")
    (tmp_path / "corner.osm").write_bytes(corner.xml())
    build_region(tmp_path / "corner.osm", tmp_path / "corner", street_map=False)
    both = Atlas([tmp_path / "corner", built])

    assert length_m(route_m(both, "drive", (100, 0), (950, 0))) == pytest.approx(850, abs=5)
    assert [name.text for name in both.names_near(*at(600, 5), 50)] == ["Shore Road"]


@pytest.mark.parametrize(("highway", "expected_m"), [("cycleway", 900), ("motorway", 3900)])
def test_walkers_take_a_cycleway_but_no_motorway(tmp_path, highway, expected_m):
    osm = Extract()
    osm.way([(0, 0), (0, 1500), (900, 1500), (900, 0)], highway="residential")
    osm.way([(0, 0), (900, 0)], highway=highway)
    (tmp_path / "park.osm").write_bytes(osm.xml())
    build_region(tmp_path / "park.osm", tmp_path / "park", street_map=False)

    assert length_m(route_m(Atlas([tmp_path / "park"]), "walk", (0, 0), (900, 0))) == pytest.approx(expected_m, abs=10)
