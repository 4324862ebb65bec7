// What every page does: report failed requests, open dialogs, and copy values.
import { RequestError, csrfToken, failure, isOutage, noteReply } from "./api.js";
import { on } from "./dom.js";
import "./progress.js";
import { toast } from "./toast.js";

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof RequestError) toast(event.reason.message, { isError: true });
  else if (event.reason?.name !== "AbortError") return;
  event.preventDefault();
});

document.addEventListener("htmx:configRequest", ({ detail }) => (detail.headers["X-CSRFToken"] = csrfToken()));
for (const type of ["htmx:beforeOnLoad", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(type, (event) => {
    const { xhr, target, requestConfig } = event.detail;
    const method = requestConfig.verb.toUpperCase();
    if (!noteReply(method, xhr.status, xhr.responseURL)) return event.preventDefault();
    const isStale = target.toggleAttribute("data-is-stale", method === "GET" && isOutage(xhr.status));
    if (!isStale && (xhr.status === 0 || xhr.status >= 400)) toast(failure(xhr.status).message, { isError: true });
  });
}

on("click", "[data-opens]", (opener) => document.getElementById(opener.dataset.opens).showModal());
on("click", ".banners-toggle", (toggle) => (toggle.ariaExpanded = String(toggle.ariaExpanded !== "true")));
on("click", "[data-closes]", (closer) => closer.closest("dialog").close());
on("click", "[data-copies]", async (copier) => {
  const source = document.getElementById(copier.dataset.copies);
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  // navigator.clipboard does not exist over plain HTTP, as on a home network.
  if (document.execCommand("copy")) toast(gettext("Copied."));
});
