// Building elements. Strings always become text, never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event that its key names.
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A button. Its `id` lets it keep the keyboard's focus when the page is drawn again.
 * @param {string} id
 * @param {Child | Child[]} label
 * @param {() => void} click
 * @param {Attributes} attributes
 */
export function button(id, label, click, attributes = {}) {
  return html("button", { id, type: "button", click, ...attributes }, label);
}

/**
 * @param {Child} picture
 * @param {Child | Child[]} caption
 */
export function figure(picture, caption) {
  return html(
    "figure",
    {},
    html("div", { class: "scroll" }, picture),
    html("figcaption", {}, caption),
  );
}

/**
 * An arrowhead that takes the colour of its line.
 * @param {string} id
 */
export function arrowhead(id) {
  const size = { markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8 };
  const marker = { id, viewBox: "0 0 8 8", refX: 7.5, refY: 4, orient: "auto", ...size };
  return svg("marker", marker, svg("path", { d: "M0 1 8 4 0 7z", class: `head ${id}` }));
}

/**
 * A sentence in which backticks mark code.
 * @param {string} text
 */
export function withCode(text) {
  return text.split("`").map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));
}

/** @param {number} count */
export function upTo(count) {
  return Array.from({ length: count }, (_, index) => index);
}
