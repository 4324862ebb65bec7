// A canvas cannot use CSS variables, so their values are looked up.
import { element } from "../dom.js";

export const darkMode = matchMedia("(prefers-color-scheme: dark)");

export const colour = (variable, node = document.body) => getComputedStyle(node).getPropertyValue(variable);

const known = new Map();

export function toneColour(tone) {
  const key = `${tone} ${darkMode.matches}`;
  if (!known.has(key)) {
    const probe = document.body.appendChild(element("span", { className: `tone-${tone}` }));
    known.set(key, colour("--paint", probe));
    probe.remove();
  }
  return known.get(key);
}
