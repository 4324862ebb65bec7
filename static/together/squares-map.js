// The squares in which two people met, or in which one of them spent time. The darker, the longer.
import { readJson } from "../js/dom.js";
import { createMap, dot, fit, popup, sameWorld, toned } from "../js/map.js";
import { duration } from "../js/units.js";

const SIDE_M = 556;
const DISTRICT_ZOOM = 13;

const map = createMap();
const squares = readJson("map-data");
const world = sameWorld(squares.map(({ lon }) => lon));
const most = Math.max(...squares.map(({ hours }) => hours));
const corners = [];

for (const square of squares) {
  const bounds = world.position(square).toBounds(SIDE_M);
  const label = () => popup(duration(square.hours * 3600));
  const style = { weight: 1.5, fillOpacity: 0.12 + 0.5 * Math.sqrt(square.hours / most) };
  toned(L.rectangle(bounds, style), "friends").bindPopup(label).addTo(map);
  dot(bounds.getCenter(), { tone: "friends", radius: 3 }).bindPopup(label).addTo(map); // Still shows from afar.
  corners.push(bounds.getSouthWest(), bounds.getNorthEast());
}
fit(map, corners);
map.setZoom(Math.min(map.getZoom(), DISTRICT_ZOOM), { animate: false });
