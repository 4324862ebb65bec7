import { api } from "../js/api.js";
import { on } from "../js/dom.js";
import { holdPressed } from "../js/presses.js";

const REFRESH_MS = 15_000;

const byId = (id) => document.getElementById(id);
const refresh = () => htmx.trigger(document.body, "devices-changed");
const setup = byId("setup");

async function showSetup({ id, token }) {
  await htmx.ajax("POST", `/devices/${id}/setup/`, { source: setup, target: setup, values: { token } });
  if (setup.hasChildNodes()) setup.showModal();
}

function ask(dialog, run) {
  dialog.onsubmit = async (event) => {
    event.preventDefault();
    dialog.close();
    await run().finally(refresh);
  };
  dialog.showModal();
}

function confirmThen({ title, text, label }, name, run) {
  byId("confirm-title").textContent = interpolate(title, [name]);
  byId("confirm-text").textContent = text;
  byId("confirm-button").textContent = label;
  ask(byId("confirm"), run);
}

const QUESTIONS = {
  replace: {
    title: gettext("Give %s a new token?"),
    text: gettext("The old one stops working at once. Enter the new one straight away: some apps discard points that are refused."),
    label: gettext("Replace token"),
  },
  revoke: {
    title: gettext("Revoke the token of %s?"),
    text: gettext("It can then send no more points. Those it has sent stay."),
    label: gettext("Revoke"),
  },
  remove: {
    title: gettext("Remove %s?"),
    text: gettext("It has no points of its own, so your history stays as it is. If it has a token, that stops working."),
    label: gettext("Remove device"),
  },
};

const ACTIONS = {
  rename(path, name) {
    byId("rename-name").value = name;
    ask(byId("rename"), () => api("PATCH", path, { name: byId("rename-name").value }));
  },
  replace: (path, name) => confirmThen(QUESTIONS.replace, name, () => api("POST", `${path}token/`).then(showSetup)),
  revoke: (path, name) => confirmThen(QUESTIONS.revoke, name, () => api("DELETE", `${path}token/`)),
  remove: (path, name) => confirmThen(QUESTIONS.remove, name, () => api("DELETE", path)),
};

on("click", "[data-device] [data-action]", (button) => {
  const { device, name } = button.closest("[data-device]").dataset;
  button.closest("[popover]").hidePopover();
  ACTIONS[button.dataset.action](`devices/${device}/`, name);
});

on("click", "[data-pauses]", ({ dataset }) => api("PUT", "recording/", { paused: dataset.pauses === "true" }).then(refresh));

on("submit", "#add", async (form, event) => {
  event.preventDefault();
  await holdPressed(api("POST", "devices/", { name: form.elements.name.value }).then(showSetup));
  form.elements.name.value = "";
});

// Emptying the dialog takes the token off the page and ends the wait for a first point.
setup.addEventListener("close", () => (setup.replaceChildren(), refresh()));
setInterval(() => document.hidden || refresh(), REFRESH_MS);
