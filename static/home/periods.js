// Correcting home and work.
import { correct } from "../js/corrections.js";
import { pickPosition } from "../js/place-picker.js";
import { distance } from "../js/units.js";
import { setRole } from "../places/roles.js";

const form = document.getElementById("period-dates").form;
const periodChoice = document.getElementById("period-choice");
const noWork = document.getElementById("no-work");

/** A dragged pin corrects its own period, and no other. `where` is a place, or a bare {lat, lon}. */
export function movePeriod(period, where) {
  const isHome = period.role === "home";
  const away = distance(L.latLng(period).distanceTo(where));
  const target = where.name ? interpolate(gettext("To %s, %s away."), [where.name, away]) : interpolate(gettext("To a position %s away, which is none of your places."), [away]);
  const dates = period.dates ? interpolate(gettext("This changes these dates: %s."), [period.dates]) : gettext("This changes all of your history.");
  return setRole(period.role, where, period, {
    title: isHome ? gettext("Move home?") : gettext("Move work?"),
    text: `${target} ${dates}`,
    label: isHome ? gettext("Move home") : gettext("Move work"),
  });
}

/** Ask where home or work is, and for which dates. `period` is the one being changed, if there is one. */
export async function changePeriod(map, role, period) {
  form.reset();
  periodChoice.hidden = !period?.dates;
  periodChoice.lastElementChild.textContent = period?.dates;
  form.elements.when.value = period?.dates ? "period" : "always";
  form.elements.from.required = false;
  noWork.hidden = role !== "work";
  noWork.onclick = () => {
    if (!form.reportValidity()) return;
    form.closest("dialog").close();
    return correct(null, "DELETE", `work/?${new URLSearchParams(chosenDates(period))}`);
  };
  const title = role === "home" ? gettext("Where is home?") : gettext("Where is work?");
  const position = await pickPosition(map, { title });
  if (position) await setRole(role, position, chosenDates(period));
}

function chosenDates(period) {
  const { when, from } = form.elements;
  const dates = { always: {}, from: { from: from.value }, period: { from: period?.from, until: period?.until } }[when.value];
  return Object.fromEntries(Object.entries(dates).filter(([, value]) => value));
}

form.addEventListener("input", ({ target }) => {
  const { when, from } = form.elements;
  if (target === from) when.value = "from";
  from.required = when.value === "from";
});
