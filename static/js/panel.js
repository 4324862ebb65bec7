// The panel of layouts/map.html: swapped in place, so that the map stays, while the URL and Back still work.
import { request } from "./api.js";
import { on } from "./dom.js";
import { followResults } from "./progress.js";
import "./sheet.js";

const panel = document.getElementById("panel");
const view = () => location.pathname + location.search;
let draw = () => {};
let shown = { view: view(), html: panel.innerHTML };
let loading = null;

/** Call `drawMap({isNewView})` now and after each swap. `isNewView` is false when the same URL was only refreshed. */
export function followPanel(drawMap) {
  draw = drawMap;
  draw({ isNewView: true });
  followResults(() => !loading && !isInUse() && load(view(), { isUnasked: true }));
  document.addEventListener("maps-answered", () => loading || refreshPanel());
}

// Nothing is swapped from under someone's hands.
const isInUse = () => document.querySelector("dialog[open], :popover-open, .picking, .leaflet-dragging, .leaflet-popup");

export const refreshPanel = () => load(view());

/** Go to another URL of the same page. */
export const openInPanel = (url) => load(url, { isNavigation: true });

/** Show a form's results while someone types in it. The form stays as it is, and Back undoes the whole search. */
export function searchInPanel(form, { isRefinement }) {
  return load(urlOf(form), { isNavigation: true, isRefinement, kept: form.closest("#panel > *") });
}

function urlOf(form) {
  const url = new URL(form.action);
  url.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  return url;
}

async function load(url, { isNavigation = false, isRefinement = false, isUnasked = false, kept = null } = {}) {
  loading?.abort();
  const mine = (loading = new AbortController());
  panel.ariaBusy = String(!isUnasked);
  try {
    const response = await request(url, { signal: mine.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!page.getElementById("panel")) return location.assign(url);
    if (isUnasked && isInUse()) return false;
    if (isNavigation && response.url !== location.href) history[isRefinement ? "replaceState" : "pushState"](null, "", response.url);
    document.querySelector(":popover-open")?.hidePopover();
    swap(page, kept);
  } finally {
    if (loading === mine) [loading, panel.ariaBusy] = [null, null];
  }
}

function swap(page, kept) {
  const fresh = page.getElementById("panel");
  const isNewView = view() !== shown.view;
  const [focused, scrollTop] = [document.activeElement, panel.scrollTop];
  const hasChanged = fresh.innerHTML !== shown.html;
  shown = { view: view(), html: fresh.innerHTML };
  document.title = page.title;
  if (hasChanged) morph(fresh, kept, isNewView);
  htmx.process(panel);
  panel.scrollTop = isNewView ? 0 : scrollTop;
  draw({ isNewView });
  if (!focused.isConnected) panel.focus({ preventScroll: true });
}

/** Elements that stay are changed in place, so that they keep their focus, and a click under way is not lost. */
function morph(fresh, kept, isNewView) {
  const callbacks = {
    beforeNodeMorphed: (node) => node !== kept,
    beforeAttributeUpdated: (name, node) => name !== "open" || (isNewView && !node.matches("dialog")),
  };
  Idiomorph.morph(panel, [...fresh.childNodes], { morphStyle: "innerHTML", ignoreActiveValue: !isNewView, callbacks });
}

addEventListener("popstate", () => view() !== shown.view && load(view()));

on("click", "[data-panel-links] a[href]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  openInPanel(link.href);
});

on("submit", "[data-panel-links] form", (form, event) => {
  event.preventDefault();
  openInPanel(urlOf(form));
});
