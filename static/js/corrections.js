// Making a correction from a page with a panel: ask, send, show, and offer to undo.
import { RequestError, api } from "./api.js";
import { refreshPanel } from "./panel.js";
import { toast } from "./toast.js";

// The change is stored even if this fails or is overtaken, and the page's own refresh will then show it.
const showChange = () => refreshPanel().catch(() => {});

/** Send a correction: correct({edit: "hide_place", at}), or correct({lat, lon}, "PUT", "home/"). */
export async function correct(body, method = "POST", path = "corrections/") {
  const made = await api(method, path, body);
  await showChange();
  toast(made.description, { action: { label: gettext("Undo"), run: () => undo(made.id) } });
}

async function undo(id) {
  await api("DELETE", `corrections/${id}/`);
  await showChange();
  toast(gettext("Undone."));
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
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await save(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      problem.textContent = error.message;
    } finally {
      form.ariaBusy = null;
    }
  };
  dialog.showModal();
}
