// The layer of lines and heat. Each tile keeps its data, so a change of colours or layers needs no request.
import { api } from "../js/api.js";
import { element } from "../js/dom.js";
import { toneColour } from "../js/map.js";
import { heatPicture } from "./heat.js";

const TILE_PX = 512;
const UNITS = 1024; // As in dashboard/history/drawing.py.

export const HistoryLayer = L.GridLayer.extend({
  options: { tileSize: TILE_PX, zIndex: 5, updateWhenZooming: false, keepBuffer: 1, className: "history-tiles" },

  /** `urlOf({z, x, y})` names a tile. `hidden` is a set of modes, and "heat". */
  initialize(urlOf, hidden) {
    Object.assign(this, { urlOf, hidden, pending: 0 });
    this.on("tileunload", ({ tile }) => tile.loading.abort());
  },

  createTile({ x, y, z }, done) {
    const side = TILE_PX * Math.min(2, Math.ceil(devicePixelRatio));
    const canvas = element("canvas", { width: side, height: side, loading: new AbortController() });
    // Tiles twice Leaflet's usual size are numbered one zoom lower.
    const url = this.urlOf({ x, y, z: z - 1 });
    this.pending++;
    api("GET", url, null, { signal: canvas.loading.signal })
      .then((data) => this.paint(Object.assign(canvas, { data: z === 1 ? wrappedRound(data) : data })))
      .then(() => done(null, canvas), (error) => error.name === "AbortError" || done(error, canvas))
      .finally(() => --this.pending || this.fire("drawn")); // Leaflet's "load" never comes if the last tile is dropped.
    return canvas;
  },

  recolour() {
    for (const canvas of this.getContainer().querySelectorAll("canvas")) if (canvas.data) this.paint(canvas);
  },

  paint(canvas) {
    const { lines, heat } = canvas.data;
    const context = canvas.getContext("2d");
    context.reset();
    context.scale(canvas.width / UNITS, canvas.height / UNITS);
    const modes = Object.keys(lines).filter((mode) => !this.hidden.has(mode));
    // The rarer modes lie on top.
    for (const mode of modes.sort((a, b) => lines[b].length - lines[a].length)) stroke(context, mode, lines[mode]);
    context.globalAlpha = 1;
    if (heat.length && !this.hidden.has("heat")) context.drawImage(heatPicture(heat, UNITS), 0, 0, UNITS, UNITS);
  },
});

/** The tile that holds the whole world is its own neighbour, so heat at the date line shows on both its sides. */
const wrappedRound = ({ lines, heat }) => ({ lines, heat: heat.flatMap(([x, ...rest]) => [-UNITS, 0, UNITS].map((shift) => [x + shift, ...rest])) });

function stroke(context, mode, numbers) {
  Object.assign(context, { strokeStyle: toneColour(mode), lineWidth: 3, lineCap: "square", globalAlpha: 0.7 });
  context.beginPath();
  for (let index = 0; index < numbers.length; index += 4) {
    context.moveTo(numbers[index], numbers[index + 1]);
    context.lineTo(numbers[index + 2], numbers[index + 3]);
  }
  context.stroke();
}
