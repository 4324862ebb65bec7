// The Regions page. The list is rendered by the server, and fetched again after every change.

import { RequestError, api, upload } from "../js/api.js";
import { on } from "../js/dom.js";

const refreshList = () => htmx.trigger(document.body, "regions-changed");

/** Open a dialog for one region, and return its form. */
function openDialog(id, title, name, action) {
  const dialog = document.getElementById(id);
  dialog.querySelector("h2").textContent = interpolate(title, [name]);
  dialog.showModal();
  return Object.assign(dialog.querySelector("form"), { action });
}

const ACTIONS = {
  cancel: ({ extract }) => api("DELETE", extract).finally(refreshList),
  remove: ({ name, region }) => openDialog("remove", gettext("Remove %s?"), name, region),
  replace({ name, extract, url }) {
    const form = openDialog("replace", gettext("Replace %s"), name, extract);
    form.reset();
    form.elements.url.value = url;
    form.querySelector("[role=alert]").hidden = true;
  },
};

on("click", ".region [data-action]", (button) => ACTIONS[button.dataset.action](button.closest(".region").dataset));

on("submit", "#remove form", (form, event) => {
  event.preventDefault();
  form.closest("dialog").close();
  api("DELETE", form.getAttribute("action")).finally(refreshList);
});

// An extract is a file or an address: the one given last counts.
on("input", "[name=file], [name=url]", ({ form, name }) => (form.elements[name === "url" ? "file" : "url"].value = ""));

on("submit", "[data-sends-extract]", async (form, event) => {
  event.preventDefault();
  const [progress, problem] = ["progress", "[role=alert]"].map((part) => form.querySelector(part));
  const body = new FormData(form);
  if (!form.elements.file.value) body.delete("file");
  [progress.hidden, progress.value, problem.hidden] = [false, 0, true];
  try {
    const onProgress = (share) => (progress.value = share);
    await upload(form.getAttribute("action"), body, { method: form.dataset.sendsExtract, onProgress });
    form.reset();
    form.closest("dialog")?.close();
    refreshList();
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    [problem.textContent, problem.hidden] = [error.message, false];
  } finally {
    progress.hidden = true;
  }
});
