from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from analysis.core.commutes.candidates import FittedTrip, PlacedVisit, visit_pairs
from analysis.core.commutes.habits import durations, time_to_allow_s, weekday_habits
from analysis.core.commutes.paths import KnownPath
from analysis.core.commutes.routes import find_commutes, hausdorff_m
from analysis.core.geo import path_length_m
from analysis.core.items import Mode
from analysis.core.plane import Plane
from base.times import DAY_MS, HOUR_MS, MINUTE_MS
from tests.analysis.core.streets import degrees, metres, track

HOME, WORK = (0, 0), (3000, 3000)
EAST_WAY, NORTH_WAY = [HOME, (3000, 0), WORK], [HOME, (0, 3000), WORK]
SEEN_EAST = [(1000, 0), (2000, 0), (3000, 1000), (3000, 2000)]
SEEN_NORTH = [(north, east) for east, north in SEEN_EAST]
MONDAY_MS = 4 * DAY_MS


def trip(start_ms, seen, way=None, minutes=10, mode=Mode.DRIVE, ends=(HOME, WORK)):
    points = track(ends[0], *seen, ends[1], step_s=minutes * 60 / (len(seen) + 1), start_ms=start_ms)
    path = degrees(*(way or [ends[0], *seen, ends[1]]))
    end_ms = start_ms + minutes * MINUTE_MS
    return FittedTrip(start_ms, end_ms, mode, path_length_m(path[:, 1], path[:, 0]), "UTC", bool(way), points, path)


def between(trips, stops=()):
    start_ms, end_ms = trips[0].start_ms, trips[-1].end_ms
    return [
        PlacedVisit(start_ms - HOUR_MS, start_ms, 1, "home"),
        *stops,
        PlacedVisit(end_ms, end_ms + HOUR_MS, 2, "work"),
    ]


def commutes_of(*trips):
    """One trip for each candidate."""
    found = [pair for each in trips for pair in visit_pairs(between([each]))]
    return find_commutes(found, trips)


def daily(*seen_and_ways):
    return commutes_of(*(trip(day * DAY_MS, *entry) for day, entry in enumerate(seen_and_ways)))


@pytest.mark.parametrize(("minutes", "place", "is_direct"), [(8, None, True), (25, None, False), (8, 3, False)])
def test_a_short_stop_belongs_to_the_commute_but_a_visit_ends_it(minutes, place, is_direct):
    first = trip(0, [], minutes=5, ends=(HOME, (3000, 0)))
    second = trip(first.end_ms + minutes * MINUTE_MS, [], minutes=5, ends=((3000, 0), WORK))
    visits = between([first, second], [PlacedVisit(first.end_ms, second.start_ms, place, "")])

    found = find_commutes([pair for pair in visit_pairs(visits) if pair.direction], [first, second])

    assert [(commute.start_ms, commute.end_ms, commute.distance_m) for commute in found] == [
        (0, second.end_ms, 6000)
    ] * is_direct


@pytest.mark.parametrize(
    ("mode", "minutes", "is_commute"),
    [
        (Mode.WALK, 90, True),
        (Mode.CYCLE, 25, True),
        (Mode.DRIVE, 120, False),
        (Mode.DRIVE, 1, False),
        (Mode.WALK, 300, False),
        (Mode.FLIGHT, 10, False),
    ],
)
def test_the_speed_must_suit_the_mode(mode, minutes, is_commute):
    assert len(commutes_of(trip(0, SEEN_EAST, EAST_WAY, minutes, mode))) == is_commute


def test_a_candidate_with_a_gap_is_no_commute():
    first, last = (
        trip(0, [], minutes=2, ends=(HOME, (1000, 0))),
        trip(HOUR_MS, [], minutes=2, ends=((3000, 2000), WORK)),
    )

    assert find_commutes(visit_pairs(between([first, last])), [first, last]) == []


def test_a_long_outing_that_ends_at_work_is_no_commute():
    outing = trip(9 * DAY_MS, [(0, 20_000), (3000, 20_000)], minutes=60)

    assert len(commutes_of(*(trip(day * DAY_MS, SEEN_EAST, EAST_WAY) for day in range(4)), outing)) == 4


def test_routes_group_commutes_and_keep_their_keys_as_more_follow():
    week = [(SEEN_EAST, EAST_WAY), (SEEN_NORTH, NORTH_WAY), (SEEN_EAST, EAST_WAY)]

    keys = [commute.route.key for commute in daily(*week)]
    later = [commute.route.key for commute in daily(*week, *[(SEEN_NORTH, NORTH_WAY)] * 5)]

    assert keys[0] == keys[2] != keys[1]
    assert later == keys + [keys[1]] * 5


def test_a_commute_seen_once_takes_the_known_way_through_that_point():
    guessed = [HOME, (500, 0), (500, 3000), WORK]

    *_, seen_once = daily(*[(SEEN_EAST, EAST_WAY)] * 5, *[(SEEN_NORTH, NORTH_WAY)] * 2, ([(1500, 3000)], guessed))

    assert metres(seen_once.path) == [list(corner) for corner in NORTH_WAY]


