// Builds elements. Strings only ever become text nodes or attribute values, never markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("a.button", { href, onclick }, "text", child)`. The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElementNS(SVG, tag), classes, rest);
}

/** Replace the children. Lists are flattened; null, false and "" stand for nothing. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** A button acts at once, and the second click would hit whatever has taken its place. */
export function ignoreDoubleClicks() {
  const ignore = (event) =>
    event.detail > 1 && event.target.closest("button") && event.stopPropagation();
  document.addEventListener("click", ignore, { capture: true });
}

function furnish(element, classes, children) {
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}
