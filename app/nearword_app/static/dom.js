// Builds elements. Strings only ever become text nodes and attribute values.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return show(element, children);
}

/** Replaces an element's children. Arrays are flattened, and false, null and undefined left out. */
export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A box that `draw(width)` fills, again whenever its width changes. */
export function responsive(draw) {
  const box = html("div", { class: "drawing" });
  let width = 0;
  new ResizeObserver(() => {
    if (box.clientWidth === width) return;
    width = box.clientWidth;
    if (width) requestAnimationFrame(() => show(box, draw(width)));
  }).observe(box);
  return box;
}

export function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
