// Land and borders from Natural Earth, drawn into canvas tiles.
import { request } from "../api.js";
import { colour } from "./colours.js";

const FINE_FROM_ZOOM = 7;
// The coast can be a kilometre off, which close in would put seaside places in the sea. So it fades into a plain grid.
const GRID_FROM_ZOOM = 12;
const COAST_OPACITY_BY_ZOOM = { 12: 0.8, 13: 0.6, 14: 0.4 };
const GRID_PX = 64;

const countriesByScale = {};

function countriesAt(scale) {
  countriesByScale[scale] ??= request(`/base-map/countries-${scale}.json`)
    .then((response) => response.json())
    .then((world) => topojson.feature(world, world.objects.countries).features.flatMap(polygonsOf));
  return countriesByScale[scale];
}

function polygonsOf({ geometry }) {
  const polygons = geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates;
  return polygons.map((rings) => rings.map(project));
}

/** A ring in Web Mercator, with the world 1 wide. It runs on past the date line instead of jumping back. */
function project(ring) {
  let lon = ring[0][0];
  const points = ring.map(([rawLon, lat]) => {
    lon = rawLon + 360 * Math.round((lon - rawLon) / 360);
    const y = Math.atanh(Math.sin((Math.max(Math.min(lat, 86), -86) * Math.PI) / 180));
    return L.point(0.5 + lon / 360, 0.5 - y / (2 * Math.PI));
  });
  const circlesThePole = Math.abs(lon - ring[0][0]) > 180;
  if (circlesThePole) points.push(L.point(points.at(-1).x, 1.1), L.point(points[0].x, 1.1));
  return { points, bounds: L.bounds(points) };
}

function drawCountries(context, polygons, { x, y, z }) {
  const tiles = 2 ** z;
  for (const worldsOver of [-1, 0, 1]) {
    const left = x + worldsOver * tiles;
    const tile = L.bounds([(left - 0.02) / tiles, (y - 0.02) / tiles], [(left + 1.02) / tiles, (y + 1.02) / tiles]);
    for (const rings of polygons) {
      if (!rings.some((ring) => ring.bounds.intersects(tile))) continue;
      context.beginPath();
      for (const ring of rings) {
        const points = L.PolyUtil.clipPolygon(ring.points, tile);
        points.forEach((point, index) => context[index ? "lineTo" : "moveTo"](256 * (point.x * tiles - left), 256 * (point.y * tiles - y)));
        context.closePath();
      }
      context.fill("evenodd");
      context.stroke();
    }
  }
}

function drawWorld(context, polygons, coords) {
  wash(context, "--map-water");
  Object.assign(context, { fillStyle: colour("--map-land"), strokeStyle: colour("--map-border"), lineWidth: 0.8, lineJoin: "round" });
  drawCountries(context, polygons, coords);
}

function wash(context, variable, globalAlpha = 1) {
  Object.assign(context, { fillStyle: colour(variable), globalAlpha }).fillRect(0, 0, 256, 256);
}

function drawGrid(context) {
  Object.assign(context, { fillStyle: colour("--map-grid"), globalAlpha: 1 });
  for (let at = 0; at < 256; at += GRID_PX) {
    context.fillRect(at, 0, 1, 256);
    context.fillRect(0, at, 256, 1);
  }
}

/** Takes the option `streets`, a promise of the street map's layer or of null, since that brings a better coast. */
export const LandLayer = L.GridLayer.extend({
  options: { className: "land-tiles", attribution: '<a href="https://www.naturalearthdata.com/">Natural Earth</a>' },

  createTile(coords, done) {
    const canvas = document.createElement("canvas");
    canvas.width = canvas.height = Math.round(256 * Math.min(devicePixelRatio, 2));
    const context = canvas.getContext("2d");
    context.scale(canvas.width / 256, canvas.width / 256);
    this.paint(context, coords).then(() => done(null, canvas), done);
    return canvas;
  },

  async paint(context, coords) {
    // A page fits its map right after making it, so the first tiles are gone before they need any data.
    const streets = await this.options.streets;
    if (!context.canvas.isConnected) return;
    const centre = L.CRS.EPSG3857.pointToLatLng(coords.add([0.5, 0.5]).multiplyBy(256), coords.z);
    if (await streets?.fills(centre, coords.z)) return;
    if (coords.z < GRID_FROM_ZOOM) return drawWorld(context, await countriesAt(coords.z >= FINE_FROM_ZOOM ? "10m" : "50m"), coords);
    const opacity = COAST_OPACITY_BY_ZOOM[coords.z] ?? 0;
    const hasCoast = opacity && !(await streets?.covers(centre));
    if (hasCoast) drawWorld(context, await countriesAt("10m"), coords);
    wash(context, "--map-land", hasCoast ? 1 - opacity : 1);
    drawGrid(context);
  },
});
