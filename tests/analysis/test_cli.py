import json
from datetime import datetime, timedelta

import pytest

from analysis.cli.__main__ import main
from analysis.models import Trip, Visit
from simulation import write_csv, write_gpx
from simulation.map_host import map_host
from tests.analysis.stored import send, simulated


@pytest.fixture
def analyze(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def spans(entries):
    return [(datetime.fromisoformat(entry["start"]), datetime.fromisoformat(entry["end"])) for entry in entries]


@pytest.mark.django_db(transaction=True)
def test_the_command_and_the_workers_give_the_same_timeline(analyze, ada, tmp_path):
    _, points = simulated(8)
    write_csv(points[:2000], tmp_path / "first.csv")
    write_csv(points[1500:], tmp_path / "second.csv")
    send(ada, points)

    result = analyze(tmp_path / "second.csv", tmp_path / "first.csv")

    assert result["points"]["read"] == len(points)
    assert spans(result["visits"]) == list(Visit.objects.order_by("start").values_list("start", "end"))
    assert spans(result["trips"]) == list(Trip.objects.order_by("start").values_list("start", "end"))


def test_without_json_it_prints_a_summary(capsys, tmp_path):
    write_gpx(simulated(8)[1], tmp_path / "week.gpx")

    assert main([str(tmp_path / "week.gpx")]) == 0
    assert {"Points", "Home", "Work", "Places"} <= set(capsys.readouterr().out.split())


def test_a_valid_file_with_no_points_is_a_result(analyze, tmp_path):
    (tmp_path / "plan.gpx").write_text('<gpx><rte><rtept lat="1" lon="2"/></rte></gpx>')

    result = analyze(tmp_path / "plan.gpx")

    assert (result["points"]["read"], result["points"]["first"], result["visits"]) == (0, None, [])
    assert result["notes"]


@pytest.mark.parametrize("name", ["missing.csv", "picture.png"])
def test_a_file_that_cannot_be_read_is_named_on_standard_error(capsys, tmp_path, name):
    (tmp_path / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))

    assert main([str(tmp_path / name), "--json"]) == 1
    printed = capsys.readouterr()
    assert printed.out == ""
    assert name in printed.err


def test_a_real_takeout_of_travel_gives_places_but_no_home_and_no_visit_across_its_gaps(analyze, shared):
    result = analyze(*(shared / "data/formats/google-takeout").glob("*.zip"))

    assert len(result["places"]) > 10
    assert (result["homes"], result["works"]) == ([], [])
    assert max(end - start for start, end in spans(result["visits"])) < timedelta(days=1)


def test_one_real_day_gives_its_visits_and_at_most_a_provisional_home(analyze, shared):
    result = analyze(shared / "data/formats/gpx/reitti_20250617.gpx")

    assert len(result["visits"]) >= 3
    assert all(home["provisional"] for home in result["homes"])


def test_a_map_at_an_address_or_in_a_file_names_the_places(analyze, shared, tmp_path):
    rows = [f"{1_767_225_600 + second},-31.94727,115.82425" for second in range(0, 3 * 3600, 300)]
    (morning := tmp_path / "morning.csv").write_text("\n".join(["time,lat,lon", *rows]))

    with map_host(shared / "data/tiles/perth.pmtiles") as host:
        for source in (host.url, host.archive):
            [place] = analyze(morning, "--map", source)["places"]
            assert place["name"] == "Subiaco Hotel"
            assert place["category"]


@pytest.mark.parametrize(("name", "words"), [("none.pmtiles", "no map archive there"), ("week.gpx", "not a PMTiles")])
def test_a_bad_map_is_named_in_the_error(capsys, tmp_path, name, words):
    write_gpx(simulated(8)[1][:300], tmp_path / "week.gpx")

    assert main([str(tmp_path / "week.gpx"), "--map", str(tmp_path / name)]) == 1

    error = capsys.readouterr().err
    assert error.startswith(f"{tmp_path / name}: ")
    assert words in error
