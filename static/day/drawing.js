// A day's visits and trips on the map.
import { Crowd, fit, line, pin, popup, sameWorld, show } from "../js/map.js";

export class DayDrawing {
  constructor(map, onPick) {
    this.map = map;
    this.onPick = onPick;
    this.group = L.layerGroup().addTo(map);
    this.crowd = new Crowd(map, (count) => interpolate(ngettext("%s visit", "%s visits", count), [count]));
  }

  draw(day, { refit }) {
    const longitudes = day.entries.flatMap((entry) => entry.path?.map(([lon]) => lon) ?? entry.lon ?? []);
    this.world = sameWorld(longitudes);
    this.entries = day.entries;
    this.group.clearLayers();
    this.layers = new Map(day.entries.filter(({ kind }) => kind !== "gap").map((entry) => [entry, this.#add(entry)]));
    const everything = [...this.layers.keys()].flatMap((entry) => this.positionsOf(entry));
    if (refit) fit(this.map, everything);
    else this.map.everything = everything;
    this.crowd.show([...this.layers].filter(([{ kind }]) => kind === "visit").map(([, layer]) => layer));
  }

  /** A gap has no position of its own: it is shown by the two ends that it lies between. */
  positionsOf(entry) {
    if (entry.kind === "trip") return this.world.path(entry.path);
    if (entry.kind === "visit") return [this.world.position(entry)];
    const index = this.entries.indexOf(entry);
    const [before, after] = [this.entries[index - 1], this.entries[index + 1]];
    return [before && this.positionsOf(before).at(-1), after && this.positionsOf(after)[0]].filter(Boolean);
  }

  zoomTo(entry) {
    show(this.map, entry ? this.positionsOf(entry) : this.map.everything);
  }

  highlight(chosen) {
    this.crowd.singleOut(chosen?.kind === "visit" ? this.layers.get(chosen) : null);
    for (const [entry, layer] of this.layers) {
      if (entry.kind === "trip") {
        layer.setStyle({ weight: entry === chosen ? 7 : 4.5, opacity: !chosen || entry === chosen ? 0.9 : 0.4 });
      } else {
        layer.setZIndexOffset(entry === chosen ? 500 : 0).getElement()?.classList.toggle("selected", entry === chosen);
      }
    }
  }

  #add(entry) {
    const { tone, title } = entry;
    const positions = this.positionsOf(entry);
    const layer = entry.kind === "trip"
      ? line(positions, { tone }).bindTooltip(popup(title), { sticky: true }).addTo(this.group).bringToBack() // Beneath any points still shown.
      : pin(positions[0], { tone, title, text: entry.number?.toString() }).on("keypress", ({ originalEvent }) => originalEvent.key === "Enter" && this.onPick(entry));
    return layer.on("click", () => this.onPick(entry));
  }
}
