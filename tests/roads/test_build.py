import bz2
import gzip
import os
import select
import subprocess
import sys

import pytest

from roads import layout
from roads.atlas import Atlas
from roads.build import build_region
from roads.building.osm import as_pbf
from roads.building.programs import run_program
from roads.extracts import UnusableExtract
from tests.roads.town import Extract, reaches, town


def pbf_of(content, folder):
    folder.mkdir()
    (folder / "download").write_bytes(content)
    return as_pbf(folder / "download", folder).read_bytes()


def as_overpass_writes_it(_):
    osm = town()
    osm.nodes, osm.ways = osm.ways, osm.nodes[::-1]
    return osm.xml()


@pytest.mark.parametrize("saved", [gzip.compress, bz2.compress, as_overpass_writes_it])
def test_xml_is_the_same_however_it_was_saved(tmp_path, saved):
    assert pbf_of(saved(town().xml()), tmp_path / "saved") == pbf_of(town().xml(), tmp_path / "plain")


def test_a_build_for_analysis_leaves_out_the_street_map_and_is_quiet(tmp_path, capfd):
    (tmp_path / "upload").write_bytes(pbf_of(town().xml(), tmp_path / "converted"))
    shares = []

    build_region(tmp_path / "upload", tmp_path / "region", lambda _, share: shares.append(share), street_map=False)

    assert {file.name for file in (tmp_path / "region").iterdir()} == {layout.GRAPH, layout.NAMES}
    assert reaches(Atlas([tmp_path / "region"]), 500, 700)
    assert shares == sorted(shares) != []
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        pytest.param(lambda pbf: b"", "not an OpenStreetMap extract", id="empty"),
        pytest.param(lambda pbf: b"<html>Not found</html>", "not an OpenStreetMap extract", id="a web page"),
        pytest.param(lambda pbf: pbf[:-30], "damaged", id="cut short"),
        pytest.param(lambda pbf: pbf[:300] + bytes(50) + pbf[350:], "damaged", id="overwritten"),
        pytest.param(lambda pbf: town().xml()[:-200], "damaged", id="XML cut short"),
        pytest.param(lambda pbf: town().xml().replace(b'lat="', b'lat="x'), "damaged", id="a bad number"),
        pytest.param(lambda pbf: gzip.compress(b"time,lat,lon"), "damaged", id="another file, compressed"),
        pytest.param(lambda pbf: Extract().xml(), "no roads", id="no roads"),
    ],
)
def test_a_bad_file_fails_with_its_cause_and_leaves_nothing(tmp_path, spoil, cause):
    (tmp_path / "bad").write_bytes(spoil(pbf_of(town().xml(), tmp_path / "good")))

    with pytest.raises(UnusableExtract, match=cause):
        build_region(tmp_path / "bad", tmp_path / "region")

    assert list((tmp_path / "region").iterdir()) == []


@pytest.mark.parametrize(
    ("script", "cause"), [("echo No luck; exit 1", "sh could not.*No luck"), ("kill -9 $$", "memory")]
)
def test_a_program_that_fails_is_reported(script, cause):
    with pytest.raises(UnusableExtract, match=cause):
        run_program("sh", "-c", script)


def test_a_build_ends_when_its_worker_is_killed(tmp_path, settings):
    os.mkfifo(tmp_path / "endless")  # Nobody writes to it, so the build would wait for ever.
    script = (
        "import pathlib, roads.child; folder = pathlib.Path(input());"
        "roads.child.build_in_child_process(folder / 'endless', folder, lambda *news: print(news, flush=True))"
    )
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], cwd=settings.BASE_DIR, **pipes) as worker:
        os.write(worker.stdin.fileno(), f"{tmp_path}\n".encode())
        assert b"names" in worker.stdout.readline()

        worker.kill()

        # The build inherited standard error, which therefore closes only when the build is gone too.
        assert select.select([worker.stderr], [], [], 60)[0]
        assert worker.stderr.read() == b""
