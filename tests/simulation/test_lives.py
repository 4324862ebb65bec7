from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from analysis.core.geo import distance_m
from analysis.core.items import Mode
from simulation import AUCKLAND, TOKYO, Holiday, Person, Schedule, live, pairs


def local(time_ms):
    return datetime.fromtimestamp(time_ms / 1000, ZoneInfo("Europe/Paris"))


def hours_together(town, pair, monday):
    first, second = (live(town, person, monday, 28) for person in pair)
    time_ms = np.arange(first.start_ms, first.end_ms, 600_000)
    return (distance_m(*first.positions(time_ms), *second.positions(time_ms)) < 10).sum() / 6


@pytest.mark.parametrize("travel", [Mode.WALK, Mode.CYCLE, Mode.DRIVE])
@pytest.mark.parametrize("schedule", Schedule)
def test_a_life_is_an_unbroken_chain(town, monday, schedule, travel):
    holidays = (Holiday(3, 5, TOKYO), Holiday(12, 4, AUCKLAND))
    life = live(town, Person(3, schedule, travel, moves_on_day=5, holidays=holidays), monday, 23)

    for before, trip, after in zip(life.visits[:-1], life.trips, life.visits[1:], strict=True):
        assert before.start_ms < before.end_ms == trip.start_ms < trip.end_ms == after.start_ms < after.end_ms
        assert distance_m(*trip.route.path_deg[0], *before.place[1:3]) < 0.01
        assert distance_m(*trip.route.path_deg[-1], *after.place[1:3]) < 0.01
    assert len(life.flights) == 4
    assert bool(life.commutes) == bool(life.works) == (schedule != Schedule.NO_WORKPLACE)


def test_commutes_follow_the_move_and_the_new_job(life):
    (old_home, new_home), (old_work, new_work) = (
        [period.place for period in each] for each in (life.homes, life.works)
    )

    ends = [(trip.origin, trip.destination) for trip in life.commutes if trip.direction == "to_work"]

    assert list(dict.fromkeys(ends)) == [(old_home, old_work), (new_home, old_work), (new_home, new_work)]


def test_office_hours_follow_the_clock_change(life):
    arrivals = [local(trip.end_ms) for trip in life.commutes if trip.direction == "to_work"]

    for is_summer in (False, True):
        hours = [time.hour + time.minute / 60 for time in arrivals if bool(time.dst()) == is_summer]
        assert np.median(hours) == pytest.approx(8.7, abs=0.3)


def test_a_night_worker_comes_home_in_the_morning(town, monday):
    life = live(town, Person(1, Schedule.NIGHT), monday, 14)

    assert {local(trip.start_ms).hour for trip in life.commutes if trip.direction == "to_home"} <= {4, 5, 6}
    assert len(life.commutes) == 20


def test_drivers_vary_their_route_and_wait_at_a_light(life):
    held_up = next(trip for trip in life.commutes if trip.halt_ms)
    lat_deg, _ = life.positions(np.arange(held_up.start_ms, held_up.end_ms, 1000))

    assert (np.diff(lat_deg) == 0).sum() == pytest.approx(held_up.halt_ms / 1000, abs=2)
    assert len({trip.route_id for trip in life.commutes}) > 6


def test_planted_meetings_add_hours_together(town, monday):
    strangers = pairs.strangers(town, 1)

    assert hours_together(town, strangers, monday) < 3
    assert hours_together(town, pairs.meeting_weekly(town, strangers, 28), monday) > 6
    assert hours_together(town, pairs.colleagues(town, 1), monday) > 140
    assert hours_together(town, pairs.couple(town, 1, 28), monday) > 300


def test_avoiders_share_a_pub_but_never_an_evening(town):
    first, second = (person.appointments for person in pairs.avoiding(town, pairs.strangers(town, 1), 84))

    assert len({evening.place for evening in first + second}) == 1
    assert min(len(first), len(second)) > 20
    assert not {evening.day for evening in first} & {evening.day for evening in second}
