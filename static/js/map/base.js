// What lies under everything: this server's own map, or OpenStreetMap's tiles for those who ask for them.
import { api } from "../api.js";
import { streetMapLayer } from "../street-map.js";
import { darkMode } from "./colours.js";
import { LandLayer } from "./land.js";
import { TownLayer } from "./towns.js";

const OFFER_DECLINED = "online-map-declined";
const OFFER_FROM_ZOOM = 12; // Where this server's map has run out of detail.

const onlineLayer = () =>
  L.tileLayer("https://tile.openstreetmap.org/{z}/{x}/{y}.png", {
    maxZoom: 19,
    className: "online-tiles",
    referrerPolicy: "origin", // Their servers refuse a request without a Referer. The page's path stays private.
    attribution: '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors',
  });

export function addBaseMap(map) {
  const area = map.getContainer().parentElement;
  const offer = document.getElementById("online-offer");
  let layers = L.layerGroup();
  let hasStreetsAt = null; // Not known until the regions are.

  async function offerStreets() {
    const lacksStreets = hasStreetsAt && !(await hasStreetsAt(map.getCenter()));
    offer.hidden = !lacksStreets || !hasStreetsAt || map.getZoom() < OFFER_FROM_ZOOM || OFFER_DECLINED in localStorage;
  }

  async function draw() {
    layers.remove();
    const mine = (layers = L.layerGroup().addTo(map));
    hasStreetsAt = null;
    offerStreets();
    if (area.dataset.baseMap === "openstreetmap") return mine.addLayer(onlineLayer());
    const towns = new TownLayer();
    const loading = streetMapLayer(darkMode.matches ? "dark" : "light");
    const covers = async (latLng) => Boolean(await (await loading)?.covers(latLng));
    mine.addLayer(new LandLayer({ hasStreetsAt: covers })).addLayer(towns);
    const streets = await loading;
    if (mine !== layers) return;
    if (streets) mine.addLayer(streets.setZIndex(2));
    towns.giveWayTo(streets);
    hasStreetsAt = covers;
    offerStreets();
  }

  for (const choice of area.querySelectorAll("[data-chooses]")) {
    choice.onclick = async () => {
      area.dataset.baseMap = (await api("PATCH", "settings/", { base_map: choice.dataset.chooses })).base_map;
      choice.closest("[popover]")?.hidePopover();
      draw();
    };
  }
  offer.querySelector("[data-declines]").onclick = () => {
    localStorage.setItem(OFFER_DECLINED, "yes");
    offerStreets();
  };
  map.on("moveend", offerStreets);
  darkMode.addEventListener("change", draw);
  draw();
}
