"""What holds for each format alike."""

import gzip
import io
import json
import random
import re
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from ingest.formats import limits, read_file
from ingest.formats.errors import UnreadableFile

JUNK = [
    None,
    True,
    [],
    {},
    [[1]],
    {"a": {}},
    "",
    "x",
    "\ud800\0",
    -1,
    1e308,
    10**400,
    float("nan"),
    "9999-12-31T23:59:59Z",
]


def assert_is_start_of_track(points):
    steps = np.arange(len(points))
    assert (points.time_ms == (1930367167 + steps) * 1000).all()
    assert (points.lat_deg == (12_345_600 + steps) / 1e6).all()
    assert (points.lon_deg == -45.6789).all()


def assert_points_or_refusal(read, data):
    with suppress(UnreadableFile):
        result = read(data)
        assert (abs(result.points.lat_deg) <= 90).all()
        assert (abs(result.points.lon_deg) <= 180).all()
        assert not np.isinf([result.points.accuracy_m, result.points.altitude_m, result.points.speed_mps]).any()
        assert all("1969" < time < "2100" for time in result.times)
        assert result.times or result.visits or result.trips or result.places or result.notes


def damage(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        filler = [b"", chance.randbytes(2), bytes([chance.choice(b'"\\{}[]<>&,;\n\0-9e')]), data[at // 2 :][:30]]
        data[at : at + chance.choice([0, 1, 2, 20])] = chance.choice(filler)
    return bytes(data)


def with_junk(value, chance):
    if chance.random() < 0.04:
        return chance.choice(JUNK)
    if isinstance(value, dict):
        return {key: with_junk(item, chance) for key, item in value.items()}
    return [with_junk(item, chance) for item in value[:6]] if isinstance(value, list) else value


@pytest.mark.parametrize("block_bytes", [257, 1000])
def test_a_long_file_comes_in_batches_wherever_its_blocks_end(read, track, layout, block_bytes, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(limits, "BATCH_POINTS", 40)
    monkeypatch.setattr("ingest.formats.readings._FINDINGS_AT_ONCE", 10)

    result = read(track(layout, 200))

    assert len(result.points) == 200
    assert_is_start_of_track(result.points)
    assert max(len(batch.points) for batch in result.batches) < 80
    assert (result.notes, result.skipped) == ("", {})


def test_a_file_cut_anywhere_keeps_its_whole_points_and_no_half_point(read, track, layout):
    text = track(layout, 10)

    for length in range(int(len(text) * 0.7), int(len(text) * 0.9), 3):
        result = read(text[:length])

        assert len(result.points) >= 5
        assert_is_start_of_track(result.points)
        assert "cut short" in result.notes or layout in ("csv", "json lines", "rec", "plt")


def test_a_gzip_that_is_cut_short_keeps_what_was_read(read, track, layout):
    packed = gzip.compress(track(layout, 300).encode())

    result = read(packed[: len(packed) * 3 // 4], "walk.gz")

    assert 100 < len(result.points) < 300
    assert_is_start_of_track(result.points)
    assert result.notes == "walk.gz is cut short or damaged. What could be read was kept."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(read, track, layout, encoding):
    assert len(read(track(layout, 3).replace("\n", "\r\n").encode(encoding)).points) == 3


def test_damaged_text_gives_points_or_a_refusal(read, track, layout):
    chance = random.Random(layout)
    for _ in range(60):
        assert_points_or_refusal(read, damage(track(layout, 3).encode(), chance))


def test_damaged_archives_give_points_or_a_refusal(read, track, zipped, tarred):
    members = {"a.csv": track("csv", 3), "b.gpx": track("gpx", 3)}
    chance = random.Random(1)
    for packed in (
        zipped(members),
        tarred(members),
        gzip.decompress(tarred(members))[:2500],
        zipped({"z": zipped(members)}),
    ):
        for _ in range(100):
            assert_points_or_refusal(read, damage(packed, chance))


def test_damaged_samples_give_points_or_a_refusal(read, shared):
    chance = random.Random(2)
    for path in sorted((shared / "data" / "formats").glob("*/*")):
        for _ in range(40 if path.name == "fitdecode_Activity.fit" else 4):
            assert_points_or_refusal(read, damage(path.read_bytes()[:5000], chance))


def test_json_samples_with_values_of_the_wrong_type_give_points_or_a_refusal(read, shared):
    chance = random.Random(3)
    for path in sorted((shared / "data" / "formats").glob("*/*json")):
        document = json.loads(path.read_bytes())
        for _ in range(12):
            assert_points_or_refusal(read, json.dumps(with_junk(document, chance)))


def test_progress_is_the_position_in_a_stream_that_stays_open(track, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(limits, "BATCH_POINTS", 40)
    stream = io.BytesIO(track("records", 200).encode())

    positions = [stream.tell() for _ in read_file(stream, "Records.json")]

    assert len(positions) > 3
    assert positions == sorted(positions)
    assert positions[0] < positions[-1] == len(stream.getvalue())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR,a,b", "unknown_format"),
        (b"<html><body>Sign in</body></html>", "unknown_format"),
        (b'{"name": "a package", "files": [{"x": 1, "y": 2, "t": 3}]}', "unknown_format"),
        (b"Dear diary", "unknown_format"),
        (b'{"locations": [{"latitudeE7": 12', "damaged"),
    ],
)
def test_a_file_that_is_no_history_is_refused_with_its_cause(refusal, data, cause):
    error = refusal(data)

    assert error.cause == cause
    assert re.fullmatch(r"[A-Z].*\.", str(error))


def test_importing_the_package_loads_no_parser_library():
    loaded = "import sys, ingest.formats; print({'lxml', 'fitdecode', 'dateutil', 'msgspec'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", loaded], text=True).strip() == "set()"
