// The corrections of visits and trips, by the name in each button's data-edit.
import { RequestError, api } from "../js/api.js";
import { ask, confirmed, correct, undo } from "../js/corrections.js";
import { pickPosition } from "../js/place-picker.js";
import { toast } from "../js/toast.js";
import { fromWallClock, toWallClock, zoneAt } from "./local-time.js";

const HOUR_MS = 3_600_000;
const UNASKED_MS = 16 * HOUR_MS; // More than a night, and less than a date that is wrong by one.
const PLACE_WITHIN_M = 25; // So that a page that is out of date cannot rename the place next door.

const position = ({ lat, lon }) => ({ lat, lon });
const visitsOf = (day) => day.entries.filter(({ kind }) => kind === "visit");
const mapValues = (object, convert) => Object.fromEntries(Object.entries(object).map(([name, value]) => [name, convert(value, name)]));

/** Where an entry is on the page. With it the server can tell that the entry has gone since. */
function seenAt(entry) {
  if (entry.kind === "visit") return position(entry);
  const [lon, lat] = entry.path[entry.path.length >> 1];
  return { lat, lon: L.latLng(lat, lon).wrap().lng };
}

const about = (entry) => ({ start: entry.start, end: entry.end, seen: seenAt(entry) });

/** Ask for some moments, given as {field: milliseconds}. `save` gets them as Dates, and a function that reads them on another zone's clock. */
function askTimes(dialogId, zone, moments, save) {
  ask(dialogId, mapValues(moments, (timeMs) => toWallClock(timeMs, zone)), (values) => {
    const timesIn = (zone) => mapValues(moments, (timeMs, name) => new Date(fromWallClock(values[name], zone, timeMs)));
    const times = timesIn(zone);
    if (times.end <= times.start) throw new RequestError(gettext("The end must come after the start."));
    return save(times, timesIn);
  });
}

/** Whether a visit may cover this span, of which `own` entries are already its own. Days of history take a yes. */
async function mayCover({ start, end }, zone, own = []) {
  const [startMs, endMs] = [+start, +end];
  const ownMs = own.reduce((sum, entry) => sum + Math.max(0, Math.min(entry.endMs, endMs) - Math.max(entry.startMs, startMs)), 0);
  if (endMs - startMs - ownMs <= UNASKED_MS) return true;
  const [from, to] = [startMs, endMs - 1].map((timeMs) => toWallClock(timeMs, zone).slice(0, 10));
  const { length: days } = await api("GET", `days/?${new URLSearchParams({ from, to })}`);
  const language = document.documentElement.lang.replace(/^en(-us)?$/, "en-GB"); // The day comes first, as on every page.
  const dates = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeZone: zone }).formatRange(startMs, endMs - 1);
  return !days || confirmed({
    title: interpolate(ngettext("Replace history on %s day?", "Replace history on %s days?", days), [days]),
    text: interpolate(gettext("This one visit would cover %s, in place of every visit and trip in that time. Your points stay, and you can undo it."), [dates]),
    label: gettext("Replace"),
  });
}

/** Where a new visit is first offered: all of a gap, the middle third of a trip, or else noon. */
function likelySpan(day, entry) {
  if (!entry) return { start: day.startMs + 12 * HOUR_MS, end: day.startMs + 13 * HOUR_MS };
  const marginMs = entry.kind === "trip" ? Math.round((entry.endMs - entry.startMs) / 3) : 0;
  return { start: entry.startMs + marginMs, end: entry.endMs - marginMs };
}

async function addWhere(map, day, { start }, timesIn) {
  const near = visitsOf(day).findLast(({ place, startMs }) => place && startMs <= start)?.place;
  const at = await pickPosition(map, { title: gettext("Where were you?"), near });
  if (!at) return;
  const { zone } = await api("GET", `zone/?${new URLSearchParams(at)}`);
  const times = timesIn(zone);
  if (await mayCover(times, zone)) await correct({ edit: "add_visit", ...times, at });
}

async function merge({ day, entry }, step) {
  const visits = visitsOf(day);
  const other = visits[visits.indexOf(entry) + step];
  const [first, last] = step < 0 ? [other, entry] : [entry, other];
  const own = entry.place && entry.place === other.place ? [entry, other] : [entry];
  if (!(await mayCover({ start: first.startMs, end: last.endMs }, entry.zone, own))) return;
  await correct({ edit: "merge_visits", ...about(entry), start: first.start, end: last.end, at: position(entry) });
}

/** Beside the Undo of a trip's new mode, offer the same for its whole way. */
function offerWay({ id, description }) {
  async function run() {
    const { correction, trips } = await api("GET", `corrections/${id}/way/`);
    const past = trips
      ? interpolate(ngettext("This changes %s other trip so far.", "This changes %s other trips so far.", trips), [trips])
      : gettext("No other trip so far needs changing.");
    const text = `${past} ${gettext("New trips along this way, in either direction, get the same mode. You can undo it.")}`;
    if (await confirmed({ title: gettext("The same for every trip this way?"), text, label: gettext("Change them all") })) await correct(correction);
  }
  toast(description, { action: { label: gettext("Undo"), run: () => undo(id) }, offer: { label: gettext("Every trip this way…"), run } });
}

export const edits = {
  add({ map, day, entry }) {
    const likely = likelySpan(day, entry);
    askTimes("add-dialog", zoneAt(day, likely.start), likely, (times, timesIn) => void addWhere(map, day, times, timesIn));
  },

  retime({ entry }) {
    askTimes("retime-dialog", entry.zone, { start: entry.startMs, end: entry.endMs }, async ({ start, end }) => {
      if (!(await mayCover({ start, end }, entry.zone, [entry]))) throw new RequestError(gettext("Nothing was changed. Check the dates."));
      await correct({ edit: "retime_visit", ...about(entry), at: position(entry), new_start: start, new_end: end });
    });
  },

  split({ entry }) {
    askTimes("split-dialog", entry.zone, { start: Math.round((entry.startMs + entry.endMs) / 2) }, ({ start }) => {
      if (start <= entry.startMs || start >= entry.endMs) throw new RequestError(gettext("Choose a time within the visit."));
      return correct({ edit: "split_visit", start, seen: seenAt(entry) });
    });
  },

  async move({ map, entry }) {
    const to = await pickPosition(map, { title: gettext("Where were you?"), near: entry.place ?? "" });
    if (to) await correct({ edit: "move_visit", ...about(entry), to });
  },

  note: ({ entry }) => ask("note-dialog", { text: entry.note }, ({ text }) => correct({ edit: "note_visit", ...about(entry), text })),
  rename: ({ entry }) => ask("rename-dialog", { text: entry.name }, ({ text }) => correct({ edit: "rename_place", at: entry.place_at, at_within_m: PLACE_WITHIN_M, text })),
  remove: ({ entry }) => correct({ edit: "delete_visit", ...about(entry) }),
  mergeEarlier: (chosen) => merge(chosen, -1),
  mergeLater: (chosen) => merge(chosen, 1),
  setMode: async ({ entry, value }) => offerWay(await correct({ edit: "set_mode", ...about(entry), text: value })),
};
