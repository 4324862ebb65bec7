// Every request that a page makes, and what it means when one fails.
import { holdPressed } from "./presses.js";

const POLL_TIMEOUT_MS = 30_000;

/** A failed request. Its message is a sentence for the person; left uncaught, frame.js shows it in a toast. */
export class RequestError extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

export const csrfToken = () => document.body.dataset.csrfToken;
export const isOutage = (status) => status === 0 || status >= 500;
export let isSignedOut = false;

const sentences = (reply) => (typeof reply === "string" ? [reply] : Object.values(reply ?? {}).flatMap(sentences));

export const failure = (status, reply) => new RequestError(sentences(reply).join(" ") || usualReason(status), status);

function usualReason(status) {
  if (status === 0) return gettext("The server cannot be reached. Check your connection and try again.");
  if (status === 403) return gettext("That is not allowed. Reload the page, and try again.");
  if (status === 404) return gettext("That is no longer there.");
  return gettext("The server could not do that. Try again in a moment.");
}

/**
 * Every reply comes here first, whether to fetch, htmx or an upload; status 0 is none at all.
 * Returns false if the login has ended: the browser is then on its way to sign in, and the reply must not be used.
 */
export function noteReply(method, status, url) {
  const { signIn } = document.body.dataset;
  if (!isSignedOut && (status === 401 || (url && new URL(url).pathname === signIn))) {
    isSignedOut = true;
    const next = location.pathname + location.search + location.hash;
    location.replace(`${signIn}?${new URLSearchParams({ next, ended: method === "GET" ? "yes" : "unsaved" })}`);
  }
  const banner = document.getElementById("no-answer-banner");
  if (banner && !isSignedOut && (method === "GET" || !isOutage(status))) banner.hidden = !isOutage(status);
  return !isSignedOut;
}

const leaving = () => new DOMException("The login has ended.", "AbortError");
const browsersFetch = fetch;

/** A fetch whose reply is noted. */
export async function notedFetch(url, options = {}) {
  const response = await browsersFetch(url, options).catch((error) => {
    if (error.name === "AbortError") throw error;
  });
  if (!noteReply(options.method ?? "GET", response?.status ?? 0, response?.url)) throw leaving();
  if (!response) throw failure(0);
  return response;
}

/** Like fetch, but anything other than success is a RequestError. */
export async function request(url, options = {}) {
  const response = await notedFetch(url, options);
  if (response.ok) return response;
  throw failure(response.status, await response.json().catch(() => null));
}

/** Call the API: api("PATCH", "settings/", {clock: 12}). The body may be FormData. Resolves to the reply's JSON. */
export async function api(method, path, body, options = {}) {
  const headers = { "X-CSRFToken": csrfToken() };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const sending = request(path.startsWith("/") ? path : `/api/v1/${path}`, { method, headers, body, ...options });
  try {
    const response = await (method === "GET" ? sending : holdPressed(sending));
    return response.status === 204 ? null : await response.json();
  } catch (error) {
    if (method === "DELETE" && error.status === 404) return null; // It is gone, as was asked.
    throw error;
  }
}

/** Read from the API unasked. A server that never answers counts as one that is down. */
export const poll = (path) => api("GET", path, null, { signal: AbortSignal.timeout(POLL_TIMEOUT_MS) });

/** Send a form to the API and report the share that has left, which fetch cannot do. Resolves to the reply's JSON. */
export async function upload(url, form, { method = "POST", onProgress, signal } = {}) {
  signal?.throwIfAborted();
  const sending = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  sending.open(method, url);
  sending.setRequestHeader("X-CSRFToken", csrfToken());
  sending.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
  signal?.addEventListener("abort", () => sending.abort());
  await holdPressed(new Promise((resolve) => ((sending.onloadend = resolve), sending.send(form))));
  signal?.throwIfAborted();
  const { status, response } = sending;
  if (status >= 200 && status < 300) return response;
  // The server hangs up on a file that it refuses, and a browser may miss why. An empty form is refused for the same reasons.
  if (status === 0) await api(method, url, new FormData()).catch((error) => error.status === 400 || Promise.reject(error));
  throw noteReply(method, status) ? failure(status, response) : leaving();
}
