// Pins and dots that would overlap, merged into one badge with their count.
import { button, element } from "../dom.js";
import { toneColour } from "./colours.js";

const MERGE_WITHIN_PX = { few: 36, many: 60 }; // Hundreds of badges side by side would hide the map.
const CLEAR_OF_PINS_PX = 32;
const FEW = 200; // Up to this many are all on the map, for the keyboard to reach. More are drawn as they come into view.
const MOST_LISTED = 50;

/** Shows layers made by `pin` and `dot`, each with a `title`. `describe(count)` words a badge, as in "3 places". */
export class Crowd {
  #drawn = new Map();

  constructor(map, describe) {
    Object.assign(this, { map, describe });
    this.show([]);
    map.on("moveend", () => this.#draw());
  }

  /** Home, work and any that `standsOut` never merge, and a badge steps aside for their pins. */
  show(layers, standsOut = () => false) {
    const isApart = (layer, index) => ["home", "work"].includes(layer.options.tone) || standsOut(layer, index);
    this.apart = layers.filter(isApart);
    this.layers = layers.filter((layer, index) => !isApart(layer, index));
    this.single = null;
    this.#merge();
  }

  /** Keep this one out of any badge, in place of the one before. */
  singleOut(layer = null) {
    if (this.apart.includes(layer)) layer = null;
    if (layer === this.single) return;
    this.single = layer;
    this.#merge();
  }

  #merge() {
    this.merging = this.layers.filter((layer) => layer !== this.single);
    // The index knows only one world, and these may lie on both sides of the date line.
    const bounds = L.latLngBounds(this.merging.map((layer) => layer.getLatLng()));
    this.middleLng = bounds.isValid() ? bounds.getCenter().lng : 0;
    const points = this.merging.map((layer, index) => {
      const { lat, lng } = layer.getLatLng();
      return { type: "Feature", properties: { index }, geometry: { type: "Point", coordinates: [lng - this.middleLng, lat] } };
    });
    this.withinPx = MERGE_WITHIN_PX[this.layers.length <= FEW ? "few" : "many"];
    this.index = new Supercluster({ radius: this.withinPx, extent: 256, maxZoom: this.map.getMaxZoom() }).load(points);
    this.#draw();
  }

  #draw() {
    const unmerged = [...this.apart, this.single].filter(Boolean);
    const pins = unmerged.filter((layer) => layer instanceof L.Marker);
    const wanted = new Map(unmerged.map((layer) => [layer, layer]));
    for (const { properties, geometry } of this.index.getClusters(this.#box(), Math.floor(this.map.getZoom()))) {
      if (!properties.cluster) {
        wanted.set(this.merging[properties.index], this.merging[properties.index]);
        continue;
      }
      const members = this.index.getLeaves(properties.cluster_id, Infinity).map((leaf) => leaf.properties.index).sort((a, b) => a - b);
      const layers = members.map((index) => this.merging[index]);
      const latLng = this.#clearOf(pins, L.latLng(geometry.coordinates[1], geometry.coordinates[0] + this.middleLng));
      const key = layers.map(L.stamp).join(); // A badge that stays keeps its focus.
      wanted.set(key, this.#drawn.get(key)?.setLatLng(latLng) ?? this.#badge(latLng, layers));
    }
    for (const [key, layer] of this.#drawn) if (!wanted.has(key)) layer.remove();
    for (const [key, layer] of wanted) if (!this.#drawn.has(key)) layer.addTo(this.map).recolour?.();
    this.#drawn = wanted;
  }

  #box() {
    if (this.merging.length <= FEW) return [-180, -90, 180, 90];
    const view = this.map.getBounds().pad(0.25);
    const [west, east] = [view.getWest(), view.getEast()].map((lng) => Math.min(Math.max(lng - this.middleLng, -180), 180));
    return [west, view.getSouth(), east, view.getNorth()];
  }

  #clearOf(pins, latLng) {
    let point = this.map.project(latLng);
    for (const centre of pins.map((pin) => this.map.project(pin.getLatLng()))) {
      const apartPx = point.distanceTo(centre);
      const away = apartPx > 1 ? point.subtract(centre).divideBy(apartPx) : L.point(0.8, 0.6);
      if (apartPx < CLEAR_OF_PINS_PX) point = centre.add(away.multiplyBy(CLEAR_OF_PINS_PX));
    }
    return this.map.unproject(point);
  }

  #badge(latLng, layers) {
    const count = layers.length.toLocaleString(document.documentElement.lang, { notation: "compact" });
    const html = element("span", { className: "crowd" }, element("span", {}, count));
    const title = this.describe(layers.length);
    const badge = L.marker(latLng, { icon: L.divIcon({ html, className: "", iconSize: [32, 32] }), title, zIndexOffset: -100 });
    badge.recolour = () => (html.style.background = ringOf(layers));
    const open = () => this.#open(badge, layers, title);
    badge.on("add", () => (badge.getElement().ariaLabel = title));
    return badge.on("click", open).on("keypress", ({ originalEvent }) => {
      if (!["Enter", " "].includes(originalEvent.key)) return;
      originalEvent.preventDefault();
      open();
    });
  }

  /** Go closer, or list those that no zoom would part. */
  #open(badge, layers, title) {
    const { map } = this;
    const bounds = L.latLngBounds(layers.map((layer) => layer.getLatLng()));
    const [corner, opposite] = [bounds.getNorthWest(), bounds.getSouthEast()].map((latLng) => map.project(latLng, map.getMaxZoom()));
    if (map.getZoom() < map.getMaxZoom() && corner.distanceTo(opposite) > this.withinPx) {
      const fitting = map.getBoundsZoom(bounds, false, map.getSize().multiplyBy(0.4));
      map.getContainer().focus({ preventScroll: true }); // The badge is about to go.
      return map.setView(bounds.getCenter(), Math.max(fitting, map.getZoom() + 1));
    }
    const choose = (layer) => () => {
      map.closePopup();
      this.singleOut(layer);
      layer.fire("click", { latlng: layer.getLatLng() });
      (layer instanceof L.Marker ? layer.getElement() : map.getContainer())?.focus({ preventScroll: true });
    };
    const rows = layers.slice(0, MOST_LISTED).map((layer) => button(layer.options.label ?? layer.options.title, choose(layer), "menu-item"));
    const list = element("div", { className: "crowd-list" }, ...rows);
    map.openPopup(element("div", { className: "stack tight" }, element("strong", {}, title), list), badge.getLatLng(), { offset: [0, -6] });
    rows[0].focus({ preventScroll: true });
  }
}

/** Each tone takes its share of the badge's rim. */
function ringOf(layers) {
  const counts = new Map();
  for (const { options } of layers) counts.set(options.tone, (counts.get(options.tone) ?? 0) + 1);
  let done = 0;
  const turn = () => `${done / layers.length}turn`;
  const arcs = [...counts].map(([tone, count]) => `${toneColour(tone)} ${turn()} ${((done += count), turn())}`);
  return `conic-gradient(${arcs})`;
}
