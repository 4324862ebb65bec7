"""Keeps the benchmarks running. What needs a whole `./run` or trackintel is only imported."""

from importlib import import_module
from urllib.parse import urlsplit

import pytest

from benchmarks.bench import Bench
from benchmarks.routes import day_of, groups, values_of
from benchmarks.scale import Scale
from benchmarks.sections import SECTIONS, changes, clustering
from benchmarks.tables import Table, at_least, at_most, count, duration
from launcher.address import Address

SIZE = 6000


@pytest.fixture
def bench(tmp_path):
    return Bench(Scale((SIZE, SIZE, SIZE), other_accounts=0, repeats=1, posts=10, pairs=1), seed=1, folder=tmp_path)


@pytest.mark.parametrize("section", SECTIONS)
def test_each_section_loads(section):
    assert callable(import_module(f"benchmarks.sections.{section}").measure)


def test_a_table_says_which_targets_were_missed():
    rows = [[count(5_000_000), *at_least(10, 12.345, "×")], [duration(0.25), *at_most(600, 1234.5, " MB")]]

    assert str(Table("Speed", ["what", "measured", "target", ""], rows)).splitlines() == [
        "### Speed",
        "",
        "| what | measured | target |  |",
        "| --- | --- | --- | --- |",
        "| 5M | 12.3× | ≥ 10× | met |",
        "| 250 ms | 1,234 MB | ≤ 600 MB | **missed** |",
    ]


def test_a_shorter_history_is_the_end_of_a_longer_one(bench):
    longer, shorter = bench.points("dense", SIZE), bench.points("dense", 100)

    assert len(longer) == SIZE
    assert shorter.time_ms.tolist() == longer.time_ms[-100:].tolist()


def test_the_papers_comparisons_are_made_on_stationary_points(bench):
    points = bench.points("sparse", 1500)

    found = clustering.compare(clustering.stationary(points))

    assert len(points) / 2 < found.points < len(points)
    assert min(found.iterations, found.adaptive_places, found.fixed_places) >= 1


def test_an_uploaded_history_answers_every_listed_request_and_shows_each_change(bench, live_server):
    url = urlsplit(live_server.url)
    bench.address = Address(url.hostname, url.port)
    history = bench.loaded("sparse", SIZE)
    values = values_of(history)

    for path in (path for group in groups() if group.most_growth for path in group.paths):
        assert history.account.send("GET", path.format(day=day_of(history, 0), **values))
    for change in changes.CHANGES.values():
        change(history, 0)  # Returns once the change shows.

    assert history.account.api("summary/")["points"] == SIZE + 1
    assert len(history.account.api("corrections/")) == 2
