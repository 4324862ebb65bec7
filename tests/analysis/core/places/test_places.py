import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from analysis.core.corrections import Correction, Edit
from analysis.core.geo import distance_m
from analysis.core.items import Position, Visit
from analysis.core.places.find import find_places
from analysis.core.places.items import Category, Finding, PlaceName, Role
from analysis.core.places.visit_columns import VisitColumns
from base.pieces import finish
from base.times import DAY_MS, HOUR_MS, to_ms
from ingest.reports import ReportedPlace
from simulation.courier import DEPOT_DEG, HOME_DEG, courier

MONDAY_MS = to_ms(datetime(2026, 1, 5, tzinfo=UTC))


def spot(east_m, north_m=0):
    return Position(north_m / 111_195, 10 + east_m / 111_195)


HOME, FLAT, OFFICE, NEW_OFFICE, CAFE, GYM = (spot(east_m) for east_m in range(0, 18_000, 3000))
HOTEL = spot(900_000)


def at_ms(day, hour=0):
    return MONDAY_MS + day * DAY_MS + round(hour * HOUR_MS)


def visit(where, day, start_hour, end_hour, accuracy_m=10.0, **details):
    return Visit(at_ms(day, start_hour), at_ms(day, end_hour), *where, accuracy_m, "UTC", "Testville", **details)


