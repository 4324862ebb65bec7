import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.core.commutes.road_fit import MOST_CALLS, fit_trip
from analysis.core.items import Mode
from tests.analysis.core.streets import GridRouter, degrees, metres, track


@pytest.fixture
def router():
    return GridRouter()


def test_points_along_the_quickest_route_cost_one_call(router):
    fit = fit_trip(track((0, 0), (1000, 15), (2000, 1000), (2000, 2000)), Mode.DRIVE, router)

    assert metres(fit.path) == [[0, 0], [2000, 0], [2000, 2000]]
    assert (round(fit.distance_m), fit.waypoints, len(router.calls)) == (4000, [], 1)


def test_the_farthest_point_becomes_a_waypoint_that_snaps_within_its_accuracy(router):
    points = track((0, 0), (0, 1000), (0, 2000), (1000, 2000), (2000, 2000), step_s=50, accuracy_m=40)

    fit = fit_trip(points, Mode.DRIVE, router)

    assert metres(fit.path) == [[0, 0], [0, 2000], [2000, 2000]]
    assert metres(fit.waypoints) == [[0, 2000]]
    assert [[radius_m for _, _, radius_m in waypoints] for waypoints, _ in router.calls] == [[40, 40], [40, 40, 40]]


@pytest.mark.parametrize(("accuracy_m", "distance_m"), [(10, 5000), (280, 4000), (1500, 4000)])
def test_how_far_off_is_too_far_follows_the_accuracy(router, accuracy_m, distance_m):
    points = track((0, 0), (1500, 500, accuracy_m), (2500, 500, accuracy_m), (4000, 0), step_s=100)

    assert round(fit_trip(points, Mode.DRIVE, router).distance_m) == distance_m


@pytest.mark.parametrize(("accuracy_m", "path_m"), [(30, [[0, 0], [3000, 0]]), (5, None)])
def test_a_waypoint_that_the_router_cannot_reach_is_dropped_unless_it_is_sharp(router, accuracy_m, path_m):
    fit = fit_trip(track((0, 0), (1000, 0), (1500, -400, accuracy_m), (2000, 0), (3000, 0)), Mode.DRIVE, router)

    assert (fit and metres(fit.path)) == path_m


@pytest.mark.parametrize(("accuracy_m", "distance_m"), [(30, 3000), (5, 4000)])
def test_one_point_up_a_side_street_makes_no_spur_unless_it_is_sharp(router, accuracy_m, distance_m):
    fit = fit_trip(
        track((0, 0), (1000, 0), (2000, 0), (3000, 0), (3000, 500, accuracy_m), (3000, 0)), Mode.DRIVE, router
    )

    assert round(fit.distance_m) == distance_m


def test_a_real_way_out_and_back_is_kept(router):
    fit = fit_trip(track((0, 0), (500, 0), (1000, 0), (1500, 0), (1000, 0), (500, 0), (0, 0)), Mode.CYCLE, router)

    assert metres(fit.path) == [[0, 0], [1500, 0], [0, 0]]


def test_a_dash_faster_than_the_rest_of_the_trip_is_no_detour(router):
    fit = fit_trip(track((0, 0), (500, 0), (1000, 1500, 30), (1500, 0), (2000, 0), step_s=120), Mode.DRIVE, router)

    assert (round(fit.distance_m), len(router.calls)) == (2000, 1)


def test_a_hike_across_the_fields_is_refused_within_the_budget_of_calls(router):
    diagonal = track(*((step, step) for step in range(0, 2001, 50)), step_s=55)

    assert fit_trip(diagonal, Mode.WALK, router) is None
    assert len(router.calls) <= MOST_CALLS


def test_laps_are_not_shortened_to_one(router):
    lap = [(0, 0), (500, 0), (500, 500), (0, 500)]

    fit = fit_trip(track(*lap * 3, (0, 0), step_s=150), Mode.RUN, router)

    assert fit is None or round(fit.distance_m) == 6000


def test_a_road_too_long_for_the_time_is_refused():
    def round_the_lake(waypoints, travel):
        return degrees((0, 0), (0, 2500), (2000, 2500), (2000, 0))[:, ::-1]

    assert fit_trip(track((0, 0), (2000, 0), step_s=600), Mode.DRIVE, round_the_lake)
    assert fit_trip(track((0, 0), (2000, 0), step_s=70), Mode.DRIVE, round_the_lake) is None


def test_a_slow_drive_taken_for_a_ride_still_gets_the_roads():
    def by_network(waypoints, travel):
        return degrees((0, 0), (0, 2000) if travel == "cycle" else (2000, 0), (2000, 2000))[:, ::-1]

    fit = fit_trip(track((0, 0), (1500, 0), (2000, 2000), step_s=300), Mode.CYCLE, by_network)

    assert metres(fit.path)[1] == [2000, 0]


@pytest.mark.parametrize("mode", [Mode.RAIL, Mode.BOAT, Mode.FLIGHT])
def test_what_keeps_to_no_road_is_not_routed(router, mode):
    assert fit_trip(track((0, 0), (2000, 0)), mode, router) is None
    assert router.calls == []


spots = st.tuples(st.integers(-1, 8).map(lambda n: 250 * n), st.integers(-1, 8).map(lambda n: 250 * n))


@given(st.lists(spots, min_size=2, max_size=12), st.sampled_from(Mode), st.sampled_from([0, 1, 200]))
def test_any_track_gives_no_fit_or_one_from_its_first_point_to_its_last(spots_m, mode, step_s):
    with np.errstate(all="raise", under="ignore"):
        fit = fit_trip(track(*spots_m, step_s=step_s), mode, GridRouter())

    assert fit is None or (metres(fit.path[[0, -1]]) == [list(spots_m[0]), list(spots_m[-1])] and fit.distance_m >= 0)
