// On a phone the panel is a sheet: drag its handle, or tap it, to give the map more or less room.
const HEIGHTS = { low: 0.12, half: 0.54, high: 0.88 }; // Shares of the layout, as in frame.css.
const LEAST_DRAG_PX = 6;

const layout = document.querySelector(".map-layout");
const handle = layout.querySelector(".sheet-handle");
let drag = null;

export function setSheet(height) {
  layout.style.removeProperty("--sheet");
  layout.dataset.sheet = height;
}

/** Make sure that both the map and the panel can be seen. */
export const showBoth = () => setSheet("half");

handle.addEventListener("pointerdown", (event) => {
  handle.setPointerCapture(event.pointerId);
  drag = { fromY: event.clientY, share: null };
});

handle.addEventListener("pointermove", (event) => {
  if (!handle.hasPointerCapture(event.pointerId) || Math.abs(event.clientY - drag.fromY) < LEAST_DRAG_PX) return;
  const box = layout.getBoundingClientRect();
  drag.share = Math.min(Math.max((box.bottom - event.clientY) / box.height, HEIGHTS.low), HEIGHTS.high);
  layout.style.setProperty("--sheet", `${100 * drag.share}%`);
});

handle.addEventListener("pointerup", () => {
  if (drag.share === null) return;
  const offBy = (height) => Math.abs(HEIGHTS[height] - drag.share);
  setSheet(Object.keys(HEIGHTS).sort((a, b) => offBy(a) - offBy(b))[0]);
});

handle.addEventListener("click", (event) => {
  const endsADrag = event.detail > 0 && drag?.share;
  if (!endsADrag) setSheet({ half: "high", high: "low", low: "half" }[layout.dataset.sheet]);
});
