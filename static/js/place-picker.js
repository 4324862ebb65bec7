// Choosing a position: one of the person's places, or a click on the map. Needs partials/place_picker.html.
import { api } from "./api.js";
import { button, element } from "./dom.js";
import { setSheet, showBoth } from "./sheet.js";
import { distance } from "./units.js";

const dialog = document.getElementById("place-picker");
const [search, list] = [dialog.querySelector("[type=search]"), dialog.querySelector("ul")];
const hint = document.getElementById("picking-hint");
let searching = null;

/** Resolves to {lat, lon}, with the `key` if it is a place, or to null if the person gives up. `near` and `exclude` are keys of places: one to sort from, one to leave out. */
export function pickPosition(map, { title, near = "", exclude }) {
  return new Promise((resolve) => {
    const leaveWith = (answer) => () => {
      if (!dialog.querySelector("form").reportValidity()) return;
      resolve(answer());
      dialog.close();
    };
    dialog.querySelector("h2").textContent = title;
    dialog.querySelector("[data-on-map]").onclick = leaveWith(() => pickOnMap(map));
    dialog.onclose = () => resolve(null);
    search.value = "";
    search.oninput = () => offer(near, exclude, (place) => leaveWith(() => ({ lat: place.lat, lon: place.lon, key: place.key })));
    list.replaceChildren();
    dialog.showModal();
    search.oninput();
  });
}

async function offer(near, exclude, chooser) {
  searching?.abort();
  searching = new AbortController();
  const query = new URLSearchParams({ near, q: search.value });
  const places = await api("GET", `place-choices/?${query}`, null, { signal: searching.signal });
  const rows = places.filter(({ key }) => key !== exclude).map((place) => {
    const choice = button(element("span", { className: "grow truncate" }, place.name), chooser(place), "menu-item");
    choice.append(element("span", { className: "muted small" }, hintFor(place)));
    return element("li", {}, choice);
  });
  list.replaceChildren(...(rows.length ? rows : [element("li", { className: "empty muted" }, gettext("No place matches."))]));
}

/** Places are often named after their town alone, so each needs something more to be told by. */
function hintFor({ name, town, visit_count: visits, distance_m }) {
  const measure = visits === null ? distance(distance_m) : interpolate(ngettext("%s visit", "%s visits", visits), [visits]);
  return name.includes(town) ? measure : `${town} · ${measure}`;
}

/** Resolves to the next position clicked, or to null on Escape or Cancel. Enter takes the centre of the map.
 * A page that draws places gives its map a `placeUnder(latLng)`, and a click on one then means that place. */
export function pickOnMap(map) {
  return new Promise((resolve) => {
    const area = map.getContainer().parentElement;
    const listening = new AbortController();
    const finish = (latlng) => {
      listening.abort();
      map.off("click", onClick);
      area.classList.remove("picking");
      hint.hidden = true;
      const { lat, lon, key } = (latlng && map.placeUnder?.(latlng)) ?? { lat: latlng?.lat, lon: latlng?.wrap().lng };
      showBoth();
      resolve(latlng && { lat, lon, key });
    };
    const onClick = (event) => finish(event.latlng);
    const onKey = ({ key, target }) => {
      if (key === "Escape") finish(null);
      if (key === "Enter" && target === map.getContainer()) finish(map.getCenter());
    };
    map.closePopup().on("click", onClick);
    addEventListener("keydown", onKey, { signal: listening.signal });
    hint.querySelector("button").onclick = () => finish(null);
    area.classList.add("picking");
    hint.hidden = false;
    setSheet("low");
    setTimeout(() => map.getContainer().focus()); // After the closing dialog has handed focus back.
  });
}

dialog.querySelector("form").onsubmit = (event) => event.preventDefault();
