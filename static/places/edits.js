// The corrections of a place, by the name in each button's data-edit.
import { api } from "../js/api.js";
import { SHOWN_WITHIN_M, ask, correct, placeCorrection, undo } from "../js/corrections.js";
import { button, element } from "../js/dom.js";
import { pickOnMap, pickPosition } from "../js/place-picker.js";
import { distance } from "../js/units.js";
import { setRole } from "./roles.js";

const position = ({ lat, lon }) => ({ lat, lon });
const edit = (place, kind, more) => correct(placeCorrection(place, kind, more));

async function offerNearbyNames(place) {
  const offer = document.getElementById("nearby-names");
  const field = offer.closest("form").elements.text;
  offer.hidden = true;
  const { names } = await api("GET", `names/?${new URLSearchParams(position(place))}`);
  const rows = names.map(({ text, distance_m }) => {
    const choice = button(element("span", { className: "grow truncate" }, text), () => (field.value = text), "menu-item");
    choice.append(element("span", { className: "muted small" }, distance(distance_m)));
    return element("li", {}, choice);
  });
  offer.querySelector("ul").replaceChildren(...rows);
  offer.hidden = !rows.length;
}

const askDates = (role) => (place) => ask(`${role}-dialog`, {}, (dates) => setRole(role, place, dates));

export const edits = {
  rename(place) {
    ask("rename-dialog", { text: place.name }, ({ text }) => edit(place, "rename_place", { text }));
    return offerNearbyNames(place);
  },

  categorise: (place) => ask("category-dialog", { text: place.category }, ({ text }) => edit(place, "categorise_place", { text })),

  async move(place, map) {
    const to = await pickOnMap(map);
    if (to) await edit(place, "move_place", { to });
  },

  async merge(place, map) {
    const to = await pickPosition(map, { title: gettext("Merge into which place?"), near: place.key, exclude: place.key });
    if (to) await edit(place, "merge_places", { to, to_within_m: to.key && SHOWN_WITHIN_M });
  },

  hide: (place) => edit(place, "hide_place"),

  unhide: (place) => undo(place.hidden_by, gettext("The place is shown again.")),

  home: askDates("home"),
  work: askDates("work"),
};
