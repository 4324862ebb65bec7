"""Reading whole squares out of an archive, and which squares are asked for."""

import gzip
import random
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pmtiles.reader import MmapSource, Reader

from roads.mercator import Tile
from roads.squares import archive, source
from roads.squares.archive import Archive
from roads.squares.copying import shuffled
from roads.squares.grid import WORLD, ZOOMS, as_downloaded, square_of, squares_along
from roads.squares.source import Problem, SourceFailed, source_at
from simulation.map_host import map_host
from simulation.planet import METADATA, write_planet
from tests.squares import tiles_in

SEA = gzip.compress(b"sea")
PARIS, FIJI = Tile.at(48.85, 2.35, 11), Tile.at(-16.8, 179.99, 11)


def content_of(tile):
    return None if (tile.x // 3 + tile.y) % 5 == 0 else gzip.compress(random.Random(tile.key).randbytes(300), mtime=0)


@pytest.fixture(scope="module")
def planet(tmp_path_factory):
    path = tmp_path_factory.mktemp("planet") / "planet.pmtiles"
    write_planet(path, {WORLD, *as_downloaded([PARIS, FIJI])}, content_of, sea=SEA, leaf_zooms=5)
    return path


def problem_of(address, square=PARIS):
    with pytest.raises(SourceFailed) as failure:
        Archive(source_at(str(address))).tiles_of(square)
    return failure.value.problem


@pytest.mark.parametrize("square", [PARIS, FIJI, PARIS.within(7), WORLD])
def test_a_square_comes_whole_through_leaf_directories_in_few_requests(planet, square):
    with map_host(planet) as host:
        tiles = Archive(source_at(host.url)).tiles_of(square)

    assert tiles == {tile: content_of(tile) or SEA for zoom in ZOOMS[square.zoom] for tile in square.parts(zoom)}
    assert len(host.ranges) <= 12
    with planet.open("rb") as file:
        tile = max(tiles)
        assert Reader(MmapSource(file)).get(*tile) == tiles[tile]


@pytest.mark.parametrize("town", ["perth", "monaco"])
def test_real_archives_give_what_the_reference_reader_gives(shared, town):
    path = shared / f"data/tiles/{town}.pmtiles"
    opened = Archive(source_at(str(path)))

    copied = [opened.tiles_of(square) for square in {*map(square_of, tiles_in(path)), PARIS}]

    assert {tile: data for tiles in copied for tile, data in tiles.items()} == tiles_in(path)


@pytest.mark.parametrize(
    "metadata", [METADATA | {"version": "3.7.1"}, METADATA | {"vector_layers": [{"id": "transportation"}]}, [], {}]
)
def test_another_schema_is_refused(tmp_path, metadata):
    write_planet(tmp_path / "other", [PARIS], content_of, sea=SEA, leaf_zooms=3, metadata=metadata)

    assert problem_of(tmp_path / "other") == Problem.OTHER_SCHEMA


@pytest.mark.parametrize("content", [b"", b"<html>Not here</html>", b"PMTiles\x03", b"\xff" * 200])
def test_what_is_no_archive_is_refused(tmp_path, content):
    (tmp_path / "other").write_bytes(content)

    assert problem_of(tmp_path / "other") == Problem.OTHER_SCHEMA
    assert problem_of(tmp_path / "none") == problem_of(tmp_path) == Problem.GONE


def test_damage_anywhere_gives_the_right_tiles_or_a_plain_refusal(shared, tmp_path):
    path, chance = shared / "data/tiles/monaco.pmtiles", random.Random(1)
    square, whole, problems = Tile(11, 1066, 746), path.read_bytes(), set()
    for at in [*range(0, 330, 3), *chance.sample(range(len(whole)), 40)]:
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]):
            (tmp_path / "damaged").write_bytes(damaged)
            try:
                tiles = Archive(source_at(str(tmp_path / "damaged"))).tiles_of(square)
            except SourceFailed as failure:
                problems.add(failure.problem)
            else:
                assert all(gzip.decompress(tiles[tile]) == gzip.decompress(tiles_in(path)[tile]) for tile in tiles)

    assert problems == {Problem.DAMAGED, Problem.OTHER_SCHEMA}


def test_a_tile_or_a_square_past_its_limit_is_refused(tmp_path, planet, monkeypatch):
    bomb = gzip.compress(bytes(archive.MOST_UNPACKED_BYTES + 1))
    write_planet(tmp_path / "bomb", [PARIS], lambda tile: None, sea=bomb, leaf_zooms=3)
    assert problem_of(tmp_path / "bomb") == Problem.DAMAGED

    monkeypatch.setattr(archive, "MOST_SQUARE_BYTES", 10_000)
    assert problem_of(planet) == Problem.DAMAGED


@contextmanager
def serving_whole_files(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_host_that_ignores_ranges_trickles_or_is_down_is_given_up_on(planet, tmp_path, monkeypatch):
    (tmp_path / "planet").write_bytes(b"PMTiles")
    with serving_whole_files(tmp_path) as address:
        assert problem_of(f"{address}/planet") == Problem.NO_RANGES
    assert problem_of(f"{address}/planet") == Problem.UNREACHABLE

    monkeypatch.setattr(source, "PATIENCE_S", 0)
    monkeypatch.setattr(source, "SLOWEST_BYTES_PER_S", 10**6)
    with map_host(planet, bits_per_s=10**6) as host:
        assert problem_of(host.url) == Problem.UNREACHABLE


@given(st.floats(-82, 82), st.floats(-180, 180))
def test_what_is_asked_for_is_never_much_narrower_than_ten_kilometres(lat, lon):
    squares = [square for square in as_downloaded([Tile.at(lat, lon, 11)]) if square.zoom == 11]

    assert len(squares) ** 0.5 * 40_075 / 2**11 * np.cos(np.radians(lat)) >= 10
    assert as_downloaded(squares) == as_downloaded(squares[:1])


def test_a_line_across_the_date_line_takes_the_squares_on_both_sides():
    assert {tile.x for tile in squares_along(np.array([[179.7, -16.8], [180.3, -16.8]]), 11)} == {2046, 2047, 0, 1}


def test_the_order_is_chance():
    squares = PARIS.within(9).parts(11)

    assert len({shuffled([WORLD, *squares])[0] for _ in range(300)}) == len(squares)
