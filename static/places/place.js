// One place on the map.
import { on, readJson } from "../js/dom.js";
import { createMap, fit, pin, popup, toned } from "../js/map.js";
import { followPanel } from "../js/panel.js";
import { edits } from "./edits.js";

const map = createMap();
const drawing = L.layerGroup().addTo(map);
let place;

function draw() {
  const before = place;
  place = readJson("map-data");
  const [latLng, tone] = [L.latLng(place.lat, place.lon), place.role || place.category || "place"];
  drawing.clearLayers();
  toned(L.circle(latLng, { radius: place.radius_m, weight: 1.5, fillOpacity: 0.12, interactive: false }), tone).addTo(drawing);
  pin(latLng, { tone, title: place.name }).bindPopup(popup(place.name)).addTo(drawing);
  map.everything = [latLng];
  if (!before || !map.getBounds().contains(latLng)) fit(map, [latLng]);
}

on("click", "[data-edit]", (item) => {
  item.closest("[popover]")?.hidePopover();
  return edits[item.dataset.edit](place, map);
});

followPanel(draw);
