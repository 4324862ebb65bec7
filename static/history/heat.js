// Paints time spent as heat. The scale is fixed and logarithmic, so that tiles, zooms and ranges can be compared.
import { element } from "../js/dom.js";
import { colour, darkMode } from "../js/map/colours.js";

const GRID = 256; // Heat is smooth, so it is worked out at half a tile's pixels.
const [LEAST_S, MOST_S] = [120, 120 * 86_400];
const [SMALLEST_RADIUS, LARGEST_RADIUS] = [4, 11];

const palettes = new Map();

/** 256 colours as RGBA bytes, fading in from nothing. */
function palette() {
  if (!palettes.has(darkMode.matches)) {
    const context = element("canvas", { width: 256, height: 1 }).getContext("2d", { willReadFrequently: true });
    const gradient = context.createLinearGradient(0, 0, 256, 0);
    const stops = [[0, 1, "00"], [0.14, 1, "b0"], [0.4, 2, "d8"], [0.68, 3, "e8"], [1, 4, "f4"]];
    for (const [offset, number, alpha] of stops) gradient.addColorStop(offset, colour(`--heat-${number}`).trim() + alpha);
    context.fillStyle = gradient;
    context.fillRect(0, 0, 256, 1);
    palettes.set(darkMode.matches, new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer));
  }
  return palettes.get(darkMode.matches);
}

const warmth = (seconds) => Math.min(Math.max(Math.log(seconds / LEAST_S) / Math.log(MOST_S / LEAST_S), 0.15), 1);

/** A canvas for one tile, given cells as [x, y, seconds], with `units` along the tile's side. */
export function heatPicture(cells, units) {
  const field = new Float32Array(GRID * GRID);
  for (const [x, y, seconds] of cells) addCell(field, (x * GRID) / units - 0.5, (y * GRID) / units - 0.5, warmth(seconds));
  const image = new ImageData(GRID, GRID);
  const [pixels, colours] = [new Uint32Array(image.data.buffer), palette()];
  field.forEach((cubed, index) => cubed && (pixels[index] = colours[Math.min(255, Math.round(255 * Math.cbrt(cubed)))]));
  const canvas = element("canvas", { width: GRID, height: GRID });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** Cubes are summed, so that neighbours blend without many cool cells passing for a hot one. */
function addCell(field, x, y, strength) {
  const radius = SMALLEST_RADIUS + (LARGEST_RADIUS - SMALLEST_RADIUS) * strength;
  for (let row = Math.max(0, Math.ceil(y - radius)); row < Math.min(GRID, y + radius); row++) {
    for (let column = Math.max(0, Math.ceil(x - radius)); column < Math.min(GRID, x + radius); column++) {
      const inside = 1 - ((column - x) ** 2 + (row - y) ** 2) / radius ** 2;
      if (inside > 0) field[row * GRID + column] += (strength * inside ** 2) ** 3;
    }
  }
}
