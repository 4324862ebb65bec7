"""Routes on the roads of squares."""

import gzip

import numpy as np
import pytest

from base.pieces import finish
from roads import shapes
from roads.atlas import Atlas
from roads.network import corridor, sources
from tests.roads.drawn import CORNER, road, squares_with
from tests.roads.town import at

DATE_LINE = (-16.8, 180.0)


def network_of(squares, *spots_m, origin=CORNER):
    return finish(Atlas([], squares).square_network(np.array([at(*spot, origin)[::-1] for spot in spots_m])))


def route_m(squares, travel, *spots_m, origin=CORNER):
    network = network_of(squares, *spots_m, origin=origin)
    route = network and network.route([(*at(*spot, origin), 10) for spot in spots_m], travel)
    return None if route is None else np.hypot(*np.diff(shapes.around(*origin, route[:, ::-1]), axis=0).T).sum()


@pytest.mark.parametrize("origin", [CORNER, DATE_LINE])
@pytest.mark.parametrize("end", [(2000, 0), (1500, 1500), (2000, 30), (40, -2000)])
def test_a_road_runs_on_across_tiles_and_squares_at_any_angle(origin, end):
    start = (-end[0] + 7, -end[1] + 3)
    squares = squares_with(road(start, end), origin=origin)

    assert route_m(squares, "drive", start, end, origin=origin) == pytest.approx(2 * np.hypot(*end), abs=15)


@pytest.mark.parametrize(
    ("side_road", "is_joined"),
    [
        pytest.param(road((300, 500), (300, -200)), True, id="crossing with no corner"),
        pytest.param(road((300, 500), (300, 100.3)), True, id="ending on it"),
        pytest.param(road((300, 500), (300, 101.5)), True, id="its last step left out"),
        pytest.param(road((300, 500), (300, 100.2), is_tunnel=True), True, id="tunnel ending on it"),
        pytest.param(road((300, 500), (300, 110)), False, id="dead end"),
        pytest.param(road((300, 500), (300, -200), is_bridge=True), False, id="bridge"),
        pytest.param(road((300, 500), (300, -200), is_tunnel=True), False, id="tunnel"),
        pytest.param(road((300, 500), (300, -200), kind="rail"), False, id="railway"),
    ],
)
def test_where_roads_join(side_road, is_joined):
    squares = squares_with(road((50, 100), (700, 100)), side_road)

    found_m = route_m(squares, "drive", (50, 100), (300, 500))

    assert (found_m == pytest.approx(650, abs=8)) == is_joined


@pytest.mark.parametrize(
    ("short_cut", "takers"),
    [
        ({"kind": "cycleway"}, {"walk", "cycle"}),
        ({"kind": "steps"}, {"walk"}),
        ({"kind": "motorway"}, {"drive"}),
        ({"oneway": "yes"}, {"walk", "cycle", "drive"}),
        ({"oneway": "-1"}, {"walk"}),
    ],
)
def test_who_takes_which_way(short_cut, takers):
    squares = squares_with(road((0, 50), (0, 600), (900, 600), (900, 50)), road((0, 50), (900, 50), **short_cut))

    assert {
        travel for travel in ("walk", "cycle", "drive") if route_m(squares, travel, (0, 50), (900, 50)) < 950
    } == takers


def test_a_route_goes_through_its_waypoints_and_none_is_far_from_a_road():
    squares = squares_with(road((0, 50), (0, 600), (900, 600), (900, 50), (0, 50)))

    assert route_m(squares, "drive", (100, 50), (450, 600), (800, 50)) == pytest.approx(2200, abs=15)
    assert route_m(squares, "drive", (100, 50), (450, 1500), (800, 50)) is None


def test_only_the_tiles_around_a_trip_are_read_and_only_once():
    read, squares = [], squares_with(road((0, 50), (900, 50)))
    watched = squares._replace(gzipped_tile=lambda tile: read.append(tile) or squares.gzipped_tile(tile))

    assert all(route_m(watched, "walk", (0, 50), (500, 50)) for _ in range(2))
    assert len(read) == len(set(read)) <= 9
    assert network_of(watched, (0, 50), (90_000, 50)) is None
    assert network_of(watched._replace(copies={}), (0, 50), (500, 50)) is None
    assert len(read) <= 9


def test_a_trip_past_too_many_roads_is_not_fitted_but_one_past_more_than_are_kept_is(monkeypatch):
    squares = squares_with(*(road((0, north), (900, north)) for north in range(0, 500, 20)))
    monkeypatch.setattr(sources, "KEPT_SEGMENTS", 60)
    assert route_m(squares, "walk", (0, 100), (900, 100)) == pytest.approx(900, abs=5)

    monkeypatch.setattr(corridor, "MOST_SEGMENTS", 20)
    assert network_of(squares, (0, 100), (900, 100)) is None


def test_a_network_is_narrowed_until_it_fits(monkeypatch):
    crowd = (road((east, 1700), (east, 2200)) for east in range(0, 3000, 20))
    squares = squares_with(road((0, 100), (3000, 100)), *crowd)
    monkeypatch.setattr(corridor, "MOST_SEGMENTS", 50)

    assert route_m(squares, "drive", (0, 100), (3000, 100)) == pytest.approx(3000, abs=5)


def test_a_damaged_tile_has_no_roads():
    damaged = squares_with()._replace(gzipped_tile=lambda tile: gzip.compress(b"\xff" * 9))

    assert network_of(damaged, (0, 100), (900, 100)) is None
