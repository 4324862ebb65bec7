// The streets of the downloaded squares and the installed regions, as one Leaflet layer that is transparent outside them.

import { notedFetch, poll } from "./api.js";
import { LAST_ZOOM, REGION_ZOOMS, Regions, Squares, locate, streetTiles } from "./map/street-tiles.js";

const LIBRARY = new URL("../vendor/protomaps-leaflet/protomaps-leaflet.js", import.meta.url);
const OPENSTREETMAP = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a>';
const PROTOMAPS = '<a href="https://protomaps.com/">Protomaps</a>';
const REGIONS_NAME_TOWNS_FROM_ZOOM = 11;

let library;

/** The regions and squares that this person can see just now. */
export async function heldMaps() {
  const [{ regions }, areas] = await Promise.all([poll("street-map/"), poll("map-areas/tiles/")]);
  return { regions, areas };
}

/**
 * The layer in "light" or "dark", or null when nothing is held. It answers three questions about a position, in time:
 * `covers(latLng)`, whether it has streets there; `fills(latLng, zoom)`, whether it hides all that is beneath that tile;
 * and `namesTowns(latLng, zoom)`.
 */
export async function streetMapLayer(theme, held) {
  const hasSquares = held.areas.squares.length > 0;
  if (!hasSquares && !held.regions.length) return null;
  const [{ streetStyle }] = await Promise.all([import("../roads/street-style.js"), (library ??= loadLibrary())]);
  const layer = protomapsL.leafletLayer({
    ...streetStyle(theme),
    sources: {},
    className: "street-tiles",
    attribution: hasSquares ? `${PROTOMAPS}, ${OPENSTREETMAP}` : `${OPENSTREETMAP} contributors`,
    devicePixelRatio: Math.min(devicePixelRatio, 2),
    minZoom: hasSquares ? 1 : REGION_ZOOMS.first + 1,
    maxZoom: 22,
  });
  const [squares, regions] = [new Squares(held.areas), new Regions(held.regions)];
  const nearest = (latLng, zoom) => squares.nearest(locate(latLng, Math.min(Math.round(zoom) - 1, LAST_ZOOM))[0]);
  layer.views.set("", new protomapsL.View(streetTiles(squares, regions), LAST_ZOOM, 1));
  return Object.assign(layer, {
    covers: async (latLng) => squares.hasStreetsAt(latLng) || regions.hasStreetsAt(latLng),
    fills: async (latLng, zoom) => Boolean(await nearest(latLng, zoom)),
    namesTowns: async (latLng, zoom) =>
      (await nearest(latLng, zoom))?.namesTowns || (zoom >= REGIONS_NAME_TOWNS_FROM_ZOOM && regions.hasStreetsAt(latLng)),
  });
}

function loadLibrary() {
  globalThis.fetch = notedFetch; // The library fetches its tiles itself, and offers no hook.
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: LIBRARY, onload, onerror }));
  });
}
