// The question about downloading maps, and the download's progress. The server words both: see templates/maps.
import { api, request } from "./api.js";
import { on } from "./dom.js";
import { lookSoon } from "./progress.js";
import { toast } from "./toast.js";

// How soon each state is looked at again. The others change only by an answer.
const LOOK_AGAIN_MS = { running: 1500, retrying: 10_000, done: 60_000 };
const ANSWERS = { yes: ["PUT", { download: true }], no: ["PUT", { download: false }], remove: ["DELETE"] };
const CLOSED_NOTICE = "closed-map-notice";

const shown = () => document.querySelector("[data-map-state]")?.dataset ?? {};
let timer;
let latest;

async function look() {
  clearTimeout(timer);
  const before = { ...shown() };
  const asked = (latest = request("/map-areas/", { signal: AbortSignal.timeout(30_000) }).then((response) => response.text()));
  const html = await asked.catch(() => null); // A banner says so if the server is down.
  if (asked !== latest) return;
  if (html) show(new DOMParser().parseFromString(html, "text/html"));
  if (before.mapState !== shown().mapState || before.mapBytes !== shown().mapBytes) {
    document.dispatchEvent(new Event("maps-changed"));
    lookSoon(); // Names and routes follow.
  }
  schedule();
}

function show(parts) {
  for (const place of document.querySelectorAll("[data-map-areas]")) {
    const part = parts.getElementById(place.dataset.mapAreas).cloneNode(true);
    Idiomorph.morph(place, [...part.childNodes], { morphStyle: "innerHTML" });
  }
}

function schedule() {
  const { mapState } = shown();
  document.getElementById("map-areas-notice")?.classList.toggle("closed", sessionStorage.getItem(CLOSED_NOTICE) === mapState);
  if (mapState in LOOK_AGAIN_MS) timer = setTimeout(() => document.hidden || look(), LOOK_AGAIN_MS[mapState]);
}

const follow = () => shown().mapState in LOOK_AGAIN_MS && !document.hidden && look();

on("click", "[data-map-answer]", async (button) => {
  const { mapAnswer, says } = button.dataset;
  const [method, body] = ANSWERS[mapAnswer];
  const dialog = button.closest("dialog");
  try {
    await api(method, "map-areas/", body);
  } finally {
    dialog?.close(); // It would hide the progress, or the toast that says what went wrong.
  }
  sessionStorage.removeItem(CLOSED_NOTICE);
  if (says) toast(says);
  await look();
  document.dispatchEvent(new Event("maps-answered"));
});

on("click", "[data-opens-maps]", async (button) => {
  button.closest("[popover]")?.hidePopover();
  await look();
  document.getElementById("map-areas-dialog").showModal();
});

on("click", "[data-closes-map-notice]", () => {
  sessionStorage.setItem(CLOSED_NOTICE, shown().mapState);
  document.getElementById("map-areas-notice").classList.add("closed");
});

document.addEventListener("results-changed", follow); // New places may need new squares.
document.addEventListener("visibilitychange", follow);
schedule();
