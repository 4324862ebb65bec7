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
    const hadFocus = list.contains(document.activeElement);
    const picker = this.#picker(found.points, positions);
    list.replaceChildren(summary(found), picker, element("ul", { className: "list small" }, ...rejected.map((point) => this.#row(point, dots.get(point)))));
    list.hidden = !found.count;
    if (hadFocus) picker.querySelector("input").focus();
  }

  /** A slider through the points, for a keyboard, or a finger that cannot hit a dot. */
  #picker(points, positions) {
    if (!points.length) return "";
    const slider = element("input", { type: "range", max: points.length - 1, ariaLabel: gettext("Point") });
    slider.value = Math.max(points.findIndex(({ time }) => time === this.pickedTime), 0);
    const picker = element("div", { className: "point-picker small" }, slider, element("span"), element("span"));
    const ring = dot(positions[0], { tone: "accent", radius: 11, weight: 3, fillOpacity: 0, interactive: false });
    const describe = () => {
      const point = points[slider.value];
      slider.ariaValueText = picker.children[1].textContent = `${this.#timeOf(point)} · ${sourceOf(point)}`;
      picker.lastChild.replaceWith(verdictButton(point, point.reason ? gettext("Restore this point") : gettext("Reject this point")));
    };
    slider.oninput = () => {
      this.pickedTime = points[slider.value].time;
      describe();
      ring.setLatLng(positions[slider.value]).addTo(this.group);
      this.map.panInside(ring.getLatLng(), { padding: [60, 60], animate: false });
    };
    describe();
    return picker;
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
    return popup(this.#timeOf(point), sourceOf(point), point.explanation, verdictButton(point));
  }

  #row(point, marker) {
    const reveal = () => (showBoth(), show(this.map, [marker.getLatLng()], { maxZoom: this.map.getZoom(), animate: false }), marker.openPopup());
    const time = button(this.#timeOf(point), reveal, "button quiet small number");
    return element("li", {}, time, element("span", { className: "grow muted" }, point.explanation), verdictButton(point));
  }
}

function sourceOf(point) {
  const source = { gps: gettext("GPS"), wifi: gettext("Wi-Fi"), cell: gettext("Cell tower") }[point.source];
  const accuracy = point.accuracy_m ? `± ${distance(point.accuracy_m)}` : gettext("Accuracy unknown");
  return [source, accuracy].filter(Boolean).join(" · ");
}

function verdictButton({ time, lat, lon, reason }, label = reason ? gettext("Restore") : gettext("Reject")) {
  return button(label, () => correct({ edit: reason ? "restore_point" : "reject_point", start: time, at: { lat, lon } }));
}

function summary({ count, rejected, points }) {
  const sentences = [
    interpolate(ngettext("%s point, %s rejected.", "%s points, %s rejected.", count), [count.toLocaleString(), rejected.toLocaleString()]),
    points.length < count && gettext("Close neighbours are left off the map."),
    gettext("Pick one on the map or with the slider."),
  ];
  return element("p", { className: "muted small" }, sentences.filter(Boolean).join(" "));
}
