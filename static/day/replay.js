// The slider that replays a day.
import { element } from "../js/dom.js";
import { clock } from "../js/units.js";
import { zoneAt } from "./local-time.js";

const STEP_MS = 60_000;
// Played at one speed, a day would be mostly sleep. Each entry takes a fixed time on screen instead.
const PLAYED_MS = { trip: 2500, visit: 900, gap: 500 };

const bar = document.getElementById("replay");
const [playButton, slider, strip, readout] = ["button", "input", ".replay-strip", ".replay-clock"].map((part) => bar.querySelector(part));

/** The value at `x` along rows of [x, y], which are in order of x. */
function interpolated(rows, x) {
  const after = rows.findIndex((row) => row[0] > x);
  if (after <= 0) return rows.at(after)[1];
  const [[x0, y0], [x1, y1]] = [rows[after - 1], rows[after]];
  return y0 + ((y1 - y0) * (x - x0)) / (x1 - x0);
}

/** A function from the share of a path covered to the position reached. */
function walker(path) {
  let metres = 0;
  const covered = path.map((position, index) => (metres += index ? position.distanceTo(path[index - 1]) : 0));
  const [lats, lngs] = ["lat", "lng"].map((axis) => path.map((position, index) => [covered[index], position[axis]]));
  return (share) => L.latLng(interpolated(lats, share * metres), interpolated(lngs, share * metres));
}

export class Replay {
  constructor(map, drawing, onReach) {
    Object.assign(this, { map, drawing, onReach });
    const icon = L.divIcon({ className: "traveller", iconSize: [18, 18] });
    this.traveller = L.marker([0, 0], { icon, interactive: false, keyboard: false, zIndexOffset: 1000 });
    slider.oninput = () => (this.#pause(), this.#reach(this.day.startMs + slider.valueAsNumber * STEP_MS));
    playButton.onclick = () => (this.frame ? this.#pause() : this.#play());
  }

  /** Before the map is fitted, which keeps clear of the bar. */
  makeRoom(day) {
    bar.hidden = !day.entries.length;
  }

  load(day, { rewind }) {
    this.day = day;
    this.walkers = new Map(day.entries.filter(({ path }) => path).map((trip) => [trip, walker(this.drawing.positionsOf(trip))]));
    slider.max = Math.ceil((day.endMs - day.startMs) / STEP_MS) - 1;
    strip.replaceChildren(...day.entries.filter(({ kind }) => kind !== "gap").map((entry) => this.#stripe(entry)));
    if (rewind) this.moveTo(day.startMs);
    else this.#setTime(Math.min(Math.max(this.timeMs, day.startMs), day.endMs - 1));
  }

  /** Set the slider without replaying. */
  moveTo(timeMs = this.day.startMs) {
    this.#pause();
    this.traveller.remove();
    this.entry = undefined;
    this.#setTime(Math.max(timeMs, this.day.startMs));
  }

  #stripe({ kind, tone, startMs, endMs }) {
    const percent = (timeMs) => (100 * (timeMs - this.day.startMs)) / (this.day.endMs - this.day.startMs);
    const stripe = element("span", { className: `${kind} tone-${tone}` });
    Object.assign(stripe.style, { left: `${percent(startMs)}%`, right: `${100 - percent(endMs)}%` });
    return stripe;
  }

  #setTime(timeMs) {
    this.timeMs = timeMs;
    slider.value = Math.floor((timeMs - this.day.startMs) / STEP_MS);
    readout.textContent = slider.ariaValueText = clock(timeMs, zoneAt(this.day, timeMs));
  }

  #reach(timeMs) {
    this.#setTime(timeMs);
    const entry = this.day.entries.findLast(({ startMs }) => startMs <= timeMs);
    if (entry !== this.entry) this.onReach((this.entry = entry));
    if (!entry || entry.kind === "gap") return this.traveller.remove();
    const position = entry.path ? this.walkers.get(entry)(interpolated(entry.pace, timeMs)) : this.drawing.positionsOf(entry)[0];
    this.traveller.setLatLng(position).addTo(this.map);
    this.map.panInside(position, { padding: [40, 40], animate: false });
  }

  #play() {
    const lastMs = () => Math.min(this.day.endMs, this.day.entries.at(-1)?.endMs ?? 0) - 1;
    if (this.timeMs >= lastMs() - STEP_MS) this.timeMs = this.day.startMs;
    let before;
    const advance = (now) => {
      const { kind = "gap", startMs, endMs } = this.entry ?? this.day;
      const shownMs = Math.min(endMs, this.day.endMs) - Math.max(startMs, this.day.startMs);
      const stepMs = (Math.max(shownMs, STEP_MS) * (now - (before ?? now))) / PLAYED_MS[kind];
      before = now;
      // A long step out of a long visit must not jump over the short trip after it.
      this.#reach(Math.min(this.timeMs + stepMs, this.timeMs < endMs ? endMs : Infinity, lastMs()));
      if (this.timeMs >= lastMs()) this.#pause();
      else this.frame = requestAnimationFrame(advance);
    };
    this.frame = requestAnimationFrame(advance);
    playButton.ariaPressed = "true";
  }

  #pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    playButton.ariaPressed = "false";
  }
}
