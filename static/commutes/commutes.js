// The Commutes page: routes as wide as they are used, or one commute with its points and waypoints.
import { on, readJson } from "../js/dom.js";
import { createMap, dot, fit, line, pin, popup, sameWorld, show, toned } from "../js/map.js";
import { followPanel } from "../js/panel.js";
import { showBoth } from "../js/sheet.js";
import { distance, duration } from "../js/units.js";

const [THINNEST_PX, WIDEST_PX] = [2, 11];
const OPACITY = 0.85;
const SAME_END_M = 500;

const map = createMap();
const drawing = L.layerGroup().addTo(map);
const lines = new Map();
let framed = null;

function draw() {
  const { routes = [], commute, other, position, ends, names } = readJson("map-data");
  const paths = commute ? [commute.path] : routes.map(({ path }) => path);
  const world = sameWorld(paths.flat().map(([lon]) => lon));
  drawing.clearLayers();
  lines.clear();
  // The most used come first, so the thinner lie on top and can be seen where they share a road.
  for (const route of routes) lines.set(route.id, routeLine(route, world).addTo(drawing));
  if (commute) drawCommute(commute, world);
  if (other) line(world.path(other), { tone: "warning", weight: 6, dashArray: "1 11", interactive: false }).addTo(drawing);
  if (position) pin(world.position(position), { tone: position.mode, title: gettext("Your latest position") }).addTo(drawing);
  drawEnds(paths.map(world.path), ends, names);
  // Paging through the list, or choosing another time, leaves the map where it was put.
  const shown = JSON.stringify(paths[0]);
  if (shown !== framed) fit(map, paths.flatMap(world.path));
  framed = shown;
  if (new URLSearchParams(location.search).has("page")) document.getElementById("each-commute")?.scrollIntoView({ block: "nearest" });
}

function routeLine(route, world) {
  const weight = THINNEST_PX + (WIDEST_PX - THINNEST_PX) * route.share;
  const title = route.letter ? interpolate(gettext("Route %s"), [route.letter]) : gettext("A rare route");
  const count = interpolate(ngettext("%s commute", "%s commutes", route.commutes), [route.commutes]);
  const figures = `${distance(route.distance_m)} · ${duration(route.typical_s)}`;
  return line(world.path(route.path), { tone: route.tone, weight, opacity: OPACITY, dashArray: null })
    .bindTooltip(() => popup(title, count, figures, !route.fitted && gettext("Not fitted")), { sticky: true })
    .on("click", () => toggle(route.id));
}

function drawCommute({ path, points, waypoints }, world) {
  line(world.path(path), { tone: "info", weight: 5, interactive: false }).addTo(drawing);
  for (const point of points) {
    const tone = point.reason ? "error" : "accent";
    const ring = { radius: point.accuracy_m ?? 0, weight: 0.8, opacity: 0.4, fill: false, interactive: false };
    toned(L.circle(world.position(point), ring), point.reason ? "error" : "neutral").addTo(drawing);
    const accuracy = point.accuracy_m ? `± ${distance(point.accuracy_m)}` : gettext("Accuracy unknown");
    dot(world.position(point), { tone, radius: 4, fillOpacity: 1 }).bindTooltip(() => popup(accuracy, point.explanation)).addTo(drawing);
  }
  for (const [lon, lat] of waypoints) {
    dot(world.position({ lat, lon }), { tone: "out", radius: 9, weight: 3, fillOpacity: 0, interactive: false }).addTo(drawing);
  }
}

/** After a move or a new job, the routes have more than two ends. */
function drawEnds(paths, roles, names) {
  [paths.map((path) => path[0]), paths.map((path) => path.at(-1))].forEach((latLngs, end) => {
    const title = roles ? { home: gettext("Home"), work: gettext("Work") }[roles[end]] : names[end];
    const look = roles ? { tone: roles[end] } : { tone: "accent", text: String(end + 1) };
    const apart = latLngs.filter((latLng) => latLngs.find((other) => other.distanceTo(latLng) < SAME_END_M) === latLng);
    for (const latLng of apart) pin(latLng, { title, ...look }).bindPopup(popup(title)).addTo(drawing);
  });
}

/** Single out one route, or bring the others back. Returns whether it is now singled out. */
function toggle(id) {
  const isOn = lines.get(id).options.opacity !== 1;
  lines.forEach((route, its) => route.setStyle({ opacity: !isOn ? OPACITY : its === id ? 1 : 0.15 }));
  for (const button of document.querySelectorAll("[data-route]")) button.ariaPressed = String(isOn && button.dataset.route === id);
  return isOn;
}

on("click", "[data-route]", ({ dataset }) => {
  if (!toggle(dataset.route)) return;
  showBoth();
  show(map, lines.get(dataset.route).getLatLngs());
});

followPanel(draw);
