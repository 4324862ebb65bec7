// A <form data-api="METHOD"> goes to the API, and then the page's #listing is drawn again.
// With data-shows="KEY", that part of the reply appears in #shown-once.
import { api } from "../js/api.js";
import { on } from "../js/dom.js";
import { holdPressed } from "../js/presses.js";

function send(form, submitter) {
  const fields = new FormData(form, submitter);
  const { pathname } = new URL(form.action);
  const method = form.dataset.api;
  return method === "DELETE" ? api(method, `${pathname}?${new URLSearchParams(fields)}`) : api(method, pathname, fields);
}

function showOnce(secret) {
  document.getElementById("shown-once").hidden = false;
  Object.assign(document.getElementById("secret"), { value: secret }).select();
}

async function sendAndShow(form, submitter) {
  const reply = await send(form, submitter);
  if (form.dataset.shows) showOnce(reply[form.dataset.shows]);
  form.reset();
  form.closest("dialog")?.close();
  form.closest(":popover-open")?.hidePopover();
  await htmx.ajax("GET", location.pathname + location.search, { target: "#listing", select: "#listing", swap: "morph" });
}

on("submit", "form[data-api]", async (form, event) => {
  event.preventDefault();
  try {
    await holdPressed(sendAndShow(form, event.submitter));
  } catch (error) {
    const alert = form.querySelector("[role=alert]"); // A toast would be behind an open dialog.
    if (!alert) throw error;
    alert.textContent = error.message;
  }
});
