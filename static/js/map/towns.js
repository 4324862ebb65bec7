// The names of towns: the largest first, as many as fit without touching.
import { request } from "../api.js";
import { element } from "../dom.js";

const ZOOMS_PER_TILE = 2; // A tile of towns covers 4 by 4 tiles of the map.
const DEEPEST_TILE_ZOOM = 10;
const CITY_POPULATION = 500_000;

const tiles = new Map();

function townsOf(z, x, y) {
  const worldsOver = Math.floor(x / 2 ** z);
  const url = `/base-map/towns/${z}/${x - worldsOver * 2 ** z}/${y}.json`;
  const forget = () => (tiles.delete(url), []); // The map is of use without names, and the next move asks again.
  if (!tiles.has(url)) tiles.set(url, request(url).then((response) => response.json()).catch(forget));
  return tiles.get(url).then((towns) => towns.map((town) => ({ ...town, lon: town.lon + 360 * worldsOver })));
}

async function townsInView(map) {
  const z = Math.min(Math.max(Math.floor(map.getZoom()) - ZOOMS_PER_TILE, 0), DEEPEST_TILE_ZOOM);
  const tileAt = (corner) => map.project(corner, z).divideBy(256).floor();
  const [first, last] = [map.getBounds().getNorthWest(), map.getBounds().getSouthEast()].map(tileAt);
  const wanted = [];
  for (let x = first.x; x <= last.x; x++) {
    for (let y = Math.max(first.y, 0); y <= Math.min(last.y, 2 ** z - 1); y++) wanted.push(townsOf(z, x, y));
  }
  const towns = (await Promise.all(wanted)).flat().filter((town) => map.getBounds().contains(L.latLng(town)));
  return towns.sort((a, b) => b.population - a.population);
}

async function townsToName(map, loadingStreets) {
  const streets = await loadingStreets;
  const towns = await townsInView(map);
  const isNamed = await Promise.all(towns.map((town) => streets?.namesTowns([town.lat, town.lon], map.getZoom()).catch(() => false)));
  return towns.filter((_, index) => !isNamed[index]);
}

function label(town) {
  const html = element("span", { ariaHidden: "true", className: town.population >= CITY_POPULATION ? "city" : "" }, town.name);
  const icon = L.divIcon({ html, className: "town", iconSize: [0, 0] });
  return L.marker([town.lat, town.lon], { icon, pane: "towns", interactive: false, keyboard: false });
}

export const TownLayer = L.LayerGroup.extend({
  options: { attribution: '<a href="https://www.geonames.org/">GeoNames</a>' },

  onAdd(map) {
    if (!map.getPane("towns")) map.createPane("towns");
    queueMicrotask(() => this.update());
  },

  getEvents() {
    return { moveend: this.update };
  },

  /** The street map, which is given as a promise, names the towns that it holds. */
  giveWayTo(streets) {
    this.streets = streets;
    this.update();
    return this;
  },

  async update() {
    const map = this._map;
    if (!map) return;
    const asked = (this.latest = townsToName(map, this.streets));
    const towns = await asked;
    if (asked !== this.latest || !this._map) return;
    const taken = [];
    this.clearLayers();
    for (const town of towns) {
      const [centre, reach] = [map.latLngToLayerPoint(town), [3.5 * town.name.length + 22, 22]];
      const room = L.bounds(centre.subtract(reach), centre.add(reach));
      if (taken.some((other) => other.intersects(room))) continue;
      taken.push(room);
      this.addLayer(label(town));
    }
  },
});
