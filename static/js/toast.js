import { button, element } from "./dom.js";

const SHOWN_MS = 10_000;

/** Show a short message in place of the last one, optionally with an action: {label, run}. */
export function toast(message, { action, isError = false } = {}) {
  const node = element("div", { className: `toast ${isError ? "tone-error" : ""}` }, element("span", {}, message));
  const dismiss = () => node.remove();
  if (action) node.append(button(action.label, () => (dismiss(), action.run()), "button quiet small"));
  node.append(Object.assign(button("✕", dismiss, "button quiet small icon-only"), { ariaLabel: gettext("Dismiss") }));
  document.getElementById("toasts").replaceChildren(node);
  setTimeout(() => node.matches(":hover, :focus-within") || dismiss(), SHOWN_MS);
}