def test_a_commute_not_seen_at_all_takes_the_most_used_way():
    *_, unseen = daily((SEEN_EAST, EAST_WAY), *[(SEEN_NORTH, NORTH_WAY)] * 3, ([], EAST_WAY))

    assert metres(unseen.path)[1] == [0, 3000]


def test_one_wrong_point_makes_no_new_route():
    misled = ([(1000, 0), (2000, 900), (3000, 2000)], [HOME, (2000, 0), (2000, 900), (3000, 900), WORK])

    assert len({commute.route for commute in daily(*[(SEEN_EAST, EAST_WAY)] * 3, misled)}) == 1


def test_a_rare_way_among_hundreds_of_commutes_keeps_its_own_path():
    found = daily(*[(SEEN_EAST, EAST_WAY)] * 201, (SEEN_NORTH[1:], NORTH_WAY), *[(SEEN_EAST, EAST_WAY)] * 200)

    assert metres(found[201].path)[1] == [0, 3000]
    assert len({commute.route for commute in found}) == 2


def test_unfitted_commutes_that_cut_different_corners_share_a_route_and_keep_their_points():
    found = daily((SEEN_EAST,), ([(1500, 0), (3000, 1500)],), ([(2600, 0)],), (SEEN_NORTH,))

    assert [commute.route is found[0].route for commute in found] == [True, True, True, False]
    assert not any(commute.fitted for commute in found)
    assert metres(found[2].path) == [[0, 0], [2600, 0], [3000, 3000]]


def test_a_train_borrows_no_road():
    *_, train = commutes_of(trip(0, SEEN_EAST, EAST_WAY), trip(DAY_MS, [], mode=Mode.RAIL))

    assert (train.fitted, metres(train.path)) == (False, [[0, 0], [3000, 3000]])


def test_hausdorff_distance_is_the_same_both_ways():
    straight, bent = (
        KnownPath(degrees(*way), True, Plane(0, 0)) for way in ([HOME, (2000, 0)], [HOME, (900, 300), (2000, 0)])
    )

    assert hausdorff_m(straight, bent) == hausdorff_m(bent, straight) == pytest.approx(300, abs=1)


def test_each_weekday_has_the_route_and_time_of_its_largest_cluster():
    mondays = [(8, SEEN_EAST, EAST_WAY), (14, SEEN_NORTH, NORTH_WAY), (8.5, SEEN_EAST, EAST_WAY)]
    tuesday = trip(MONDAY_MS + 22 * DAY_MS + 7 * HOUR_MS, SEEN_NORTH, NORTH_WAY)
    trips = [
        trip(MONDAY_MS + 7 * week * DAY_MS + int(hour * HOUR_MS), *way) for week, (hour, *way) in enumerate(mondays)
    ]

    habits = weekday_habits(commutes_of(*trips, tuesday))

    assert [(habit.weekday, habit.departure_s / 3600, metres(habit.route.path)[1]) for habit in habits] == [
        (0, 8.25, [3000, 0]),
        (1, 7, [0, 3000]),
    ]


def test_a_bad_day_is_not_told_from_a_few_commutes_nor_from_a_silent_phone():
    (one,) = daily((SEEN_EAST, EAST_WAY))
    silent = replace(one, end_ms=HOUR_MS, timed=False)

    assert durations([one] * 8) == (600, None)
    assert durations([one] * 9 + [silent] * 3) == (600, 600)


@pytest.mark.parametrize("history_count", [9, 60])
def test_leaving_as_advised_arrives_in_time_nine_days_in_ten(history_count):
    (one,), rng, days = daily((SEEN_EAST, EAST_WAY)), np.random.default_rng(0), count()

    def commute_at(hour):
        start_ms = next(days) * DAY_MS + int(hour * HOUR_MS)
        return replace(one, start_ms=start_ms, end_ms=start_ms + int(20 * MINUTE_MS * rng.lognormal(0, 0.25)))

    in_time = [
        commute_at(8).duration_s <= time_to_allow_s([commute_at(8) for _ in range(history_count)], 8.5 * 3600)
        for _ in range(300)
    ]

    assert 0.86 < np.mean(in_time) < 0.94


def test_the_advice_follows_the_rush_hour_also_across_midnight():
    (one,) = daily((SEEN_EAST, EAST_WAY))
    starts_ms = [(day * DAY_MS + minute * MINUTE_MS, minute) for day in range(1, 13) for minute in (-5, 5, 350, 360)]
    commutes = [replace(one, start_ms=ms, end_ms=ms + (600_000 if at < 60 else 1_800_000)) for ms, at in starts_ms]

    assert (time_to_allow_s(commutes, 15 * 60), time_to_allow_s(commutes, 6.5 * 3600)) == (600, 1800)
