// A <form data-sends="METHOD"> goes to the API, and then the page is loaded again, banners and all.
// data-then names another page, in which /0/ stands for the id of what was made. data-warns asks first.
// Each also has method="dialog", so that a press before this script has loaded sends nothing.
import { RequestError, api } from "../js/api.js";
import { on } from "../js/dom.js";
import { holdPressed, untilLeft } from "../js/presses.js";

function isConfirmed(action, warning) {
  const dialog = document.getElementById("confirm");
  const texts = { title: interpolate(gettext("%s?"), [action]), text: warning, yes: action };
  for (const [part, text] of Object.entries(texts)) document.getElementById(`confirm-${part}`).textContent = text;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** The server would hang up on a file that is too large, before the browser has read why. */
function checkSize(form) {
  const input = form.querySelector("[data-most-megabytes]");
  if (input?.files[0].size > input?.dataset.mostMegabytes * 1e6) {
    throw new RequestError(interpolate(gettext("A study's file can be %s MB. Zip it."), [input.dataset.mostMegabytes]));
  }
}

async function sendAndLeave(form, submitter) {
  const { sends, then } = form.dataset;
  const reply = await api(sends, new URL(form.action).pathname, new FormData(form, submitter));
  if (then) location.assign(then.replace("/0/", `/${reply?.id}/`));
  else location.reload();
  await untilLeft();
}

on("submit", "form[data-sends]", async (form, event) => {
  event.preventDefault();
  const { warns } = form.dataset;
  if (warns && !(await isConfirmed(event.submitter.textContent.trim(), warns))) return;
  checkSize(form);
  await holdPressed(sendAndLeave(form, event.submitter), form);
});
