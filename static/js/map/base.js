// What lies under everything: this server's own map, or OpenStreetMap's tiles for those who ask for them.
import { api } from "../api.js";
import "../map-areas.js";
import { heldMaps, streetMapLayer } from "../street-map.js";
import { darkMode } from "./colours.js";
import { LandLayer } from "./land.js";
import { TownLayer } from "./towns.js";

const BLANK_FROM_ZOOM = 8; // Where land and towns alone begin to look bare.
const FADE_MS = 300;
const NOTHING_HELD = { regions: [], areas: { squares: [] } };

const onlineLayer = () =>
  L.tileLayer("https://tile.openstreetmap.org/{z}/{x}/{y}.png", {
    maxZoom: 19,
    className: "online-tiles",
    referrerPolicy: "origin", // Their servers refuse a request without a Referer. The page's path stays private.
    attribution: '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors',
  });

/** A "maps-changed" event on the document has it look again at what is held. */
export function addBaseMap(map) {
  const area = map.getContainer().parentElement;
  const isOnline = () => area.dataset.baseMap === "openstreetmap";
  const towns = new TownLayer();
  let held = heldMaps().catch(() => NOTHING_HELD); // A banner says so if the server is down.
  let streets;
  let groups = []; // The last is the present one. Those before it stay until it is drawn, so that nothing flickers.

  async function noteBlankness() {
    const isBlank = !isOnline() && map.getZoom() >= BLANK_FROM_ZOOM && !(await (await streets)?.covers(map.getCenter()).catch(() => true));
    area.classList.toggle("lacks-streets", isBlank);
  }

  async function draw() {
    const group = L.layerGroup().addTo(map);
    const dropEarlier = () => groups.splice(0, Math.max(groups.indexOf(group), 0)).forEach((earlier) => earlier.remove());
    groups.splice(1, groups.length - 2).forEach((overtaken) => overtaken.remove());
    groups.push(group);
    streets = isOnline() ? null : held.then((maps) => streetMapLayer(darkMode.matches ? "dark" : "light", maps));
    noteBlankness();
    if (isOnline()) {
      towns.remove();
      group.addLayer(onlineLayer());
      return dropEarlier();
    }
    group.addLayer(new LandLayer({ streets }));
    towns.giveWayTo(streets).addTo(map);
    const layer = await streets;
    if (layer) group.addLayer(layer.setZIndex(2));
    if (layer?.isLoading()) layer.once("load", () => setTimeout(dropEarlier, FADE_MS));
    else dropEarlier();
  }

  document.addEventListener("maps-changed", async () => {
    const now = await heldMaps().catch(() => null);
    if (!now || JSON.stringify(now) === JSON.stringify(await held)) return;
    held = Promise.resolve(now);
    if (!isOnline()) draw();
  });
  for (const choice of area.querySelectorAll("[data-chooses]")) {
    choice.onclick = async () => {
      area.dataset.baseMap = (await api("PATCH", "settings/", { base_map: choice.dataset.chooses })).base_map;
      choice.closest("[popover]").hidePopover();
      draw();
    };
  }
  map.on("moveend", noteBlankness);
  darkMode.addEventListener("change", draw);
  draw();
}
