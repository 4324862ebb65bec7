// Making a correction from a page with a panel: ask, send, show, and offer to undo.
import { RequestError, api } from "./api.js";
import { element } from "./dom.js";
import { refreshPanel } from "./panel.js";
import { holdPressed } from "./presses.js";
import { toast } from "./toast.js";

// The change is stored even if this fails or is overtaken, and the page's own refresh will then show it.
const showChange = () => refreshPanel().catch(() => {});

export const SHOWN_WITHIN_M = 25; // If a place has gone since the page was drawn, its neighbour is not meant.

/** The body of a correction to a place that the page shows. */
export const placeCorrection = ({ lat, lon }, edit, more) => ({ edit, at: { lat, lon }, at_within_m: SHOWN_WITHIN_M, ...more });

/** Send a correction: correct({edit: "hide_place", at}), or correct({lat, lon}, "PUT", "home/"). */
export async function correct(body, method = "POST", path = "corrections/") {
  const made = await holdPressed(api(method, path, body).then((reply) => showChange().then(() => reply)));
  toast(made.description, { action: { label: gettext("Undo"), run: () => undo(made.id) } });
  return made;
}

/** Undo a correction. If others rest on it, ask first. */
export async function undo(id, message = gettext("Undone.")) {
  const unlessGone = (error) => (error.status === 404 ? null : Promise.reject(error));
  const correction = await api("GET", `corrections/${id}/`).catch(unlessGone);
  if (!correction) return showChange().then(() => toast(gettext("That was already undone.")));
  const others = correction.takes_along;
  const count = (text) => interpolate(text, [others.length]);
  const question = {
    title: count(ngettext("Also undo %s later correction?", "Also undo %s later corrections?", others.length)),
    text: ngettext("It rests on the one that you are undoing.", "They rest on the one that you are undoing.", others.length),
    items: others.map(({ description }) => description),
    label: gettext("Undo them all"),
  };
  if (others.length && !(await confirmed(question))) return;
  await api("DELETE", `corrections/${id}/`).catch(unlessGone);
  await showChange();
  toast(others.length ? count(ngettext("Undone, with %s correction that rested on it.", "Undone, with %s corrections that rested on it.", others.length)) : message);
}

/** Ask before a large change. Resolves to whether the person pressed `label`. */
export function confirmed({ title, text, items = [], label }) {
  const choice = (value, className, words) => element("button", { value, className }, words);
  const buttons = element("div", { className: "row end" }, choice("", "button quiet", gettext("Cancel")), choice("yes", "button primary", label));
  const list = items.length && element("ul", { className: "list" }, ...items.map((item) => element("li", {}, element("span", { className: "truncate" }, item))));
  const form = element("form", { method: "dialog", className: "stack" }, element("h2", {}, title), element("p", { className: "muted" }, text), list, buttons);
  const dialog = document.body.appendChild(element("dialog", { className: "question", ariaLabel: title }, form));
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => (dialog.remove(), resolve(dialog.returnValue === "yes"))));
}

/** Open a dialog with its form filled in. `save(values)` runs on submit; if it is refused, the dialog stays and says why. */
export function ask(dialogId, initial, save) {
  const dialog = document.getElementById(dialogId);
  const [form, problem] = [dialog.querySelector("form"), dialog.querySelector("[role=alert]")];
  form.reset();
  problem.textContent = "";
  for (const [name, value] of Object.entries(initial)) form.elements[name].value = value;
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await holdPressed(save(Object.fromEntries(new FormData(form))));
      dialog.close();
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      problem.textContent = error.message;
    }
  };
  dialog.showModal();
}
