import subprocess
import sys

import pytest
from django.urls import reverse

from analysis.core.places.items import Category
from roads.building.index import build_index
from roads.building.osm import as_pbf
from roads.building.tags import RULES
from roads.names import names_near
from tests.roads.town import Extract, at


@pytest.mark.parametrize(
    ("spot", "text", "category"),
    [
        pytest.param((100, 20), "7 Shore Road", "", id="a house, not the bench or the restaurant 80 m off"),
        pytest.param((180, -45), "Shore Road", "", id="a house without a number, across from the restaurant"),
        pytest.param((172, 14), "The Anchor", "food", id="the restaurant"),
        pytest.param((296, 16), "Café Blå", "food", id="the café, not its building's address"),
        pytest.param((318, 20), "11 Shore Road", "", id="the house next to the café"),
        pytest.param((25, 205), "Westweg 3a", "", id="the number after a German street"),
        pytest.param((100, 520), "Town School", "education", id="the school, not its building's address"),
        pytest.param((212, 445), "5 North Street", "", id="the house next to the school"),
        pytest.param((500, 615), "Central", "transport", id="the station, not the nearer kiosk"),
        pytest.param((775, 550), "Ring Park", "outdoors", id="the park"),
        pytest.param((100, 2010), "Hill Lane", "", id="a street in a vast reserve"),
        pytest.param((100, 2800), "Great Reserve", "outdoors", id="the reserve, far from streets"),
    ],
)
def test_the_best_name_is(atlas, spot, text, category):
    best = atlas.names_near(*at(*spot), 150)[0]

    assert (best.text, best.category) == (text, category)


def test_the_hole_in_an_area_is_outside_it(atlas):
    [park] = atlas.names_near(*at(850, 550), 60)

    assert park.distance_m == pytest.approx(50, abs=1)


def test_names_reach_across_the_date_line(tmp_path):
    osm = Extract(origin=(-16.8, 179.9995))
    osm.way([(-500, 0), (0, 0)], highway="residential", name="Meridian Road")
    (tmp_path / "fiji.osm").write_bytes(osm.xml())
    build_index(as_pbf(tmp_path / "fiji.osm", tmp_path), tmp_path / "names", report=float)

    [road] = names_near([tmp_path / "names"], -16.8, -179.9995, 150)

    assert road.distance_m == pytest.approx(106, abs=2)


def test_every_category_is_one_that_places_have():
    assert {category for *_, category in RULES} <= set(Category)


def test_someone_signed_in_gets_the_alternatives_within_reach(region, ada, client_for, client):
    spot = dict(zip(["lat", "lon"], at(100, 20), strict=True), radius_m=90)

    names = client_for(ada).get(reverse("api-names"), spot).json()["names"]

    assert [name["text"] for name in names] == ["7 Shore Road", "Shore Road", "The Anchor"]
    assert names[2] == {"text": "The Anchor", "category": "food", "distance_m": pytest.approx(80, abs=1)}
    assert client.get(reverse("api-names"), spot).status_code == 401


@pytest.mark.parametrize("query", ["", "lat=91&lon=0", "lat=nan&lon=0", "lat=1&lon=x", "lat=1&lon=1&radius_m=1e6"])
def test_a_bad_spot_is_refused(region, ada, client_for, query):
    assert client_for(ada).get(f"{reverse('api-names')}?{query}").status_code == 400


@pytest.mark.parametrize("query", ["lat=0&lon=0", "lat=90&lon=180"])
def test_there_are_no_names_outside_the_regions(region, ada, client_for, query):
    assert client_for(ada).get(f"{reverse('api-names')}?{query}").json() == {"names": []}


def test_pages_and_names_load_no_engine(built, settings):
    script = f"""
import sys, django
django.setup()
import roads.urls, roads.tasks, roads.atlas
assert roads.atlas.Atlas([{str(built)!r}]).names_near(*{at(100, 20)}, 50)
print(*{{"valhalla", "osmium", "shapely"}} & set(sys.modules))
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=settings.BASE_DIR, text=True)

    assert loaded.split() == []
