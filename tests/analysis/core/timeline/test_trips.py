import numpy as np
import pytest

from analysis.core.geo import distance_m, path_length_m
from analysis.core.timeline.tracks import MOST_TRACK_POINTS
from tests.analysis.core.grid import CYCLE, DRIVE, RUN, WALK, Track, errand, grid, minutes, modes, timeline_of, total_m


def test_a_trip_runs_from_one_visits_centre_and_end_to_the_next():
    timeline = timeline_of(errand(seed=1))
    (home, shop, _), (there, _) = timeline.visits, timeline.trips
    assert there.track[0].item()[:3] == pytest.approx((home.end_ms, home.lat_deg, home.lon_deg), abs=1e-7)
    assert there.track[-1].item()[:3] == pytest.approx((shop.start_ms, shop.lat_deg, shop.lon_deg), abs=1e-7)
    assert (there.start_ms, there.end_ms, there.end_zone) == (home.end_ms, shop.start_ms, "Europe/Paris")


@pytest.mark.parametrize("every_s", [1, 30, 120])
@pytest.mark.parametrize(("speed_mps", "mode"), [(WALK, "walk"), (CYCLE, "cycle"), (DRIVE, "drive"), (75, "rail")])
def test_the_mode_follows_the_speed(every_s, speed_mps, mode):
    assert modes(timeline_of(Track(every_s, seed=1).go(speed_mps * 900, 0, speed_mps))) == [mode]


@pytest.mark.parametrize("every_s", [1, 30, 120])
def test_out_and_back_at_a_steady_jog_is_a_run(every_s):
    assert modes(timeline_of(Track(every_s, seed=1).go(2700, 0, RUN).go(0, 0, RUN))) == ["run"]


def test_a_long_steady_ride_at_racing_speed_is_by_bicycle():
    assert modes(timeline_of(Track(2, 5).go(18_000, 0, 9))) == ["cycle"]


def stop_and_go(corners_m, speed_mps=28):
    track = Track(10, seed=1)
    for corner_m in corners_m:
        track.go(*corner_m, speed_mps).stay(1)
    return track


def test_surges_from_station_to_station_are_a_train_but_round_corners_a_drive():
    assert modes(timeline_of(stop_and_go([(3000, 0), (7000, 500), (10_000, 1500), (14_000, 2000)]))) == ["rail"]
    assert modes(timeline_of(stop_and_go([(1500, 0), (1500, 2000), (2200, 2000), (2200, 4000)], DRIVE))) == ["drive"]


def test_two_steps_at_running_speed_do_not_make_a_run():
    assert modes(timeline_of(Track(240).go(1400, 0, RUN).report())) in (["unknown"], ["cycle"])


def test_a_journey_is_split_where_the_mode_changes():
    timeline = timeline_of(Track(10).go(840, 0, WALK).go(9840, 0, DRIVE).go(10_680, 0, WALK))
    assert modes(timeline) == ["walk", "drive", "walk"]
    assert minutes(timeline.trips[1]) == pytest.approx((10, 20), abs=1)


def test_red_lights_and_a_short_crawl_belong_to_the_drive():
    track = Track(5, seed=1).go(3000, 0, DRIVE).stay(3).go(3300, 0, DRIVE).stay(2).go(3450, 0, 1).go(9000, 0, DRIVE)
    assert modes(timeline_of(track)) == ["drive"]


@pytest.mark.parametrize(("every_s", "accuracy_m"), [(1, 5), (1, 20), (30, 15), (120, 80)])
def test_noise_and_standing_about_add_no_distance(every_s, accuracy_m):
    track = Track(every_s, accuracy_m, seed=2).stay(20).go(1500, 0, WALK).stay(4).go(3000, 0, WALK).stay(20)
    assert total_m(timeline_of(track)) == pytest.approx(3000, rel=0.05 if accuracy_m <= 20 else 0.1)


def test_a_way_that_is_retraced_counts_both_times():
    assert total_m(timeline_of(Track(1, 8).go(1000, 0, WALK).go(0, 0, WALK))) == pytest.approx(2000, rel=0.05)


def test_sparse_points_on_a_winding_road_allow_for_the_bends():
    track = Track(60)
    for bend in range(1, 7):
        track.go(bend * 1100, (bend - 1) * 1100, DRIVE).go(bend * 1100, bend * 1100, DRIVE)
    points = track.report().points()[::2]
    assert path_length_m(points.lat_deg, points.lon_deg) < total_m(timeline_of(points)) < 13_200


def test_a_track_leaves_out_towers_that_accurate_points_make_useless():
    track = Track(60).go(3600, 0, DRIVE).report(3600, 1200, accuracy_m=1000).go(7200, 0, DRIVE)
    (trip,) = timeline_of(track).trips
    assert trip.track["accuracy_m"].max() == 10


def test_a_track_keeps_towers_where_nothing_else_shows_the_way():
    track = Track(180).stay(15).go(0, 20_000, DRIVE, accuracy_m=1000).go(20_000, 20_000, DRIVE, accuracy_m=1000)
    (trip,) = timeline_of(track.stay(15)).trips
    assert trip.distance_m == pytest.approx(40_000, rel=0.15)


def test_a_dense_track_is_thinned_and_keeps_its_corner():
    (trip,) = timeline_of(Track(5).go(40_000, 0, DRIVE).go(40_000, 40_000, DRIVE)).trips
    assert len(trip.track) == MOST_TRACK_POINTS
    assert (np.diff(trip.track["time_ms"]) > 0).all()
    assert distance_m(trip.track["lat_deg"], trip.track["lon_deg"], *grid(40_000)).min() < 80
    assert trip.distance_m == pytest.approx(80_000, rel=0.01)


def test_a_tunnel_is_part_of_the_trip():
    assert modes(timeline_of(Track().go(4500, 0, DRIVE).silence(25, 27_000).go(31_500, 0, DRIVE))) == ["drive"]


def test_a_silence_with_no_evidence_is_a_gap():
    timeline = timeline_of(Track().stay(30).silence(8 * 60, 20_000).stay(30))
    assert [minutes(visit) for visit in timeline.visits] == [
        pytest.approx((0, 30), abs=1),
        pytest.approx((510, 540), abs=1),
    ]
    assert timeline.trips == []


def test_a_short_way_that_no_point_saw_is_a_trip_of_unknown_mode():
    assert modes(timeline_of(Track(900).stay(60).silence(0, 4000).stay(60))) == ["unknown"]
