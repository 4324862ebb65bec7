/** Build an element. Strings among the children become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const button = (label, onclick, className = "button small") =>
  element("button", { type: "button", className, onclick }, label);

/** What a template's json_script filter wrote, or null. */
export const readJson = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** Handle an event on whatever matches the selector, now or after the page has been swapped. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  });
}
