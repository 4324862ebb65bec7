import { api } from "../js/api.js";
import { toast } from "../js/toast.js";

const form = document.getElementById("preferences");

form.addEventListener("change", async ({ target }) => {
  try {
    await api("PATCH", "settings/", { [target.name]: target.type === "checkbox" ? target.checked : target.value });
  } catch (error) {
    form.reset();
    throw error;
  }
  for (const input of form.querySelectorAll(`[name="${target.name}"]`)) input.defaultChecked = input.checked;
  toast(gettext("Saved."));
});
