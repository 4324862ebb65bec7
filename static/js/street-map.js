// The installed regions' street map, as one Leaflet layer that is transparent outside them.

import { api, notedFetch } from "./api.js";

const LIBRARY = new URL("../vendor/protomaps-leaflet/protomaps-leaflet.js", import.meta.url);
const ATTRIBUTION = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';
// As in roads/layout.py. A tile is shown at a zoom one higher than its own.
const FIRST_TILE_ZOOM = 7;
const LAST_TILE_ZOOM = 14;
const TILE_PX = 512;

let library;

/**
 * The layer in "light" or "dark", or null when no region is installed. The options are those of L.GridLayer.
 * `await layer.covers(latLng)` tells whether a position is in a region.
 */
export async function streetMapLayer(theme, options = {}) {
  const { regions } = await api("GET", "street-map/");
  if (!regions.length) return null;
  const [{ streetStyle }] = await Promise.all([import("../roads/street-style.js"), (library ??= loadLibrary())]);
  const layer = protomapsL.leafletLayer({
    ...streetStyle(theme),
    sources: {},
    attribution: ATTRIBUTION,
    minZoom: FIRST_TILE_ZOOM + 1,
    maxZoom: 22,
    ...options,
  });
  const tiles = new protomapsL.TileCache(new JoinedRegions(regions), TILE_PX);
  layer.views.set("", new protomapsL.View(tiles, LAST_TILE_ZOOM, 1));
  layer.covers = (latLng) => hasEarthAt(tiles, latLng);
  return layer;
}

async function hasEarthAt(tiles, latLng) {
  const pixel = L.CRS.EPSG3857.latLngToPoint(L.latLng(latLng).wrap(), FIRST_TILE_ZOOM + 1);
  const tile = pixel.divideBy(TILE_PX).floor();
  const earth = (await tiles.get({ z: FIRST_TILE_ZOOM, x: tile.x, y: tile.y })).get("earth") ?? [];
  return earth.some(({ geom }) => protomapsL.pointInPolygon(pixel.subtract(tile.multiplyBy(TILE_PX)), geom));
}

function loadLibrary() {
  globalThis.fetch = notedFetch; // The library fetches its tiles itself, and offers no hook.
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: LIBRARY, onload, onerror }));
  });
}

/** Joins the regions' tiles layer by layer, so that one region's land never covers another's roads. */
class JoinedRegions {
  constructor(regions) {
    this.regions = regions.map(({ bounds: [west, south, east, north], tiles }) => ({
      bounds: L.latLngBounds([south, west], [north, east]),
      source: new protomapsL.ZxySource(tiles, false),
    }));
  }

  async get(coordinates, size) {
    const area = boundsOfTile(coordinates);
    const touching = this.regions.filter(({ bounds }) => bounds.intersects(area));
    const layers = new Map();
    for (const tile of await Promise.all(touching.map(({ source }) => source.get(coordinates, size)))) {
      for (const [name, features] of tile) layers.set(name, features.concat(layers.get(name) ?? []));
    }
    return layers;
  }
}

function boundsOfTile({ z, x, y }) {
  const corner = (step) => L.CRS.EPSG3857.pointToLatLng(L.point(x + step, y + step).multiplyBy(256), z);
  return L.latLngBounds(corner(0), corner(1));
}
