import numpy as np
import osmium
import pytest

from analysis.core.geo import distance_m
from analysis.core.items import Mode
from roads.atlas import Atlas
from roads.build import build_region
from simulation import QUITO, TAVEUNI, Town


def test_a_seed_fixes_the_town(town):
    assert Town(seed=1).venues == town.venues
    assert Town(seed=2).venues != town.venues


@pytest.mark.parametrize(("site", "axis"), [(QUITO, 0), (TAVEUNI, 1)], ids=["equator", "date line"])
def test_a_route_is_as_long_where_coordinates_change_sign(town, site, axis):
    moved = Town(seed=1, site=site)
    signed = [venue[1 + axis] for venue in moved.venues]
    ends = signed.index(max(signed)), signed.index(min(signed))

    here, there = (each.route(*(each.venues[end] for end in ends), Mode.DRIVE) for each in (town, moved))

    assert min(signed) < 0 < max(signed)
    assert there.distance_m == pytest.approx(here.distance_m, rel=1e-4)


def test_routes_run_from_door_to_door_without_jumps(town):
    for seed, venue in enumerate(town.venues[:20]):
        home = town.home(seed)
        path_deg = town.route(venue, home, Mode.CYCLE).path_deg

        assert [tuple(path_deg[0]), tuple(path_deg[-1])] == [venue[1:3], home[1:3]]
        assert distance_m(*path_deg[:-1].T, *path_deg[1:].T).max() < 80


def test_the_product_routes_on_the_extract_and_finds_its_names(town, tmp_path):
    town.write_extract(tmp_path / "town.osm.pbf")
    build_region(tmp_path / "town.osm.pbf", tmp_path / "region", street_map=False)
    atlas, cafe = Atlas([tmp_path / "region"]), town.venues_of("cafe")[0]
    home = town.home(1, cafe, (3000, 5000))

    path_deg = atlas.route([(*home[1:3], 30), (*cafe[1:3], 30)], "drive")

    length_m = distance_m(*path_deg[:-1].T, *path_deg[1:].T).sum()
    assert length_m == pytest.approx(town.route(home, cafe, Mode.DRIVE).distance_m, rel=0.25)
    assert atlas.names_near(*cafe[1:3], 100)[0].text == cafe.name


def test_no_way_crosses_the_date_line(tmp_path):
    Town(seed=1, site=TAVEUNI).write_extract(tmp_path / "town.osm.pbf")

    items = osmium.FileProcessor(tmp_path / "town.osm.pbf").with_locations()
    ways = items.with_filter(osmium.filter.EntityFilter(osmium.osm.WAY))
    sides = {frozenset(np.sign([node.lon for node in way.nodes])) for way in ways}

    assert sides == {frozenset([-1]), frozenset([1])}
