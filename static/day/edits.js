// The corrections of visits and trips, by the name in each button's data-edit.
import { RequestError } from "../js/api.js";
import { ask, correct } from "../js/corrections.js";
import { pickPosition } from "../js/place-picker.js";
import { fromWallClock, toWallClock, zoneAt } from "./local-time.js";

const HOUR_MS = 3_600_000;

const span = ({ start, end }) => ({ start, end });
const position = ({ lat, lon }) => ({ lat, lon });
const visitsOf = (day) => day.entries.filter(({ kind }) => kind === "visit");

/** Ask for some moments, given as {field: milliseconds}, on the clock of one zone. `save` gets Dates. */
function askTimes(dialogId, zone, moments, save) {
  const each = (convert) => Object.fromEntries(Object.entries(moments).map(([name, timeMs]) => [name, convert(name, timeMs)]));
  ask(dialogId, each((_, timeMs) => toWallClock(timeMs, zone)), (values) => {
    const times = each((name, timeMs) => new Date(fromWallClock(values[name], zone, timeMs)));
    if (times.end <= times.start) throw new RequestError(gettext("The end must come after the start."));
    return save(times);
  });
}

/** Where a new visit is first offered: all of a gap, the middle third of a trip, or else noon. */
function likelySpan(day, entry) {
  if (!entry) return { start: day.startMs + 12 * HOUR_MS, end: day.startMs + 13 * HOUR_MS };
  const marginMs = entry.kind === "trip" ? Math.round((entry.endMs - entry.startMs) / 3) : 0;
  return { start: entry.startMs + marginMs, end: entry.endMs - marginMs };
}

async function addWhere(map, day, times) {
  const near = visitsOf(day).findLast(({ place, startMs }) => place && startMs <= times.start)?.place;
  const at = await pickPosition(map, { title: gettext("Where were you?"), near });
  if (at) await correct({ edit: "add_visit", ...times, at });
}

function merge({ day, entry }, step) {
  const visits = visitsOf(day);
  const other = visits[visits.indexOf(entry) + step];
  const [first, last] = step < 0 ? [other, entry] : [entry, other];
  return correct({ edit: "merge_visits", start: first.start, end: last.end, at: position(entry) });
}

export const edits = {
  add({ map, day, entry }) {
    const likely = likelySpan(day, entry);
    askTimes("add-dialog", zoneAt(day, likely.start), likely, (times) => void addWhere(map, day, times));
  },

  retime({ entry }) {
    askTimes("retime-dialog", entry.zone, { start: entry.startMs, end: entry.endMs }, ({ start, end }) =>
      correct({ edit: "retime_visit", ...span(entry), at: position(entry), new_start: start, new_end: end }),
    );
  },

  split({ entry }) {
    askTimes("split-dialog", entry.zone, { start: Math.round((entry.startMs + entry.endMs) / 2) }, ({ start }) => {
      if (start <= entry.startMs || start >= entry.endMs) throw new RequestError(gettext("Choose a time within the visit."));
      return correct({ edit: "split_visit", start });
    });
  },

  async move({ map, entry }) {
    const to = await pickPosition(map, { title: gettext("Where were you?"), near: entry.place ?? "" });
    if (to) await correct({ edit: "move_visit", ...span(entry), to });
  },

  note: ({ entry }) => ask("note-dialog", { text: entry.note }, ({ text }) => correct({ edit: "note_visit", ...span(entry), text })),
  rename: ({ entry }) => ask("rename-dialog", { text: entry.name }, ({ text }) => correct({ edit: "rename_place", at: entry.place_at, text })),
  remove: ({ entry }) => correct({ edit: "delete_visit", ...span(entry) }),
  mergeEarlier: (chosen) => merge(chosen, -1),
  mergeLater: (chosen) => merge(chosen, 1),
  setMode: ({ entry, value }) => correct({ edit: "set_mode", ...span(entry), text: value }),
};
