// The map page: a circle for each place, which grows with the time spent there, and a pin for each home and workplace.
import { element, on, readJson } from "../js/dom.js";
import { Crowd, createMap, dot, fit, fitPlaces, pin, popup, sameWorld, show } from "../js/map.js";
import { followPanel } from "../js/panel.js";
import { showBoth } from "../js/sheet.js";
import { duration } from "../js/units.js";
import { showFriends } from "../together/friends.js";
import { changePeriod, movePeriod } from "./periods.js";

const [SMALLEST_RADIUS_PX, LARGEST_RADIUS_PX] = innerWidth > 760 ? [5, 40] : [4, 28];
const LARGE_RADIUS_PX = 12; // A larger circle is pale, and is not merged with its neighbours...
const MOST_LARGE = 12; // ...if it is one of this many.
const ON_CIRCLE_PX = 4; // This far outside a circle is still on it...
const PIN_RADIUS_PX = 16; // ...and where there is none, a pin takes one that it touches.

const map = createMap();
const crowd = new Crowd(map, (count) => interpolate(ngettext("%s place", "%s places", count), [count]));
const layers = new Map();
const targetLabel = L.tooltip({ direction: "top", offset: [0, -28] });
let data;
let isMovingPin = false;

function draw({ isNewView }) {
  if (isMovingPin) return; // New points would take the pin out of the person's hand.
  data = readJson("map-data") ?? { places: [], periods: [] };
  const wasEmpty = !layers.size;
  const world = sameWorld([...data.places, ...data.periods].map(({ lon }) => lon));
  layers.clear();
  // The largest come first, so the smaller lie on top and can be clicked.
  for (const place of data.places) layers.set(place.key, placeCircle(place, world.position(place)));
  for (const period of data.periods) layers.set(period.id, periodPin(period, world.position(period), data.places));
  if (isNewView || wasEmpty) frame(data, world);
  crowd.show([...layers.values()], (layer, rank) => rank < MOST_LARGE && layer.options.radius > LARGE_RADIUS_PX);
}

function frame({ places, periods }, world) {
  if (places.length) fitPlaces(map, places, world);
  else fit(map, periods.map(world.position));
}

function placeCircle(place, latLng) {
  const share = place.seconds / data.places[0].seconds || 0;
  const radius = SMALLEST_RADIUS_PX + (LARGEST_RADIUS_PX - SMALLEST_RADIUS_PX) * Math.sqrt(share);
  const style = { radius, fillOpacity: radius > LARGE_RADIUS_PX ? 0.2 : 0.6 };
  const circle = dot(latLng, { tone: place.role || place.category || "place", title: place.name, ...style });
  return circle.bindPopup(() => placePopup(place)).on("popupopen", () => markRow(place.key)).on("popupclose", () => markRow(null));
}

function placePopup(place, ...notes) {
  const visits = interpolate(ngettext("%s visit", "%s visits", place.visits), [place.visits]);
  const href = `${data.places_url}${place.key}/`;
  const link = element("a", { className: "button small", href }, gettext("Open this place"));
  return popup(place.name, `${duration(place.seconds)} · ${visits}`, ...notes, link);
}

function periodPin(period, latLng, places) {
  const title = [period.role === "home" ? gettext("Home") : gettext("Work"), period.dates].filter(Boolean).join(", ");
  const marker = pin(latLng, { tone: period.role, title, draggable: true, autoPan: true, zIndexOffset: period.until ? 0 : 100 });
  const place = places.find(({ key }) => key === period.place);
  const advice = gettext("Drag the pin to correct it.");
  marker.bindPopup(() => (place ? placePopup(place, advice) : popup(title, advice)));
  marker.on("add", () => marker.getElement().classList.toggle("faded", Boolean(period.until)));
  return makeMovable(marker, period);
}

function makeMovable(marker, period) {
  // A finger that lands on the pin is panning the map, unless it has tapped the pin first.
  const decide = ({ pointerType }) => marker.dragging[pointerType === "mouse" || marker.isPopupOpen() ? "enable" : "disable"]();
  marker.on("add", () => marker.getElement().addEventListener("pointerdown", decide, { capture: true }));
  marker.on("dragstart", () => (isMovingPin = true));
  marker.on("drag", () => {
    const place = map.placeUnder(marker.getLatLng());
    if (place) targetLabel.setLatLng(layers.get(place.key).getLatLng()).setContent(element("strong", {}, place.name)).addTo(map);
    else targetLabel.remove();
  });
  return marker.on("dragend", async () => {
    const { lat, lng } = marker.getLatLng().wrap();
    const place = map.placeUnder(marker.getLatLng());
    if (place) marker.setLatLng(layers.get(place.key).getLatLng());
    try {
      if (!place || place.key !== period.place) await movePeriod(period, place ?? { lat, lon: lng });
    } finally {
      targetLabel.remove();
      isMovingPin = false;
      draw({ isNewView: false });
    }
  });
}

/** The place whose circle is drawn at a position, however far off its centre is on the ground. */
map.placeUnder = (latLng) => {
  const point = map.latLngToLayerPoint(latLng);
  const circles = data.places.filter(({ key }) => map.hasLayer(layers.get(key))).map((place) => {
    const circle = layers.get(place.key);
    const apart = point.distanceTo(map.latLngToLayerPoint(circle.getLatLng()));
    return { place, apart, outside: Math.max(apart - circle.getRadius(), ON_CIRCLE_PX) };
  });
  const touched = circles.filter(({ outside }) => outside <= PIN_RADIUS_PX);
  return touched.sort((one, other) => one.outside - other.outside || one.apart - other.apart)[0]?.place;
};

function markRow(key) {
  document.querySelector(".ranked[aria-current]")?.removeAttribute("aria-current");
  const row = document.getElementById(`place-${key}`);
  row?.setAttribute("aria-current", "true");
  row?.scrollIntoView({ block: "nearest" });
}

function goTo(layer) {
  showBoth();
  show(map, [layer.getLatLng()], { maxZoom: Math.max(map.getZoom(), 14), animate: false });
  crowd.singleOut(layer);
  layer.openPopup();
}

on("click", "[data-place]", ({ dataset }) => goTo(layers.get(dataset.place)));
on("click", "[data-period]", ({ dataset }) => goTo(layers.get(dataset.period)));
on("click", "[data-sets]", ({ dataset }) => changePeriod(map, dataset.sets, data.periods.find(({ id }) => id === dataset.for)));

followPanel(draw);
showFriends(map);
