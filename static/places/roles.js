// Saying where home or work is, from any page.
import { api } from "../js/api.js";
import { confirmed, correct } from "../js/corrections.js";

const SAME_PLACE_M = 150; // A position this near a place counts as being there.

/** `where` is {lat, lon}, with the `key` of its place if it is one. `question` is asked first, unless a graver one is due. */
export async function setRole(role, where, { from, until }, question) {
  const { homes, works } = await api("GET", "summary/");
  const isThere = (period) => (where.key ? where.key === period.place : L.latLng(where).distanceTo(period) <= SAME_PLACE_M);
  const isThen = (period) => !isAfter(from, period.until) && !isAfter(period.from, until);
  const clashes = (role === "home" ? works : homes).some((period) => isThere(period) && isThen(period));
  const asked = clashes ? bothRoles(role) : question;
  if (asked && !(await confirmed(asked))) return;
  await correct({ lat: where.lat, lon: where.lon, from: from || null, until: until || null }, "PUT", `${role}/`);
}

/** By the local date, as one of the two may be no more than that. */
const isAfter = (start, end) => start && end && start.slice(0, 10) >= end.slice(0, 10);

function bothRoles(role) {
  const text = gettext("Time there will count as time at home, and you will have no time at work and no commutes.");
  return role === "home"
    ? { title: gettext("Make your workplace your home?"), text, label: gettext("Make it home") }
    : { title: gettext("Make your home your workplace?"), text, label: gettext("Make it work") };
}
