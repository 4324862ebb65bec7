// The Flights page: one great-circle arc for each pair of airports, and a dot for each airport.
import { element, on, readJson } from "../js/dom.js";
import { createMap, dot, fit, line, popup, sameWorld, show } from "../js/map.js";
import { followPanel } from "../js/panel.js";
import { showBoth } from "../js/sheet.js";

const MOST_LABELLED = 20;
const ARC = { weight: 2.5, opacity: 0.8 };

const map = createMap({ zoomSnap: 0.25 }); // At this scale, a whole step of zoom is a continent too many.
const drawing = L.layerGroup().addTo(map);
const arcs = new Map();

function draw({ isNewView }) {
  const data = readJson("map-data");
  const paths = Object.entries(data.arcs);
  const world = sameWorld(paths.flatMap(([, path]) => path.map(([lon]) => lon)));
  const wasEmpty = !arcs.size;
  drawing.clearLayers();
  arcs.clear();
  for (const [key, path] of paths) {
    arcs.set(key, line(world.path(path), { tone: "flight", dashArray: null, ...ARC }).on("click", () => select(key)).addTo(drawing));
  }
  const ends = [...arcs.values()].flatMap((arc) => [arc.getLatLngs()[0], arc.getLatLngs().at(-1)]);
  data.airports.forEach((airport, rank) => {
    // Flights right round the world leave some airport at both edges of the map.
    const copies = new Map(ends.filter((end) => end.distanceTo([airport.lat, airport.lon]) < 200).map((end) => [Math.round(end.lng), end]));
    for (const position of copies.values()) airportDot(airport, position, rank < MOST_LABELLED).addTo(drawing);
  });
  if (isNewView || wasEmpty) fit(map, [...arcs.values()].flatMap((arc) => arc.getLatLngs()));
}

function airportDot({ code, name, town, flights }, position, isLabelled) {
  const count = interpolate(ngettext("%s flight", "%s flights", flights), [flights]);
  const label = { permanent: isLabelled, direction: "top", offset: [0, -1], className: "airport-code" };
  return dot(position, { tone: "flight", radius: 4.5, fillOpacity: 1 })
    .bindTooltip(element("span", {}, code), label)
    .bindPopup(() => popup(`${code} · ${name}`, town, count));
}

function select(key) {
  arcs.forEach((arc, its) => arc.setStyle(its === key ? { weight: 4.5, opacity: 1 } : { ...ARC, opacity: 0.3 }));
  for (const flight of document.querySelectorAll(".flight")) flight.classList.toggle("selected", flight.dataset.arc === key);
}

on("click", ".flight-ends", (button) => {
  const { arc } = button.closest(".flight").dataset;
  select(arc);
  showBoth();
  show(map, arcs.get(arc).getLatLngs());
});

followPanel(draw);
