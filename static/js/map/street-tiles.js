// The street map's tiles, each put together from the best that is held: squares, regions, or a coarser tile enlarged.
// A tile is a Map from a layer's name to its features, as protomaps-leaflet has them.
import { fromProtomaps } from "./protomaps.js";

export const TILE_PX = 512; // So a tile is shown at a zoom one higher than its own.
export const LAST_ZOOM = 15;
export const REGION_ZOOMS = { first: 7, last: 14 }; // As in roads/layout.py.
const SQUARE_ZOOMS = { world: 0, wide: 7, close: 11 }; // As in roads/squares/grid.py.
const MOST_STEPS_ENLARGED = 6; // Beyond that a coast or a road would be streets away from where it is.
const MARGIN_PX = 32;
/** Starts the name of a layer that is drawn beneath the regions. */
export const BENEATH = "beneath ";

const within = ({ z, x, y }, zoom) => ({ z: zoom, x: x >> (z - zoom), y: y >> (z - zoom) });
const keyOf = ({ z, x, y }) => `${z}/${x}/${y}`;

/** The tile of a zoom that a position lies in, and where in it. */
export function locate(latLng, z) {
  const pixel = L.CRS.EPSG3857.latLngToPoint(L.latLng(latLng).wrap(), z + 1);
  const tile = pixel.divideBy(TILE_PX).floor();
  return [{ z, x: tile.x, y: tile.y }, pixel.subtract(tile.multiplyBy(TILE_PX))];
}

const cached = (get) => new protomapsL.TileCache({ get }, TILE_PX);
const hasEarthAt = (tile, point) => tile.get("earth")?.some(({ geom }) => protomapsL.pointInPolygon(point, geom)) ?? false;

export class Squares {
  constructor({ tiles, squares }) {
    const source = new protomapsL.ZxySource(tiles, false);
    this.held = new Set(squares.map((square) => square.join("/")));
    this.tiles = cached(async (at) => fromProtomaps(await source.get(at, TILE_PX), at.z, TILE_PX));
  }

  holds(at) {
    const squareZoom = Object.values(SQUARE_ZOOMS).findLast((zoom) => zoom <= at.z);
    return this.held.has(keyOf(within(at, squareZoom)));
  }

  hasStreetsAt(latLng) {
    return this.holds(locate(latLng, SQUARE_ZOOMS.close)[0]);
  }

  /** That tile or the nearest coarser one, as {tile, from, namesTowns}, or null. It asks only for tiles of the squares held. */
  async nearest(at) {
    for (let zoom = at.z; zoom >= Math.max(at.z - MOST_STEPS_ENLARGED, 0); zoom--) {
      const from = within(at, zoom);
      const tile = this.holds(from) && (await this.tiles.get(from));
      if (tile.size) return { tile, from, namesTowns: zoom >= Math.min(at.z, SQUARE_ZOOMS.wide) };
    }
    return null;
  }
}

export class Regions {
  constructor(regions) {
    this.regions = regions.map(({ bounds: [west, south, east, north], tiles }) => ({
      bounds: L.latLngBounds([south, west], [north, east]),
      source: new protomapsL.ZxySource(tiles, false),
    }));
    this.tiles = cached((at) => this.#joined(at));
  }

  async get(at) {
    if (at.z < REGION_ZOOMS.first) return new Map();
    const from = within(at, Math.min(at.z, REGION_ZOOMS.last));
    return enlarged(await this.tiles.get(from), from, at);
  }

  async hasStreetsAt(latLng) {
    const [at, point] = locate(latLng, REGION_ZOOMS.first);
    return hasEarthAt(await this.tiles.get(at), point);
  }

  /** Layer by layer, so that one region's land never covers another's roads. */
  async #joined(at) {
    const corner = (step) => L.CRS.EPSG3857.pointToLatLng(L.point(at.x + step, at.y + step).multiplyBy(256), at.z);
    const touching = this.regions.filter(({ bounds }) => bounds.intersects(L.latLngBounds(corner(0), corner(1))));
    const layers = new Map();
    for (const tile of await Promise.all(touching.map(({ source }) => source.get(at, TILE_PX)))) {
      for (const [name, features] of tile) layers.set(name, features.concat(layers.get(name) ?? []));
    }
    return layers;
  }
}

/** A square's own tile is whole, and needs no region. A coarser one shows only where no region's land or sea covers it. */
export function streetTiles(squares, regions) {
  return cached(async (at) => {
    const nearest = await squares.nearest(at);
    if (nearest?.from.z === at.z) return nearest.tile;
    const region = await regions.get(at);
    if (!nearest) return region;
    const coarse = enlarged(nearest.tile, nearest.from, at);
    const labels = (coarse.get("labels") ?? []).filter(({ geom }) => nearest.namesTowns && !hasEarthAt(region, geom[0][0]));
    const beneath = [...coarse].map(([name, features]) => [BENEATH + name, features]);
    return new Map([...beneath, ...region, ["labels", labels.concat(region.get("labels") ?? [])]]);
  });
}

/** The part of a tile that a tile of a higher zoom shows. */
function enlarged(tile, from, to) {
  if (from.z === to.z) return tile;
  const scale = 2 ** (to.z - from.z);
  const corner = L.point(to.x - from.x * scale, to.y - from.y * scale).multiplyBy(TILE_PX);
  const movedBox = ({ minX, minY, maxX, maxY }) => ({
    minX: minX * scale - corner.x,
    minY: minY * scale - corner.y,
    maxX: maxX * scale - corner.x,
    maxY: maxY * scale - corner.y,
  });
  const shows = ({ minX, minY, maxX, maxY }) => Math.min(maxX, maxY) > -MARGIN_PX && Math.max(minX, minY) < TILE_PX + MARGIN_PX;
  const moved = (feature) => ({
    ...feature,
    bbox: movedBox(feature.bbox),
    geom: feature.geom.filter((part) => shows(movedBox(boxOf(part)))).map((part) => part.map((point) => point.mult(scale).sub(corner))),
  });
  const part = (features) => features.filter(({ bbox }) => shows(movedBox(bbox))).map(moved);
  const hasShape = ({ geom, geomType }) => geom.length || !geomType;
  return new Map([...tile].map(([name, features]) => [name, part(features).filter(hasShape)]));
}

function boxOf(points) {
  const box = { minX: Infinity, minY: Infinity, maxX: -Infinity, maxY: -Infinity };
  for (const { x, y } of points) {
    [box.minX, box.maxX] = [Math.min(box.minX, x), Math.max(box.maxX, x)];
    [box.minY, box.maxY] = [Math.min(box.minY, y), Math.max(box.maxY, y)];
  }
  return box;
}
