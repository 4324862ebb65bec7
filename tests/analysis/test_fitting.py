"""Dense tracks on a grid of streets, which comes from a region and from squares in turn."""

from itertools import product

import numpy as np
import pytest

from analysis.core.items import TRACK_POINT, Mode
from analysis.core.plane import reach_m
from analysis.fitting import fit_to_roads
from base.pieces import finish
from roads.atlas import Atlas
from roads.build import build_region
from tests.roads.drawn import CORNER, road, squares_with
from tests.roads.town import Extract, at

BLOCKS = range(-1000, 1001, 200)
STREETS = [
    *(road(*((east, north) for east in BLOCKS)) for north in BLOCKS),
    *(road(*((east, north) for north in BLOCKS)) for east in BLOCKS),
    road((1000, 0), (1400, 0)),  # A dead end, and beyond a gap...
    road((1550, 0), (2400, 0), (2400, 1000), (1000, 1000)),  # ...a street that is reached only the long way round.
    # A dual carriageway, with no way across between its ends.
    road((-1000, -1000), (-1500, -1000), (-1500, 2500), kind="trunk", oneway="yes"),
    road((-1500, 2500), (-1512, 2500), (-1512, -1012), (-1000, -1000), kind="trunk", oneway="yes"),
]
STAIRS = [(-800 + 200 * ((step + 1) // 2), -800 + 200 * (step // 2)) for step in range(17)]
WAYS = {
    "round every corner": STAIRS,
    "laps": [(0, 0), (400, 0), (400, 400), (0, 400)] * 3 + [(0, 0)],
    "up a dead end and back": [(0, 0), (1400, 0), (600, 0), (600, 600)],
    "turning in the street": [(-800, 200), (500, 200), (-200, 200), (-200, -600)],
    "along a link that the map lacks": [(0, 0), (2400, 0)],
    "beside the other carriageway": [(-400, -1000), (-1500, -1000), (-1500, 2000)],
}


@pytest.fixture(scope="module", params=["region", "squares"])
def atlas(request, tmp_path_factory):
    if request.param == "squares":
        return Atlas([], squares_with(*STREETS))
    osm, folder = Extract(CORNER), tmp_path_factory.mktemp("grid")
    for spots, tags in STREETS:
        osm.way(spots, highway=tags["kind_detail"], oneway=tags.get("oneway", "no"))
    (folder / "grid.osm").write_bytes(osm.xml())
    build_region(folder / "grid.osm", folder, street_map=False)
    return Atlas([folder])


def white(rng, count):
    return rng.normal(0, 7, (count, 2)) @ (1, 1j)


def drifting(rng, count):
    return np.convolve(white(rng, count + 7), np.ones(8) / 8**0.5, "valid")


def spiky(rng, count):
    return white(rng, count) * np.where(np.arange(count) % 17 == 8, 15, 1)


def logged(spots_m, noise, step_m, seed=0, speed_mps=8):
    """The track, and the true length."""
    line = np.array(spots_m) @ (1, 1j)
    corners_m = reach_m(line)
    along_m = np.r_[np.arange(0, corners_m[-1] - 1, step_m), corners_m[-1]]
    seen = np.interp(along_m, corners_m, line)
    seen[1:-1] += noise(np.random.default_rng(seed), len(seen) - 2)
    rows = [
        (metres / speed_mps * 1000, *at(spot.real, spot.imag, CORNER), 10)
        for metres, spot in zip(along_m, seen, strict=True)
    ]
    return np.array(rows, TRACK_POINT), corners_m[-1]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("noise", [white, drifting, spiky])
def test_a_dense_drive_gets_its_true_length(atlas, way, noise):
    for step_m, seed in product((45, 110), range(3)):
        track, true_m = logged(WAYS[way], noise, step_m, seed)

        excess_m = finish(fit_to_roads(track, Mode.DRIVE, atlas)).distance_m - true_m

        # The tip of a way out and back lies between two points, and a spike may land right on another street.
        assert -0.03 * true_m - step_m < excess_m < (0.07 if noise is spiky else 0.03) * true_m


@pytest.mark.parametrize("seed", range(5))
def test_a_sparse_drive_beside_the_other_carriageway_makes_no_round_trip(atlas, seed):
    way = [(-400, -400), (-400, 400), (-1000, 400), (-1000, -1000), (-1500, -1000), (-1500, 2000)]
    track, true_m = logged(way, lambda rng, count: white(rng, count) / 2 - 8, 700, seed)

    assert 0.85 < finish(fit_to_roads(track, Mode.DRIVE, atlas)).distance_m / true_m < 1.05


@pytest.mark.parametrize(("mode", "speed_mps"), [(Mode.WALK, 1.3), (Mode.DRIVE, 15)])
def test_a_track_across_the_blocks_is_refused(atlas, mode, speed_mps):
    track, _ = logged([(-900, -800), (900, 1000)], white, 45, speed_mps=speed_mps)

    assert finish(fit_to_roads(track, mode, atlas)) is None


@pytest.mark.parametrize("step_ms", [0, 1000])
def test_points_that_stand_still_or_share_a_time_do_no_harm(atlas, step_ms):
    track = np.array([(row * step_ms, *at(0, 5, CORNER), 10) for row in range(9)], TRACK_POINT)

    fit = finish(fit_to_roads(track, Mode.WALK, atlas))

    assert fit is None or fit.distance_m < 15
