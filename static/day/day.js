// The day page: keeps the list, the map and the URL's fragment on the same entry.
import { on, readJson } from "../js/dom.js";
import { createMap } from "../js/map.js";
import { followPanel, openInPanel } from "../js/panel.js";
import { showBoth } from "../js/sheet.js";
import { DayDrawing } from "./drawing.js";
import { edits } from "./edits.js";
import { RawPoints } from "./points.js";
import { Replay } from "./replay.js";

const map = createMap();
const drawing = new DayDrawing(map, (entry) => select(entry, { scroll: true }));
const replay = new Replay(map, drawing, (entry) => mark(entry, { scroll: true }));
const points = new RawPoints(map, drawing);
let day;
let marked;

const entryOf = (node) => day.entries.find(({ id }) => id === node.closest("[data-entry]")?.dataset.entry);

/** A fragment names a moment, so it still finds its entry after that has been retimed or merged. */
function entryInUrl() {
  const moment = Number(location.hash.match(/^#at-(-?\d+)$/)?.[1]);
  return day.entries.find(({ startMs, endMs }) => startMs <= moment && moment < endMs);
}

function draw({ isNewView }) {
  const wasEmpty = !day?.entries.length;
  day = readJson("day-data");
  for (const span of [day, ...day.entries]) Object.assign(span, { startMs: Date.parse(span.start), endMs: Date.parse(span.end) });
  replay.makeRoom(day);
  drawing.draw(day, { refit: isNewView || wasEmpty });
  replay.load(day, { rewind: isNewView });
  points.load(day);
  mark(entryInUrl(), { scroll: isNewView });
  if (isNewView && marked) {
    drawing.zoomTo(marked);
    replay.moveTo(marked.startMs);
  }
}

function mark(entry, { scroll = false } = {}) {
  marked = entry;
  drawing.highlight(entry);
  for (const row of document.querySelectorAll("[data-entry]")) {
    const isMarked = row.dataset.entry === entry?.id;
    row.classList.toggle("selected", isMarked);
    row.querySelector(".entry-row").ariaExpanded = String(isMarked);
    row.querySelector(".entry-actions").hidden = !isMarked;
    if (isMarked && scroll) row.scrollIntoView({ block: "nearest" });
  }
}

function select(entry, options) {
  history.replaceState(null, "", entry ? `#${entry.id}` : location.pathname);
  replay.moveTo(entry?.startMs);
  showBoth();
  mark(entry, options);
}

on("click", ".entry-row", (row) => {
  const entry = entryOf(row);
  select(entry === marked ? undefined : entry, { scroll: true });
  drawing.zoomTo(marked);
});

on("click", "[data-edit]", (control) => {
  control.closest("[popover]")?.hidePopover();
  edits[control.dataset.edit]({ map, day, entry: entryOf(control), value: control.value });
});

on("click", "#show-points", () => points.toggle());

on("submit", "#go-to-day", (form, event) => {
  event.preventDefault();
  openInPanel(`${form.action}${form.elements.date.value}/`);
});

addEventListener("hashchange", () => mark(entryInUrl(), { scroll: true }));

addEventListener("keydown", (event) => {
  const link = document.getElementById({ ArrowLeft: "day-before", ArrowRight: "day-after" }[event.key]);
  const hasOwnArrows = event.target.closest("input, textarea, dialog, .map");
  if (link && !hasOwnArrows && !event.altKey && !event.ctrlKey && !event.metaKey && !event.shiftKey) openInPanel(link.href);
});

followPanel(draw);
