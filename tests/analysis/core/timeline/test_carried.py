from dataclasses import replace

import pytest

from tests.analysis.core.grid import DRIVE, RUN, WALK, Track, errand, minutes, modes, off_m, timeline_of, total_m


def assert_alike(timeline, expected):
    assert [minutes(visit) for visit in timeline.visits] == [pytest.approx(minutes(v), abs=3) for v in expected.visits]
    assert total_m(timeline) == pytest.approx(total_m(expected), rel=0.02)


@pytest.mark.parametrize("tablet_every_s", [7, 600])
def test_a_tablet_at_home_neither_adds_distance_nor_hides_the_day(tablet_every_s):
    phone, tablet = errand(seed=1, every_s=60), Track(tablet_every_s, 20, seed=2).stay(191)
    assert_alike(timeline_of(phone, tablet), timeline_of(phone))
    assert_alike(timeline_of(tablet, phone), timeline_of(phone))


@pytest.mark.parametrize(("away_m", "speed_mps"), [(400, WALK), (5400, DRIVE)])
def test_the_tablet_does_not_fill_the_phones_silence_at_work(away_m, speed_mps):
    phone = Track().stay(30).go(away_m, 0, speed_mps).stay(3).silence(8 * 60).go(0, 0, speed_mps).stay(30)
    assert_alike(timeline_of(phone, Track(61).stay(552)), timeline_of(phone))


def test_the_tablet_does_not_cut_short_two_days_in_a_hotel():
    phone = Track(300).stay(30).go(90_000, 0, 25).stay(48 * 60).go(0, 0, 25).stay(30)
    assert_alike(timeline_of(phone, Track(301).stay(3060)), timeline_of(phone))


def test_a_history_that_begins_away_from_the_tablet_follows_the_phone():
    phone = Track(minute=1).silence(0, 5400).stay(120).go(0, 0, DRIVE).stay(30)
    assert_alike(timeline_of(Track(61).stay(157), phone), timeline_of(phone))


def test_a_watch_taken_for_a_run_outranks_the_phone_left_at_home():
    watch = Track(5, minute=60).go(2700, 0, RUN).go(0, 0, RUN)
    timeline = timeline_of(Track().stay(150), watch)
    assert modes(timeline) == ["run"]
    assert total_m(timeline) == pytest.approx(5400, rel=0.05)
    assert len(timeline.visits) == 2


def test_a_tablet_that_someone_else_takes_out_is_not_followed():
    phone = Track().stay(30).go(5400, 0, DRIVE).stay(200)
    tablet = Track(31).stay(100).go(0, -9000, DRIVE).stay(120)
    assert_alike(timeline_of(phone, tablet), timeline_of(phone))


def test_a_new_phone_takes_over_from_one_that_has_gone_quiet():
    old, new = errand(), Track(300, minute=2000).stay(600, east_m=30_000)
    assert off_m(timeline_of(old, new).visits[-1], 30_000) < 1


def test_a_new_phone_beside_the_old_one_takes_over_and_not_the_tablet_at_home():
    old = Track(300).stay(30).go(90_000, 0, 25).stay(60)
    new = Track(900, minute=160).silence(0, 90_000).stay(24 * 60)
    assert_alike(timeline_of(old, new, Track(601).stay(1600)), timeline_of(old, new))


def test_a_copy_that_lost_its_accuracies_does_not_turn_towers_into_visits():
    original = Track(180, seed=1).stay(60).stay(90, east_m=900, accuracy_m=1000).stay(60).points()
    copy = replace(original, time_ms=original.time_ms - 300, accuracy_m=original.accuracy_m * float("nan"))
    timeline = timeline_of(original, copy)
    assert (len(timeline.visits), timeline.trips) == (1, [])


def test_two_phones_in_one_pocket_do_not_zigzag():
    first, second = errand(seed=1, every_s=10), errand(seed=2, every_s=20, accuracy_m=30, minute=0.25)
    assert_alike(timeline_of(first, second), timeline_of(first))


@pytest.mark.parametrize("every_s", [1, 30, 180])
def test_a_whole_second_copy_under_another_device_changes_nothing(every_s):
    copy = errand(seed=1, every_s=every_s).points()
    original = replace(copy, time_ms=copy.time_ms + 700)
    assert_alike(timeline_of(original, copy), timeline_of(original))
