// Keeps the "analysis in progress" banner true, and tells pages when their results have changed.
import { api } from "./api.js";
import { toast } from "./toast.js";

const CATCHING_UP_POLL_MS = 2000;
const IDLE_POLL_MS = 15_000;

const banner = document.getElementById("analysis-banner");
let shownRevision = Number(banner?.dataset.revision);
let refresh = null;
let timer;

/** Call `refreshPage` whenever results change. If it resolves to false, it is called again at the next look. */
export function followResults(refreshPage) {
  refresh = refreshPage;
  schedule();
}

function schedule() {
  clearTimeout(timer);
  if (!banner.hidden) timer = setTimeout(look, CATCHING_UP_POLL_MS);
  else if (refresh) timer = setTimeout(look, IDLE_POLL_MS);
}

async function look() {
  if (document.hidden) return;
  try {
    await show(await api("GET", "progress/"));
  } catch (error) {
    // Nobody asked for this request, so its failure is no news; but being signed out is final.
    if (error.status === 401 || error.status === 403) return;
  }
  schedule();
}

async function show({ catching_up, revision }) {
  const hasFinished = !banner.hidden && !catching_up;
  banner.hidden = !catching_up;
  if (!refresh) {
    const action = { label: gettext("Reload"), run: () => location.reload() };
    if (hasFinished) toast(gettext("Your history is up to date."), { action });
  } else if ((revision !== shownRevision || hasFinished) && (await refresh()) !== false) {
    shownRevision = revision;
  }
}

if (banner) {
  schedule();
  document.addEventListener("visibilitychange", () => (refresh || !banner.hidden) && look());
}
