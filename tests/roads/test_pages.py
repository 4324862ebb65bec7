import gzip

import mapbox_vector_tile
import numpy as np
import shapely
from django.core.files.base import ContentFile
from django.templatetags.static import static
from playwright.sync_api import expect

from roads import installing, regions
from roads.building.osm import as_pbf
from roads.building.street_map import build_street_map
from roads.files import local_folder
from roads.layout import STREET_MAP
from roads.mercator import Tile, project
from roads.models import Region, Square
from roads.squares import stored
from roads.squares.grid import square_of
from tests.conftest import PHONE
from tests.dashboard.maps.looking import NOTE_WORDS
from tests.dashboard.rows import add_place, add_visit
from tests.pages import HOSTILE_NAME, check_page
from tests.roads.town import Extract, at

COLOURS_AT = """async ([module, theme, spots]) => {
  const { heldMaps, streetMapLayer } = await import(module);
  const box = document.body.appendChild(document.createElement("div"));
  Object.assign(box.style, { width: "10px", height: "10px" });
  const map = L.map(box, { zoomAnimation: false });
  const colours = [];
  for (const spot of spots) {
    const layer = await streetMapLayer(theme, await heldMaps());
    const pixel = map.setView(spot, 16, { animate: false }).project(spot).floor();
    const wanted = pixel.divideBy(256).floor();
    const tile = await new Promise((drawn) =>
      layer.on("tileload", ({ coords, tile }) => coords.equals(wanted) && drawn(tile)).addTo(map));
    const { data } = tile.getContext("2d").getImageData(pixel.x % 256, pixel.y % 256, 1, 1);
    colours.push(data.reduce((hex, byte) => hex + byte.toString(16).padStart(2, "0"), ""));
    layer.remove();
  }
  return colours;
}"""
COVERS = """async ([module, spots]) => {
  const { heldMaps, streetMapLayer } = await import(module);
  const layer = await streetMapLayer("light", await heldMaps());
  return Promise.all(spots.map(layer.covers));
}"""


def test_an_admin_adds_replaces_and_removes_a_region(admin, page_for, quick_builds, extract, web_server):
    page = page_for(admin)
    page.goto("/regions/")
    check_page(page, "regions-empty")
    form = page.locator("form", has=page.get_by_role("button", name="Add region"))

    form.get_by_role("button").last.click()
    expect(form.get_by_role("alert")).to_have_text("Give either a file or an address.")
    page.faults.clear()
    form.get_by_label("Or a file").set_input_files(extract)
    form.get_by_label("Name").fill(HOSTILE_NAME)
    form.get_by_role("button", name="Add region").click()
    expect(page.locator(".region")).to_contain_text(f"{HOSTILE_NAME} In use", use_inner_text=True)

    page.get_by_role("button", name="Replace").click()
    page.get_by_role("dialog").get_by_label("Address").fill(f"{web_server.url}/gone")
    check_page(page, "regions-replace")
    page.get_by_role("dialog").get_by_role("button", name="Replace").click()
    expect(page.locator(".region")).to_contain_text("status 404")
    page.get_by_role("button", name="Dismiss").click()

    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog", name=f"Remove {HOSTILE_NAME}?").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No regions yet")).to_be_visible()


def test_the_page_follows_a_build_by_itself(admin, page_for, region, workers):
    workers.stop()
    Region.objects.create(
        name="Atlantis", state="failed", message=regions.INTERRUPTED, requested_at=region.requested_at
    )
    regions.request_build(Region(name="Switzerland"), upload=ContentFile(b""))
    page = page_for(admin, PHONE)
    page.goto("/regions/")
    expect(page.get_by_text("Waiting")).to_be_visible()

    Region.objects.pending().update(state="running", step="map", progress=0.42)

    expect(page.get_by_text("Drawing the street map · 42%")).to_be_visible()
    check_page(page, "regions")


def test_overlapping_regions_make_one_map_that_is_clear_outside_them(admin, page_for, region, extract, tmp_path):
    neighbour = Extract()
    neighbour.way([(100, 100), (400, 100)], highway="secondary")
    (tmp_path / "neighbour.osm").write_bytes(neighbour.xml())
    build_street_map(as_pbf(tmp_path / "neighbour.osm", tmp_path), tmp_path / STREET_MAP, report=float)
    (tmp_path / STREET_MAP).replace(local_folder(installing.install_extract(extract, "Upland").build) / STREET_MAP)
    page = page_for(admin)
    page.goto("/regions/")
    page.add_script_tag(url=static("leaflet/leaflet.js"))
    module = static("js/street-map.js")
    spots = {
        (250, 100): "ffffffff",
        (0, 300): "ffffffff",
        (200, 250): "f1efe8ff",
        (200, -450): "c5dde5ff",
        (9000, 0): "00000000",
    }

    light = page.evaluate(COLOURS_AT, [module, "light", [at(*spot) for spot in spots]])
    dark = page.evaluate(COLOURS_AT, [module, "dark", [at(200, 250)]])

    assert dict(zip(spots, light, strict=True)) == spots
    assert dark == ["1e2629ff"]
    assert page.evaluate(COVERS, [module, [at(200, 250), at(200, 5000)]]) == [True, False]


def give_a_lake(person, position, zoom, towns):
    """A square with one tile, which is all water but for some towns' names."""
    tile = Tile.at(*position, zoom)
    lake = {"geometry": shapely.box(0, 0, 4096, 4096), "properties": {"kind": "lake"}}
    places = [
        {
            "geometry": shapely.Point(tile.locate(project(np.array([[lon, lat]])))[0] * 4096),
            "properties": {"kind_detail": "village", "name": name},
        }
        for name, (lat, lon) in towns.items()
    ]
    layers = [{"name": "water", "features": [lake]}, {"name": "places", "features": places}]
    content = mapbox_vector_tile.encode(layers, default_options={"y_coord_down": True})
    row = Square.objects.create(owner=person, key=square_of(tile).key)
    stored.store(row.pk, {tile: gzip.compress(content)}, "test", 0)


def test_a_region_covers_a_coarse_tile_and_gives_way_to_a_close_one(admin, page_for, region):
    road, afar = at(0, 300), at(9000, 0)
    give_a_lake(admin, road, 9, {"Inside": road, "Outside": afar})
    page = page_for(admin)
    page.add_init_script(NOTE_WORDS)
    page.goto("/regions/")
    page.add_script_tag(url=static("leaflet/leaflet.js"))
    module = static("js/street-map.js")

    assert page.evaluate(COLOURS_AT, [module, "light", [road, at(9000, 60)]]) == ["ffffffff", "c5dde5ff"]
    assert {"Inside", "Outside"} & set(page.evaluate("[...words]")) == {"Outside"}
    give_a_lake(admin, road, 15, {})
    assert page.evaluate(COLOURS_AT, [module, "light", [road]]) == ["c5dde5ff"]


def test_outside_the_regions_the_coast_stays_and_maps_are_offered(ada, page_for, region):
    add_visit(ada, "2026-03-01T10:00", "2026-03-01T11:00", place=add_place(ada, "Far away", -16.8, 179.9))
    page = page_for(ada)

    with page.expect_response("**/countries-10m.json"):
        page.goto("/")

    expect(page.get_by_role("button", name="Get maps…")).to_be_visible()
