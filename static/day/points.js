// A day's raw points, on request: accuracy circles on the map, and the rejected ones listed with their reasons.
import { api } from "../js/api.js";
import { correct } from "../js/corrections.js";
import { button, element } from "../js/dom.js";
import { dot, fit, popup, show, toned } from "../js/map.js";
import { showBoth } from "../js/sheet.js";
import { clock, distance } from "../js/units.js";
import { zoneAt } from "./local-time.js";

const MOST_LISTED = 50;

export class RawPoints {
  isOn = false;

  constructor(map, drawing) {
    Object.assign(this, { map, drawing, group: L.layerGroup().addTo(map) });
  }

  toggle() {
    this.isOn = !this.isOn;
    return this.load(this.day);
  }

  async load(day) {
    if (!this.isOn || day.date !== this.day?.date) this.group.clearLayers();
    this.day = day;
    const list = document.getElementById("point-list");
    document.getElementById("show-points")?.setAttribute("aria-pressed", this.isOn);
    this.loading?.abort();
    list.hidden ||= !this.isOn;
    if (!this.isOn) return;
    this.loading = new AbortController();
    const found = await api("GET", `days/${day.date}/points/`, null, { signal: this.loading.signal });
    const isFirstLook = !this.group.getLayers().length;
    this.group.clearLayers();
    const positions = found.points.map(this.drawing.world.position);
    found.points.forEach((point, index) => point.accuracy_m && this.#addCircle(point, positions[index]));
    const dots = new Map(found.points.map((point, index) => [point, this.#addDot(point, positions[index])]));
    if (isFirstLook && !day.entries.length) fit(this.map, positions);
    const rejected = found.points.filter(({ reason }) => reason).slice(0, MOST_LISTED);
    list.replaceChildren(summary(found), element("ul", { className: "list small" }, ...rejected.map((point) => this.#row(point, dots.get(point)))));
    list.hidden = !found.count;
  }

  #addCircle({ reason, accuracy_m }, position) {
    const circle = L.circle(position, { radius: accuracy_m, weight: 0.7, opacity: 0.22, fill: false, interactive: false });
    toned(circle, reason ? "error" : "neutral").addTo(this.group);
  }

  #addDot(point, position) {
    const style = point.reason ? { tone: "error", radius: 6, weight: 2.5, fillOpacity: 0 } : { tone: "accent", radius: 3.5, weight: 0, fillOpacity: 0.9 };
    return dot(position, style).bindPopup(() => this.#popup(point)).addTo(this.group);
  }

  #timeOf({ time }) {
    return clock(time, zoneAt(this.day, Date.parse(time)), { second: "2-digit" });
  }

  #popup(point) {
    const source = { gps: gettext("GPS"), wifi: gettext("Wi-Fi"), cell: gettext("Cell tower") }[point.source];
    const accuracy = point.accuracy_m ? `± ${distance(point.accuracy_m)}` : gettext("Accuracy unknown");
    return popup(this.#timeOf(point), [source, accuracy].filter(Boolean).join(" · "), point.explanation, verdictButton(point));
  }

  #row(point, marker) {
    const reveal = () => (showBoth(), show(this.map, [marker.getLatLng()], { maxZoom: this.map.getZoom(), animate: false }), marker.openPopup());
    const time = button(this.#timeOf(point), reveal, "button quiet small number");
    return element("li", {}, time, element("span", { className: "grow muted" }, point.explanation), verdictButton(point));
  }
}

function verdictButton({ time, lat, lon, reason }) {
  const [label, edit] = reason ? [gettext("Restore"), "restore_point"] : [gettext("Reject"), "reject_point"];
  return button(label, () => correct({ edit, start: time, at: { lat, lon } }));
}

function summary({ count, rejected, points }) {
  const sentences = [
    interpolate(ngettext("%s point, %s rejected.", "%s points, %s rejected.", count), [count.toLocaleString(), rejected.toLocaleString()]),
    points.length < count && gettext("Close neighbours are left off the map."),
    gettext("Click a point to reject or restore it."),
  ];
  return element("p", { className: "muted small" }, sentences.filter(Boolean).join(" "));
}
