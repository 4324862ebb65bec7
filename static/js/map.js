// The map that every page shares, and what is drawn on it. Positions are {lat, lon}; paths are [[lon, lat], ...].
import { element } from "./dom.js";
import { addBaseMap } from "./map/base.js";
import { darkMode, toneColour } from "./map/colours.js";
import { usesMiles } from "./units.js";

export { Crowd } from "./map/crowd.js";
export { sameWorld } from "./map/date-line.js";
export { toneColour };

const CLOSEST_FIT_ZOOM = 16;
const CLOSEST_PLACES_ZOOM = 14; // A lone place needs its town around it.
const BELOW_NOTICE_PX = 64; // A notice may come after the map is fitted, so there is always room for one.
const NARROW_PX = 480;
const REGIONS = [{ radiusM: 15_000, share: 0.85 }, { radiusM: 60_000, share: 0.7 }];

/** The map of partials/map.html. Its "Show everything" button fits `map.everything`, which `fit` sets. */
export function createMap(options = {}) {
  const container = document.getElementById("map");
  const renderer = L.canvas({ tolerance: L.Browser.mobile ? 10 : 4, padding: 0.3 });
  const map = L.map(container, { renderer, zoomControl: false, minZoom: 1, maxZoom: 19, ...options }).setView([30, 10], 2);
  map.attributionControl.setPrefix(false);
  L.control.scale({ maxWidth: container.clientWidth < NARROW_PX ? 70 : 100, metric: !usesMiles, imperial: usesMiles }).addTo(map);
  addBaseMap(map);

  const tools = { "zoom-in": () => map.zoomIn(), "zoom-out": () => map.zoomOut(), fit: () => show(map, map.everything ?? []) };
  for (const [name, run] of Object.entries(tools)) document.getElementById(`map-${name}`).onclick = run;
  new ResizeObserver(() => map.invalidateSize()).observe(container);
  darkMode.addEventListener("change", () => map.eachLayer((layer) => layer.recolour?.()));
  return map;
}

/** Bring some Leaflet positions into view, and remember them as everything that the map shows. */
export function fit(map, latLngs) {
  map.everything = latLngs;
  show(map, latLngs, { animate: false });
}

/** As `fit`, but where most of the time is spent in one region, show that, so that a holiday does not shrink it to a dot. */
export function fitPlaces(map, places, world) {
  const seconds = (some) => some.reduce((sum, place) => sum + place.seconds, 0);
  const longest = places.reduce((one, other) => (other.seconds > one.seconds ? other : one), places[0]);
  const within = (radiusM) => places.filter((place) => world.position(place).distanceTo(world.position(longest)) < radiusM);
  const region = REGIONS.find(({ radiusM, share }) => seconds(within(radiusM)) >= share * seconds(places));
  map.everything = places.map(world.position);
  show(map, (region ? within(region.radiusM) : places).map(world.position), { animate: false, maxZoom: CLOSEST_PLACES_ZOOM });
}

/** Bring some Leaflet positions into view, clear of the controls. */
export function show(map, latLngs, options = {}) {
  if (!latLngs.length) return;
  map.invalidateSize();
  const margin = Math.min(80, map.getSize().y / 9);
  const covered = map.getContainer().parentElement.querySelector(".map-footer")?.offsetHeight ?? 0;
  const padding = { paddingTopLeft: [margin, Math.max(margin + 15, BELOW_NOTICE_PX)], paddingBottomRight: [margin + 20, margin + covered] };
  map.fitBounds(L.latLngBounds(latLngs), { maxZoom: CLOSEST_FIT_ZOOM, ...padding, ...options });
}

/** A copy of one of the icons in partials/map.html: that of a role, a mode or a category. */
export const symbol = (tone) => document.getElementById("symbols").content.querySelector(`[data-tone="${tone}"] svg`).cloneNode(true);

/** A marker that takes focus, for the few things that matter most. It shows `text`, or else its tone's icon. */
export function pin(latLng, { tone, title, text, ...options }) {
  const html = element("span", { className: `pin tone-${tone}` }, text ?? symbol(tone));
  const label = text ? `${text} ${title}` : title;
  const marker = L.marker(latLng, { icon: L.divIcon({ html, className: "", iconSize: [32, 32], popupAnchor: [0, -12] }), title, label, tone, ...options });
  return marker.on("add", () => (marker.getElement().ariaLabel = label));
}

/** A circle on the canvas, of which there can be thousands. */
export function dot(latLng, { tone, ...options }) {
  const circle = L.circleMarker(latLng, { radius: 6, weight: 1.5, fillOpacity: 0.55, tone, ...options });
  return toned(circle, tone);
}

/** A line on the canvas. Walks are dotted, and flights and unknown modes dashed, so that colour is not the only sign. */
export function line(latLngs, { tone, ...options }) {
  const dashArray = { walk: "0.1 8", run: "0.1 8", flight: "10 9", unknown: "5 9" }[tone];
  return toned(L.polyline(latLngs, { weight: 4.5, opacity: 0.9, dashArray, ...options }), tone);
}

/** Give a Leaflet path the colour of a tone, in light and in dark. */
export function toned(path, tone) {
  path.recolour = () => path.setStyle({ color: toneColour(tone) });
  return path.recolour();
}

/** Content for bindPopup or bindTooltip, which would take a plain string for markup. Lines are text or elements. */
export function popup(title, ...lines) {
  const rows = lines.filter(Boolean).map((row) => (typeof row === "string" ? element("span", { className: "muted" }, row) : row));
  return element("div", { className: "stack tight" }, element("strong", {}, title), ...rows);
}
