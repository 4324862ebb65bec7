import { button, element } from "./dom.js";

const SHOWN_MS = 10_000;

/** Show a short message in place of the last one, optionally with an action and a further offer: {label, run}. */
export function toast(message, { action, offer, isError = false } = {}) {
  const node = element("div", { className: `toast ${isError ? "tone-error" : ""}` }, element("span", {}, message));
  const dismiss = () => node.remove();
  for (const { label, run } of [offer, action].filter(Boolean)) node.append(button(label, () => (dismiss(), run()), "button quiet small"));
  node.append(Object.assign(button("✕", dismiss, "button quiet small icon-only"), { ariaLabel: gettext("Dismiss") }));
  document.getElementById("toasts").replaceChildren(node);
  setTimeout(() => node.matches(":hover, :focus-within") || dismiss(), SHOWN_MS);
}
