import pytest

from ingest.columns import Points
from tests.analysis.core.grid import DRIVE, WALK, Track, at, errand, minutes, off_m, timeline_of


def visits(track):
    return timeline_of(track).visits


@pytest.mark.parametrize("count", [0, 1])
def test_no_point_or_one_gives_nothing(count):
    timeline = timeline_of(Points.of([at(0)] * count, 48.2, 1.7))
    assert (timeline.visits, timeline.trips, len(timeline.reasons)) == ([], [], count)


def test_an_errand_has_three_visits_with_their_times_and_towns():
    home, shop, back = visits(errand())
    assert [minutes(visit) for visit in (home, shop, back)] == [
        pytest.approx(span, abs=1) for span in ((0, 60), (66, 126), (132, 192))
    ]
    assert off_m(shop, 5400) < 1
    assert (home.zone, home.town, home.country) == ("Europe/Paris", "Orgères-en-Beauce", "FR")


@pytest.mark.parametrize("origin", [(-16.85, 180.0), (0.0, -78.3), (78.22, 15.6)])
def test_the_date_line_the_equator_and_the_arctic_are_like_anywhere(origin):
    home, shop, _ = visits(errand(origin=origin, seed=1))
    assert max(off_m(home, 0, origin=origin), off_m(shop, 5400, origin=origin)) < 5


def test_accurate_points_outweigh_many_poor_ones():
    (visit,) = visits(Track().stay(60, east_m=150, accuracy_m=200).stay(30))
    assert off_m(visit, 0) < 10


def test_one_good_fix_on_the_way_in_does_not_outvote_hours_of_wifi():
    track = Track(60).go(5400, 0, DRIVE).report(5230, accuracy_m=4)
    track.every_s = 1800
    (visit,) = visits(track.stay(300, accuracy_m=90))
    assert off_m(visit, 5400) < 50


@pytest.mark.parametrize(("every_s", "accuracy_m"), [(1, 5), (30, 15), (180, 80)])
def test_ten_minutes_are_a_visit_and_a_long_red_light_is_not(every_s, accuracy_m):
    track = Track(every_s, accuracy_m, seed=1).go(8100, 0, DRIVE).stay(10).go(16_200, 0, DRIVE)
    (visit,) = visits(track.stay(4).go(24_300, 0, DRIVE))
    assert off_m(visit, 8100) < 100


def test_a_night_of_silence_is_bridged():
    (visit,) = visits(Track().stay(5).silence(14 * 60).stay(5))
    assert minutes(visit) == pytest.approx((0, 850), abs=1)


def test_a_silence_of_days_is_a_gap_even_in_one_spot():
    timeline = timeline_of(Track().stay(20).silence(3 * 24 * 60).stay(20))
    assert [minutes(visit) for visit in timeline.visits] == [
        pytest.approx((0, 20), abs=1),
        pytest.approx((4340, 4360), abs=1),
    ]
    assert timeline.trips == []


def test_a_phone_that_sleeps_on_arrival_and_wakes_down_the_road_still_shows_the_visit():
    track = Track().go(4500, 0, DRIVE).report().silence(120, 5400).go(9900, 0, DRIVE)
    (visit,) = visits(track)
    assert minutes(visit) == pytest.approx((5, 124), abs=1.5)
    assert off_m(visit, 4500) < 1
    assert visit.accuracy_m > 50  # Its one point may have been taken on the way in.


def test_a_long_step_between_distant_points_is_no_stay():
    assert visits(Track().go(900, 0, WALK).silence(180, 60_000).go(61_000, 0, WALK)) == []


def test_a_ride_underground_is_no_stay():
    assert visits(Track().go(900, 0, WALK).silence(15, 5000).go(6000, 0, WALK)) == []


@pytest.mark.parametrize(("every_s", "accuracy_m", "speed_mps"), [(900, 10, 1.0), (30, 65, 0.6), (180, 900, WALK)])
def test_a_walk_is_no_stay_however_sparse_slow_or_vague(every_s, accuracy_m, speed_mps):
    assert visits(Track(every_s, accuracy_m).go(6000, 0, speed_mps)) == []


def test_the_walk_there_is_not_part_of_the_visit():
    (visit,) = visits(Track(10).go(840, 0, WALK).stay(30).go(1680, 0, WALK))
    assert minutes(visit) == pytest.approx((10, 40), abs=1)


def test_a_few_stray_points_do_not_split_a_visit():
    assert len(visits(Track().stay(30).stay(2, east_m=250).stay(30))) == 1


def test_a_walk_round_the_block_does():
    timeline = timeline_of(Track().stay(30).go(400, 0, WALK).go(400, 300, WALK).go(0, 0, WALK).stay(30))
    assert len(timeline.visits) == 2
    assert timeline.trips[0].distance_m == pytest.approx(1200, rel=0.1)


def test_hours_on_towers_alone_are_a_visit_that_admits_its_vagueness():
    (visit,) = visits(Track(300, 1000).stay(60).stay(60, east_m=700))
    assert visit.accuracy_m == 1000


def test_a_day_of_wifi_does_not_claim_the_accuracy_of_gps():
    (wifi,), (gps,) = (visits(Track(60, accuracy_m).stay(24 * 60)) for accuracy_m in (100, 10))
    assert wifi.accuracy_m > 20 > 5 > gps.accuracy_m


def test_with_no_accuracies_a_repeated_far_position_is_taken_for_a_tower():
    track = Track(180, 20, seed=1).stay(60)
    noise, track.rng = track.rng, None
    track.stay(21, east_m=900).rng = noise
    assert len(visits(track.stay(60).points(accuracy_m=float("nan")))) == 1


def test_towers_vouch_for_a_visit_without_moving_it():
    (visit,) = visits(Track(300).stay(15).stay(120, east_m=900, accuracy_m=1000))
    assert minutes(visit) == pytest.approx((0, 130), abs=6)
    assert off_m(visit, 0) < 1


def test_three_weeks_in_one_spot_are_one_visit_and_no_distance():
    timeline = timeline_of(Track(300, 60, seed=1).stay(21 * 24 * 60))
    assert (len(timeline.visits), timeline.trips) == (1, [])
    assert off_m(timeline.visits[0], 0) < 3
