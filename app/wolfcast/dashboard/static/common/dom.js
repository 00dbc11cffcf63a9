// Build elements. Strings become text nodes, so nothing that a user wrote is read as markup.

export const h = (tag, properties, ...children) =>
  build(document.createElement(tag), properties, children);

export const svg = (tag, properties, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

/** Replace an element's children. Lists are flattened, and null, false and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** As `fill`, but the keyboard's focus passes to the new element with the same id. */
export function refill(element, ...children) {
  const { id } = document.activeElement;
  fill(element, children);
  if (id) document.getElementById(id)?.focus({ preventScroll: true });
}

function build(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Call `draw(width, height)` once the element is on the page, and whenever its size changes. */
export function onResize(element, draw) {
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width) draw(contentRect.width, contentRect.height);
  }).observe(element);
}
