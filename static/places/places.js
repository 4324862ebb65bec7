// The list of places, with those listed on the map.
import { element, on, readJson } from "../js/dom.js";
import { Crowd, createMap, fit, fitPlaces, pin, popup, sameWorld } from "../js/map.js";
import { followPanel, searchInPanel } from "../js/panel.js";
import { duration } from "../js/units.js";

const TYPING_PAUSE_MS = 200;

const map = createMap();
const crowd = new Crowd(map, (count) => interpolate(ngettext("%s place", "%s places", count), [count]));
let markers = new Map();
let typing;

function draw({ isNewView }) {
  const places = readJson("map-data");
  const world = sameWorld(places.map(({ lon }) => lon));
  const wasEmpty = !markers.size;
  markers = new Map(places.map((place, rank) => [place.key, placePin(place, world.position(place), rank)]));
  crowd.show([...markers.values()]);
  if (!isNewView && !wasEmpty) return;
  if (isAsked("q") || isAsked("kind") || isAsked("sort")) fit(map, places.map(world.position));
  else fitPlaces(map, places, world);
}

const isAsked = (name) => new URLSearchParams(location.search).has(name);

function placePin(place, latLng, rank) {
  const { href } = document.querySelector(`[data-place="${place.key}"] a`);
  const link = element("a", { className: "button small", href }, gettext("Open this place"));
  const marker = pin(latLng, { tone: place.role || place.category || "place", title: place.name, zIndexOffset: -40 * rank, riseOnHover: true });
  return marker.bindPopup(popup(place.name, duration(place.seconds), link));
}

function highlight(key) {
  crowd.singleOut(markers.get(key));
  markers.forEach((marker, own) => marker.getElement()?.classList.toggle("selected", own === key));
}

on("mouseover", "[data-place]", ({ dataset }) => highlight(dataset.place));
on("focusin", "[data-place]", ({ dataset }) => highlight(dataset.place));
on("change", "#place-search select", ({ form }) => form.requestSubmit());
on("submit", "#place-search", () => clearTimeout(typing));
on("input", "#words", ({ form }) => {
  clearTimeout(typing);
  typing = setTimeout(() => searchInPanel(form, { isRefinement: isAsked("q") }), TYPING_PAUSE_MS);
});

followPanel(draw);