def life(days, outings, home=lambda day: HOME):
    """The visits that `outings` gives for each day, and all the time between them at home."""
    visits, back_ms = [], at_ms(0)
    for day in range(days):
        for outing in outings(day):
            if outing.start_ms - back_ms > HOUR_MS:
                visits.append(
                    replace(visit(home(day), 0, 0, 0), start_ms=back_ms, end_ms=outing.start_ms - HOUR_MS // 4)
                )
            visits.append(outing)
            back_ms = outing.end_ms + HOUR_MS // 4
    return [*visits, replace(visit(home(days), 0, 0, 0), start_ms=back_ms, end_ms=max(at_ms(days), back_ms + HOUR_MS))]


def office_hours(day, office=OFFICE):
    return [visit(office, day, 9, 17)] if day % 7 < 5 else [visit(GYM, day, 10, 12)]


def found(visits, *corrections, **options):
    return finish(find_places(VisitColumns.of(visits), corrections=corrections, **options))


def spots(located):
    known = [HOME, FLAT, OFFICE, NEW_OFFICE, CAFE, GYM, HOTEL]
    return [next((at for at in known if distance_m(*at, item.lat_deg, item.lon_deg) < 20), None) for item in located]


def plain(result):
    return [place for place in result.places if place.role == Role.PLAIN]


def test_an_office_worker_has_one_home_and_one_workplace_with_open_ends():
    result = found(life(28, office_hours))

    assert (spots(result.homes), spots(result.works), spots(plain(result))) == ([HOME], [OFFICE], [GYM])
    assert {(p.from_ms, p.until_ms, p.provisional) for p in result.homes + result.works} == {(None, None, False)}


@pytest.mark.parametrize(
    ("start_hour", "end_hour", "days_a_week"), [(22, 30, 5), (19, 31, 3), (14, 22, 5), (9, 17, 2), (8, 12, 5)]
)
def test_nights_evenings_and_part_time_are_work_too(start_hour, end_hour, days_a_week):
    result = found(life(42, lambda day: [visit(OFFICE, day, start_hour, end_hour)] * (day % 7 < days_a_week)))

    assert (spots(result.homes), spots(result.works)) == ([HOME], [OFFICE])


@pytest.mark.parametrize(("days", "nights_a_week"), [(7, 5), (14, 5), (21, 6)])
def test_a_night_worker_has_a_home_from_the_first_week(days, nights_a_week):
    result = found(life(days, lambda day: [visit(OFFICE, day, 21.5, 30)] * (day % 7 < nights_a_week)))

    assert (spots(result.homes), spots(result.works)) == ([HOME], [OFFICE])


def test_a_daily_gym_a_weekly_sleepover_and_sundays_with_family_are_not_work():
    def outings(day):
        return [
            visit(GYM, day, 10, 12),
            *{4: [visit(FLAT, day, 19, 32)], 6: [visit(CAFE, day, 13, 20)]}.get(day % 7, []),
        ]

    result = found(life(56, outings))

    assert (spots(result.homes), result.works, result.work_finding) == ([HOME], [], Finding.NONE)


def test_a_move_gives_two_homes_and_the_old_one_becomes_an_ordinary_place():
    def outings(day):
        return office_hours(day) + [visit(HOME, day, 19, 20)] * (day == 50)

    visits = life(70, outings, home=lambda day: HOME if day < 30 else FLAT)
    result = found(visits)

    assert spots(result.homes) == [HOME, FLAT]
    assert result.homes[0].until_ms == result.homes[1].from_ms == pytest.approx(at_ms(30), abs=DAY_MS)
    assert result.roles[visits.index(visit(HOME, 50, 19, 20))] == Role.PLAIN


def test_a_new_job_gives_two_workplaces():
    result = found(life(70, lambda day: office_hours(day, OFFICE if day < 35 else NEW_OFFICE)))

    assert spots(result.works) == [OFFICE, NEW_OFFICE]
    assert result.works[1].from_ms == at_ms(35, 9)


@pytest.mark.parametrize("away", [range(20, 48), range(56, 70), range(14)])
def test_a_holiday_is_no_move_and_no_end_of_work_even_at_the_edge_of_the_history(away):
    def outings(day):
        return [visit(spot(905_000), day, 11, 16)] if day in away else office_hours(day)

    result = found(life(70, outings, home=lambda day: HOTEL if day in away else HOME))

    assert (spots(result.homes), spots(result.works)) == ([HOME], [OFFICE])


@pytest.mark.parametrize(("weeks", "homes"), [(7, [HOME]), (13, [HOME]), (26, [HOME, HOTEL, HOME])])
def test_a_season_away_and_back_to_the_same_door_is_no_move(weeks, homes):
    away = range(42, 42 + 7 * weeks)

    def outings(day):
        return [visit(spot(905_000), day, 11, 13)] if day in away else office_hours(day)

    result = found(life(away.stop + 35, outings, home=lambda day: HOTEL if day in away else HOME))

    assert (spots(result.homes), spots(result.works)) == (homes, [OFFICE] * homes.count(HOME))


@pytest.mark.parametrize("seed", range(5))
def test_a_logger_that_is_on_only_while_moving_shows_home_by_where_the_nights_are(seed):
    """Short nights, on two days in three, and the log ends anywhere about the door."""
    chance, visits = random.Random(seed), []
    for day in range(90):
        visits.append(visit(spot(20_000 + chance.randrange(8) * 1000), day, 10, 24.5))
        if chance.random() < 2 / 3:
            door = HOME if chance.random() < 0.4 else spot(chance.uniform(-250, 250), chance.uniform(-150, 150))
            visits.append(visit(door, day, 25, 33))

    result = found(visits)

    assert (spots(result.homes), result.homes[0].provisional) == ([HOME], True)


def test_no_home_is_not_claimed_while_most_nights_are_unknown():
    result = found([visit(spot(day * 20_000), day, 18, 33) for day in range(0, 150, 5)])

    assert (result.homes, result.home_finding) == ([], Finding.NOT_ENOUGH)


def test_no_workplace_is_not_claimed_while_the_days_are_unknown():
    result = found([visit(HOME, day, 19, 32) for day in range(60)])

    assert (spots(result.homes), result.work_finding) == ([HOME], Finding.NOT_ENOUGH)


def test_one_day_is_not_enough_to_tell_and_a_few_give_provisional_answers():
    one_day, four_days = found(life(1, office_hours)), found(life(4, office_hours))

    assert (one_day.home_finding, one_day.work_finding) == (Finding.NOT_ENOUGH, Finding.NOT_ENOUGH)
    assert [period.provisional for period in four_days.homes + four_days.works] == [True, True]


def test_someone_always_on_the_move_has_no_home():
    result = found([visit(spot(day // 3 * 80_000), day, 18, 33) for day in range(60)])

    assert (result.homes, result.home_finding) == ([], Finding.NONE)


def test_a_files_own_labels_and_names_count_as_evidence():
    visits = [
        visit(HOME, 0, 0, 8, reported_label="home"),
        visit(OFFICE, 0, 9, 12),
        visit(CAFE, 0, 13, 13.1, reported_name="Blue Cup"),
    ]

    result = found(visits, reported_places=[ReportedPlace(*OFFICE, "Acme", "work")])

    assert (spots(result.homes), spots(result.works)) == ([HOME], [OFFICE])
    assert [place.name for place in result.places] == ["", "Acme", "Blue Cup"]


def test_nearby_visits_with_one_reported_name_are_one_place():
    ends = [spot(0), spot(200), spot(2000)]
    visits = [visit(at, day, 9, 10, reported_name="Central") for day, at in enumerate(ends)]

    assert [place.visits for place in found(visits).places] == [(0, 1), (2,)]


def test_one_accurate_half_hour_makes_a_place_named_by_the_map_or_else_its_town():
    visits = [visit(CAFE, 0, 12, 12.5), visit(GYM, 0, 14, 14.5, accuracy_m=900)]

    assert [place.name for place in found(visits).places] == ["Testville"]
    [named] = found(visits, namer=lambda *_: PlaceName("Blue Cup", Category.FOOD)).places
    assert (named.name, named.category) == ("Blue Cup", Category.FOOD)


def test_vague_stays_near_home_are_no_place_but_the_shop_next_door_is():
    shop, tower = spot(-130), spot(0, 700)

    def outings(day):
        return [*office_hours(day), visit(shop, day, 18, 18.5), visit(tower, day, 20, 22, accuracy_m=600)]

    assert [len(place.visits) for place in plain(found(life(28, outings)))] == [28, 8]


def test_a_daily_red_light_is_no_place_but_a_cafe_on_the_route_is():
    def outings(day):
        return [visit(FLAT, day, 8.7, 8.8), visit(OFFICE, day, 9, 17), visit(CAFE, day, 17.2, 17.6)]

    assert spots(plain(found(life(21, outings)))) == [CAFE]


def test_waits_at_an_airport_are_one_place_that_is_not_listed_with_the_others():
    result = found([visit(CAFE, 0, 8, 10, airport="ZRH"), visit(GYM, 5, 8, 9, airport="ZRH")])

    assert [(place.role, place.visits, place.category) for place in result.places] == [
        (Role.AIRPORT, (0, 1), "transport")
    ]


def test_the_newest_correction_wins_where_periods_overlap():
    corrections = Correction(Edit.SET_HOME, at=FLAT), Correction(Edit.SET_HOME, at_ms(7), at_ms(14), at=CAFE)

    homes = found(life(28, office_hours), *corrections).homes

    assert spots(homes) == [FLAT, CAFE, FLAT]
    assert [(home.from_ms, home.until_ms) for home in homes] == [
        (None, at_ms(7)),
        (at_ms(7), at_ms(14)),
        (at_ms(14), None),
    ]


def test_no_workplace_turns_the_office_into_an_ordinary_place():
    result = found(life(28, office_hours), Correction(Edit.NO_WORK))

    assert (result.works, result.work_finding, spots(plain(result))) == ([], Finding.NONE, [OFFICE, GYM])


def test_a_home_can_be_set_before_there_is_any_visit():
    assert spots(found([], Correction(Edit.SET_HOME, at=HOME)).homes) == [HOME]


def test_place_corrections_follow_the_place_as_it_moves_and_merges():
    visits = [visit(CAFE, 0, 9, 10), visit(GYM, 1, 9, 10), visit(FLAT, 2, 9, 10, pinned=True)]

    [place] = found(
        visits,
        Correction(Edit.RENAME_PLACE, at=spot(12_040), text="Blue Cup"),
        Correction(Edit.MOVE_PLACE, at=CAFE, to=FLAT),
        Correction(Edit.MERGE_PLACES, at=GYM, to=FLAT),
        Correction(Edit.CATEGORISE_PLACE, at=FLAT, text="food"),
        Correction(Edit.HIDE_PLACE, at=FLAT),
        Correction(Edit.RENAME_PLACE, at=HOTEL, text="Nowhere visited"),
    ).places

    assert (spots([place]), place.visits, place.name, place.category, place.hidden) == (
        [FLAT],
        (0, 1, 2),
        "Blue Cup",
        "food",
        True,
    )


def test_a_couriers_home_and_depot_are_found_among_the_deliveries():
    result = found(courier(years=1)[0])

    assert [(home.lat_deg, home.lon_deg) for home in result.homes] == [pytest.approx(HOME_DEG, abs=1e-4)]
    assert [(work.lat_deg, work.lon_deg) for work in result.works] == [pytest.approx(DEPOT_DEG, abs=1e-4)]
