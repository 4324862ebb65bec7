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
    assert off_m(visit, 4500) < visit.accuracy_m < 300  # Its one point may have been taken on the way in.


def test_a_phone_that_sleeps_from_arrival_until_monday_spent_the_weekend_there():
    (visit,) = visits(Track().go(4500, 0, DRIVE).stay(3).silence(62 * 60, 4900).go(9900, 0, DRIVE))
    assert minutes(visit) == pytest.approx((5, 62 * 60 + 7), abs=1.5)


@pytest.mark.parametrize(("seen_minutes", "hours", "woken_m"), [(180, 62, 4900), (3, 62, 4500), (3, 90, 4900)])
def test_a_phone_switched_off_started_at_the_door_or_silent_for_longer_leaves_a_gap(seen_minutes, hours, woken_m):
    track = Track().go(4500, 0, DRIVE).stay(seen_minutes).silence(hours * 60, woken_m).go(9900, 0, DRIVE)
    assert all(minutes(visit)[1] < 200 for visit in visits(track))


def test_a_silence_belongs_to_where_the_walk_ended_and_not_to_the_street_before():
    track = Track(60, 7).go(840, 0, WALK).report().report(900, accuracy_m=120).report(1030).silence(21, 910)
    (visit,) = visits(track.go(0, 0, WALK))
    assert off_m(visit, 1030) < 1


def test_a_tower_heard_during_a_sleep_leaves_the_visit_where_the_phone_arrived():
    track = Track(60).go(5400, 0, DRIVE).report().silence(30).report(5800, accuracy_m=900).silence(80, 6200)
    (visit,) = visits(track.go(12_000, 0, DRIVE))
    assert off_m(visit, 5400) < 100


def test_one_wrong_wifi_fix_of_a_quiet_phone_is_no_visit_next_door():
    (visit,) = visits(Track(1800, 60).report(320).stay(300))
    assert off_m(visit, 0) < 40


def test_a_walker_between_a_good_fix_and_a_poor_one_has_not_stopped():
    track = Track(240, 8).go(1344, 0, WALK).report().stay(8, east_m=2000, accuracy_m=1000)
    assert visits(track.report(1690, accuracy_m=150).silence(0, 2020).go(3400, 0, WALK)) == []


def test_a_poor_point_before_the_last_does_not_end_a_long_visit_early():
    track = Track(120).stay(120).report(180, accuracy_m=110).report().silence(0, 1800).go(7200, 0, DRIVE)
    assert minutes(visits(track)[0])[1] >= 122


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


def test_with_no_accuracies_a_tower_seen_during_a_visit_is_known_at_its_start_too():
    track = Track(900).go(27_000, 0, DRIVE).stay(60, east_m=27_500)
    for east_m in (27_010, 26_980, 27_500, 27_020, 26_990):
        track.report(east_m)
    (visit,) = visits(track.points(accuracy_m=float("nan")))
    assert off_m(visit, 27_000) < 30


def test_with_no_accuracies_a_position_repeated_at_the_end_of_an_errand_is_a_visit():
    track = Track(120).go(5400, 0, DRIVE).stay(40).silence(0, 3630).go(30, 0, DRIVE)
    (visit,) = visits(track.points(accuracy_m=float("nan")))
    assert off_m(visit, 5400) < 1


def test_a_smooth_line_of_close_points_is_better_than_its_stock_accuracy():
    (trip,) = timeline_of(Track(10, 65).go(1400, 0, WALK)).trips
    (noisy,) = timeline_of(Track(10, 65, seed=1).go(1400, 0, WALK)).trips
    assert trip.track["accuracy_m"].min() < 35 < noisy.track["accuracy_m"].min()


def test_towers_vouch_for_a_visit_without_moving_it():
    (visit,) = visits(Track(300).stay(15).stay(120, east_m=900, accuracy_m=1000))
    assert minutes(visit) == pytest.approx((0, 130), abs=6)
    assert off_m(visit, 0) < 1


def test_three_weeks_in_one_spot_are_one_visit_and_no_distance():
    timeline = timeline_of(Track(300, 60, seed=1).stay(21 * 24 * 60))
    assert (len(timeline.visits), timeline.trips) == (1, [])
    assert off_m(timeline.visits[0], 0) < 3
