// Naming one place after another, from the keyboard or by touch.
import { api } from "../js/api.js";
import { placeCorrection, undo } from "../js/corrections.js";
import { on, readJson } from "../js/dom.js";
import { createMap, fit, pin } from "../js/map.js";
import { followPanel, openInPanel, refreshPanel } from "../js/panel.js";
import { holdPressed } from "../js/presses.js";
import { toast } from "../js/toast.js";

const map = createMap();
const drawing = L.layerGroup().addTo(map);
const hasKeyboard = !matchMedia("(pointer: coarse)").matches; // On a phone, focus would put a keyboard over the map.
const steps = []; // What was done on this page, each with the URL at which it was done.
let place;
let isBusy = false;

const field = () => document.querySelector(".naming input");

function draw() {
  const before = place;
  [place] = readJson("map-data");
  drawing.clearLayers();
  if (!place) return;
  const latLng = L.latLng(place.lat, place.lon);
  pin(latLng, { tone: "place", title: place.name, text: "?" }).addTo(drawing);
  if (place.key === before?.key) return;
  fit(map, [latLng]);
  if (hasKeyboard) queueMicrotask(() => field().focus()); // After the panel, which takes the focus that a swap has lost.
}

/** One thing at a time, so that a second key press cannot land on the next place. */
async function alone(work) {
  if (isBusy) return;
  isBusy = true;
  await holdPressed(work()).finally(() => (isBusy = false));
}

async function name(text, category) {
  const [named, step] = [place, { url: location.href, ids: [] }];
  const made = await api("POST", "corrections/", placeCorrection(named, "rename_place", { text }));
  step.ids.push(made.id);
  steps.push(step);
  if (category) step.ids.push((await api("POST", "corrections/", placeCorrection(named, "categorise_place", { text: category }))).id);
  await refreshPanel();
  toast(made.description, { action: { label: gettext("Undo"), run: () => alone(() => takeBack(step)) } });
}

async function skip(link) {
  const url = location.href;
  await openInPanel(link.href);
  steps.push({ url, ids: [] });
}

async function takeBack(step) {
  const [naming, categorising] = step.ids;
  if (categorising) await api("DELETE", `corrections/${categorising}/`);
  if (naming) await undo(naming);
  if (steps.includes(step)) steps.splice(steps.indexOf(step), 1);
  if (step.url !== location.href) await openInPanel(step.url);
}

function moveFocus(by) {
  const stops = [field(), ...document.querySelectorAll(".suggestions button")];
  stops.at((stops.indexOf(document.activeElement) + by) % stops.length).focus();
}

on("submit", ".naming form", (form, event) => {
  event.preventDefault();
  const text = form.elements.text.value.trim();
  if (text) alone(() => name(text));
});
on("click", ".suggestions button", ({ dataset }) => alone(() => name(dataset.name, dataset.category)));
on("click", "#skip", (link, event) => (event.preventDefault(), alone(() => skip(link))));

on("keydown", ".naming", (_, event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing) return;
  if (by) event.preventDefault(), moveFocus(by);
  if (event.key !== "Escape" || event.repeat) return;
  if (field().value) field().value = "";
  else document.getElementById("skip").click();
});

document.addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
  if (!isUndo || field()?.value || !steps.length) return;
  event.preventDefault();
  alone(() => takeBack(steps.at(-1)));
});

followPanel(draw);
