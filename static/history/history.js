// All history: the tiles of a range, and the position that was clicked.
import { on, readJson } from "../js/dom.js";
import { createMap, fit, sameWorld, show, toned } from "../js/map.js";
import { followPanel, openInPanel } from "../js/panel.js";
import { showBoth } from "../js/sheet.js";
import { toast } from "../js/toast.js";
import { HistoryLayer } from "./tiles.js";

const CLICK_RADIUS_PX = 16;
const LEAST_RADIUS_M = 15;
const AROUND_HOME_M = 8000;

const map = createMap();
const marks = L.layerGroup().addTo(map);
const hidden = new Set();
let [layer, shown] = [null, null];

function draw() {
  const data = readJson("map-data");
  const query = String(new URLSearchParams(data.dates));
  const world = sameWorld(data.outline.map(({ lon }) => lon));
  const mark = markCircle(data.circle, shown ? nearView(data.circle) : data.circle && world.position(data.circle));
  if (query !== shown?.query || shown.isEmpty) fit(map, data.outline.map(world.position));
  if (mark && !map.getBounds().contains(mark.getLatLng())) map.panTo(mark.getLatLng(), { animate: false });
  if (mark && !shown) show(map, around(mark.getLatLng(), 30 * data.circle.radius_m), { animate: false });
  if (query !== shown?.query || data.revision !== shown.revision) replaceTiles(data.tiles, query);
  for (const box of document.querySelectorAll("[data-layer]")) box.checked = !hidden.has(box.dataset.layer);
  shown = { query, revision: data.revision, isEmpty: !data.outline.length };
}

function around(latLng, widthM) {
  const bounds = latLng.toBounds(widthM);
  return [bounds.getSouthWest(), bounds.getNorthEast()];
}

/** The position in whichever copy of the world is being looked at. */
const nearView = (circle) => circle && L.latLng(circle.lat, circle.lon + 360 * Math.round((map.getCenter().lng - circle.lon) / 360));

function markCircle(circle, latLng) {
  marks.clearLayers();
  return circle && toned(L.circle(latLng, { radius: circle.radius_m, weight: 2, fillOpacity: 0.1, interactive: false }), "accent").addTo(marks);
}

/** The old tiles stay until the new have come, so that a phone's latest point does not make the map blink. */
function replaceTiles(base, query) {
  const old = layer;
  layer = new HistoryLayer(({ z, x, y }) => `${base}${z}/${x}/${y}/?${query}`, hidden);
  layer.on("tileloadstart drawn", () => (map.getContainer().ariaBusy = String(layer.pending > 0)));
  layer.once("tileerror", ({ error }) => toast(error.message, { isError: true }));
  layer.once("drawn", () => old?.remove()).addTo(map);
}

function listTimesAt(latLng) {
  if (Math.abs(latLng.lat) > 85) return;
  const edge = map.containerPointToLatLng(map.latLngToContainerPoint(latLng).add([CLICK_RADIUS_PX, 0]));
  const radiusM = Math.min(Math.max(LEAST_RADIUS_M, Number(latLng.distanceTo(edge).toPrecision(2))), 1e6);
  const query = new URLSearchParams({ lat: latLng.lat.toFixed(5), lon: latLng.wrap().lng.toFixed(5), radius_m: radiusM });
  showBoth();
  return openInPanel(`${location.pathname}?${[shown.query, query].filter(Boolean).join("&")}`);
}

map.on("click", ({ latlng }) => listTimesAt(latlng));
map.on("keydown", ({ originalEvent: { key, target } }) => key === "Enter" && target === map.getContainer() && listTimesAt(map.getCenter()));

on("change", "[data-layer]", ({ checked, dataset }) => {
  hidden[checked ? "delete" : "add"](dataset.layer);
  layer.recolour();
});
on("click", "#around-home", ({ dataset }) => {
  showBoth();
  show(map, around(nearView({ lat: Number(dataset.lat), lon: Number(dataset.lon) }), AROUND_HOME_M), { animate: false });
});

followPanel(draw);
