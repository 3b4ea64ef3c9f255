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

/**
 * Like `replaceChildren`, but a node that stays is not touched, so one can go on typing in it.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function setChildren(parent, children) {
  const nodes = children.flatMap((child) =>
    typeof child === "string" && child ? new Text(child) : child || [],
  );
  const staying = new Set(nodes);
  for (const old of [...parent.childNodes]) if (!staying.has(old)) old.remove();
  for (const [index, node] of nodes.entries()) {
    const next = parent.childNodes[index] ?? null;
    if (next !== node) parent.insertBefore(/** @type {Node} */ (node), next);
  }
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
 * @param {string} id
 * @param {string} label
 * @param {boolean} isPressed
 * @param {() => void} click
 */
export function toggleButton(id, label, isPressed, click) {
  return button(id, label, click, { "aria-pressed": String(isPressed) });
}

/**
 * @param {string} id
 * @param {string} label
 * @param {string[][]} options Each value, with its text.
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function menu(id, label, options, chosen, choose) {
  const items = options.map(([value, text]) =>
    html("option", { value, selected: value === chosen }, text),
  );
  const select = html("select", { id, change: () => choose(select.value) }, items);
  return html("label", {}, `${label} `, select);
}

/**
 * A box that the keyboard can scroll.
 * @param {string} label
 * @param {Child} content
 */
export function scroller(label, content) {
  return html("div", { class: "scroll", role: "group", "aria-label": label, tabindex: 0 }, content);
}

/**
 * @param {string} label
 * @param {(Child | Child[])[]} headings
 * @param {(Child | Child[])[][]} rows
 * @param {{id?: string, class?: string, rowClass?: (row: number) => string}} options
 */
export function table(label, headings, rows, { rowClass, ...attributes } = {}) {
  const head = html(
    "tr",
    {},
    headings.map((title) => html("th", { scope: "col" }, title)),
  );
  const body = rows.map((cells, row) =>
    html(
      "tr",
      { class: rowClass?.(row) },
      cells.map((cell) => html("td", {}, cell)),
    ),
  );
  return scroller(
    label,
    html("table", attributes, html("thead", {}, head), html("tbody", {}, body)),
  );
}

/**
 * @param {Element} picture
 * @param {Child | Child[]} caption
 */
export function figure(picture, caption) {
  const label = picture.getAttribute("aria-label") ?? "";
  return html("figure", {}, scroller(label, picture), html("figcaption", {}, caption));
}

/** @param {string} id It is also the class that gives it a colour. */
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
