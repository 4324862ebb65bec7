// Every request that a page script makes, and what it means when one fails.

/** A failed request. Its message is a sentence for the person; left uncaught, frame.js shows it in a toast. */
export class RequestError extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

export const csrfToken = () => document.body.dataset.csrfToken;

export function failureMessage(status) {
  if (status === 0) return gettext("The server cannot be reached. Check your connection and try again.");
  if (status === 401 || status === 403) return gettext("That is not allowed. You may have been signed out.");
  if (status === 404) return gettext("That is no longer there.");
  return gettext("The server could not do that. Try again in a moment.");
}

const sentences = (reply) => (typeof reply === "string" ? [reply] : Object.values(reply ?? {}).flatMap(sentences));

/** Like fetch, but anything other than success is a RequestError. */
export async function request(url, options = {}) {
  const response = await fetch(url, options).catch((error) => {
    throw error.name === "AbortError" ? error : new RequestError(failureMessage(0));
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => null);
  throw new RequestError(sentences(reply).join(" ") || failureMessage(response.status), response.status);
}

/** Call the API: api("PATCH", "settings/", {clock: 12}). The body may be FormData. Resolves to the reply's JSON. */
export async function api(method, path, body, options = {}) {
  const headers = { "X-CSRFToken": csrfToken() };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await request(path.startsWith("/") ? path : `/api/v1/${path}`, { method, headers, body, ...options });
  return response.status === 204 ? null : response.json();
}
