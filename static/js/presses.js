// A button or form that is under way does not fire again.

const ABANDONED_AFTER_MS = 30_000; // Someone may stop a page from loading, and no event says so.

const holds = new WeakMap(); // Not the attribute, which a refresh of the page removes.
let pressed = null;
let hasClickActed = false;
let clickedDialog = null;

/** Keep whatever has just been pressed from firing again until `work` settles. Returns `work`. */
export function holdPressed(work, control = pressed) {
  if (!control) return work;
  const count = (change) => {
    holds.set(control, (holds.get(control) ?? 0) + change);
    control.ariaBusy = holds.get(control) ? "true" : null;
  };
  hasClickActed = true;
  count(1);
  return Promise.resolve(work).finally(() => count(-1));
}

function press(event, control, isRepeat) {
  if (isRepeat || holds.get(control)) return event.preventDefault(), event.stopImmediatePropagation();
  pressed = control;
  setTimeout(() => (pressed = null));
}

// By a double click's second half the first may be done, and another row's button or the map may lie under the pointer.
const isSpent = (event) => event.detail > 1 && (hasClickActed || clickedDialog?.open === false);

function onClick(event) {
  if (event.detail < 2) [hasClickActed, clickedDialog] = [false, event.target.closest?.("dialog")];
  press(event, event.target.closest?.("button"), isSpent(event));
}

addEventListener("click", onClick, { capture: true });
addEventListener("dblclick", (event) => isSpent(event) && event.stopImmediatePropagation(), { capture: true });
addEventListener("submit", (event) => press(event, event.target), { capture: true });

// A form that the browser sends itself is under way until the page is left, or shown again by Back.
addEventListener("submit", ({ target, defaultPrevented }) => {
  if (defaultPrevented || target.getAttribute("method") !== "post") return;
  holdPressed(untilLeft(), target);
});

export const untilLeft = () =>
  new Promise((resolve) => (addEventListener("pagehide", resolve, { once: true }), setTimeout(resolve, ABANDONED_AFTER_MS)));
