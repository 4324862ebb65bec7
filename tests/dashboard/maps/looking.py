"""What the map shows, for a page from `map_page_for`."""

from playwright.sync_api import expect

WHITE_ROAD, DARK_ROAD, WATER = "ffffff", "38444a", "c5dde5"
SUBIACO_HOTEL = (-31.94727, 115.82425)
# Waits until so many pixels of the street map have that colour.
SHOWS = """async ([hex, least]) => {
  const wanted = parseInt("ff" + hex.match(/../g).reverse().join(""), 16);
  const count = (tile) => new Uint32Array(tile.getContext("2d").getImageData(0, 0, tile.width, tile.height).data.buffer)
    .filter((pixel) => pixel === wanted).length;
  for (let tries = 0; tries < 200; tries++) {
    const tiles = [...document.querySelectorAll(".street-tiles canvas.leaflet-tile-loaded")];
    if (tiles.reduce((sum, tile) => sum + count(tile), 0) >= least) return true;
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  return false;
}"""
NOTE_WORDS = """{
  window.words = new Set();
  const fillText = CanvasRenderingContext2D.prototype.fillText;
  CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
    words.add(text);
    fillText.call(this, text, ...place);
  };
}"""


def shows(page, colour, least_px=5000):
    return page.evaluate(SHOWS, [colour, least_px])


def look_at(page, position, zoom):
    page.evaluate("([at, zoom]) => void theMap.setView(at, zoom, {animate: false})", [position, zoom])


def wait_until_drawn(page):
    expect(page.locator(".street-tiles .leaflet-tile-loaded").first).to_be_attached()
    expect(page.locator(".leaflet-tile:not(.leaflet-tile-loaded)")).to_have_count(0)
