"""Whole lives, end to end: the shared ones against the accuracy targets, and simulated people of other kinds."""

import importlib.util
import json
from statistics import mean

import pytest

from analysis.cli.files import read_history
from analysis.cli.pipeline import analyse
from analysis.cli.report import as_json
from analysis.core.geo import distance_m
from analysis.core.items import Mode
from benchmarks import monaco
from roads.atlas import Atlas
from roads.build import build_region
from simulation import BEAUCE, LOGGER, MIXED, QUITO, TAVEUNI, THRIFTY, Person, Schedule, live, record, write_csv
from tests.analysis.stored import FIRST_DAY, build_town, town

AT_LEAST = {
    "visit_f1": 0.95,
    "place_f1": 0.93,
    "bad_points_caught": 0.97,
    "commute_f1": 0.95,
    "route_match": 0.97,
    "route_grouping": 0.95,
    "flight_f1": 1.0,
}
AT_MOST = {
    "home_error_m": 30,
    "work_error_m": 30,
    "move_error_days": 7,
    "good_points_lost": 0.005,
    "distance_error": 0.04,
}


@pytest.fixture(scope="module")
def scorer(shared):
    spec = importlib.util.spec_from_file_location("score", shared / "tools/score.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture(scope="module")
def scores(shared, scorer, tmp_path_factory):
    build_region(
        shared / "data/roads/liechtenstein.osm.pbf", folder := tmp_path_factory.mktemp("roads"), street_map=False
    )

    def score(path):
        history, truth = read_history([path]), path.with_name(path.name.replace(".csv.gz", ".truth.json"))
        return scorer.score(as_json(history, analyse(history, atlas)), json.loads(truth.read_text()))

    atlas = Atlas([folder])
    return [score(path) for path in sorted((shared / "data/lives").glob("*.csv.gz"))]


@pytest.mark.parametrize("figure", AT_LEAST | AT_MOST)
def test_the_shared_lives_meet_the_target(scores, figure):
    achieved = mean(score[figure] for score in scores if score[figure] is not None)

    assert AT_LEAST.get(figure, 0) <= achieved <= AT_MOST.get(figure, 1)


def test_commutes_in_monaco_are_fitted_with_its_tiles_alone(shared, scorer, tmp_path):
    matches = {mode: [] for mode in monaco.MODES}
    for mode, result, truth in monaco.commuters(shared / "data", tmp_path, seeds=range(3)):
        matches[mode].append(scorer.score(result, truth)["route_match"])

    assert min(map(mean, matches.values())) >= 0.9, matches


@pytest.fixture
def analysed(tmp_path, tmp_path_factory):
    def run(site, phone, days=21, between=None, **traits):
        if between:
            traits["home"], traits["work"] = (town(site).home(1, site.place("", *end), (0, 400)) for end in between)
        life = live(town(site), Person(seed=4, **traits), FIRST_DAY, days=days)
        write_csv(record(life, phone, seed=4).points, tmp_path / "life.csv")
        return life, analyse(read_history([tmp_path / "life.csv"]), Atlas([build_town(tmp_path_factory, site)]))

    return run


def error_m(periods, true_periods):
    ((period,), (true,)) = periods, true_periods
    return distance_m(period.lat_deg, period.lon_deg, true.place.lat_deg, true.place.lon_deg)


def assert_right(life, result):
    """Returns each true commute with the one found for it."""
    assert max(error_m(result.places.homes, life.homes), error_m(result.places.works, life.works)) < 30
    pairs = [
        (true, found)
        for true in life.commutes
        for found in result.commutes
        if found.start_ms < (true.start_ms + true.end_ms) / 2 < found.end_ms and found.route.direction == true.direction
    ]
    assert 2 * len(pairs) / (len(life.commutes) + len(result.commutes)) >= 0.95
    assert mean((a.route_id == b.route_id) == (x.route is y.route) for a, x in pairs for b, y in pairs) >= 0.95
    return pairs


@pytest.mark.parametrize(
    ("site", "phone", "traits"),
    [
        pytest.param(BEAUCE, THRIFTY, {"schedule": Schedule.NIGHT}, id="night worker"),
        pytest.param(BEAUCE, MIXED, {"travel": Mode.WALK}, id="walker"),
        pytest.param(BEAUCE, THRIFTY, {"travel": Mode.CYCLE}, id="cyclist"),
        pytest.param(TAVEUNI, MIXED, {"between": [(-3500, -1500), (-1000, 1500)]}, id="west of the date line"),
        pytest.param(TAVEUNI, MIXED, {"between": [(1800, -1200), (3500, 1200)]}, id="east of the date line"),
        pytest.param(QUITO, LOGGER.every(60), {"between": [(0, -2500), (500, 2500)]}, id="across the equator"),
    ],
)
def test_home_work_commutes_and_their_roads_are_right(analysed, site, phone, traits):
    pairs = assert_right(*analysed(site, phone, **traits))

    assert mean(found.fitted for _, found in pairs) >= 0.9
    assert mean(abs(found.distance_m / true.route.distance_m - 1) for true, found in pairs) < 0.04


def test_a_commute_over_the_date_line_is_drawn_in_one_piece(analysed):
    pairs = assert_right(*analysed(TAVEUNI, LOGGER.every(60), between=[(-2500, 0), (2500, 500)]))

    for _, found in pairs:
        assert 179.9 < abs(found.path[:, 0]).min() < 180 < abs(found.path[:, 0]).max() < 180.1


def test_someone_without_a_workplace_has_a_home_and_no_commutes(analysed):
    life, result = analysed(BEAUCE, THRIFTY, schedule=Schedule.NO_WORKPLACE)

    assert error_m(result.places.homes, life.homes) < 30
    assert (result.places.works, result.commutes) == ([], [])
