// Keeps the banners about background work true, and tells pages when their results have changed.
import { poll } from "./api.js";
import { toast } from "./toast.js";

const QUICK_POLL_MS = 1000;
const IDLE_POLL_MS = 15_000;

const banner = document.getElementById("analysis-banner");
let shownRevision = Number(banner?.dataset.revision);
let refresh = null;
let timer;
let waitMs = QUICK_POLL_MS; // One change is often followed by another, so looks grow rarer only while nothing happens.

/** Call `refreshPage` whenever results change. If it resolves to false, it is called again at the next look. */
export function followResults(refreshPage) {
  refresh = refreshPage;
  schedule();
}

/** Results are about to change. */
export function lookSoon() {
  waitMs = QUICK_POLL_MS;
  schedule();
}

function schedule() {
  clearTimeout(timer);
  if (!banner.hidden || refresh) timer = setTimeout(look, waitMs);
}

async function look() {
  if (document.hidden) return;
  await poll("progress/").then(show).catch(() => {}); // The banner says so if the server is down.
  schedule();
}

async function show({ catching_up, has_failed, revision }) {
  const hasFinished = !banner.hidden && !catching_up && !has_failed;
  document.getElementById("failed-job-banner").hidden = !has_failed;
  banner.hidden = !catching_up;
  waitMs = catching_up || revision !== shownRevision ? 2 * QUICK_POLL_MS : Math.min(2 * waitMs, IDLE_POLL_MS);
  if (!refresh) {
    const action = { label: gettext("Reload"), run: () => location.reload() };
    if (hasFinished) toast(gettext("Your history is up to date."), { action });
  } else if ((revision !== shownRevision || hasFinished) && (await refresh()) !== false) {
    shownRevision = revision;
    document.dispatchEvent(new Event("results-changed"));
  }
}

if (banner) {
  schedule();
  document.addEventListener("visibilitychange", () => (refresh || !banner.hidden) && look());
}
