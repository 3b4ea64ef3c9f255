// Lines of code, in listings and in pictures.

import { html, svg, upTo } from "./dom.js";
import {
  followedNames,
  followLine,
  followValue,
  lightWith,
  STRING_OR_VALUE,
  unlessSelecting,
  whenFollowing,
} from "./follow.js";

/** @import { Body, Line } from "./data.js" */

const ROWS_IN_BATCH = 100;

/**
 * The pieces of a line, in which each value can be clicked.
 * @param {Line} line
 * @param {Body | undefined} body
 * @param {(attributes: import("./dom.js").Attributes, text: string) => Element} wrap
 */
function pieces([text, line], body, wrap) {
  if (!body) return text;
  return text.split(STRING_OR_VALUE).map((piece, index) => {
    if (index % 2 === 0 || piece.startsWith('"')) return piece;
    const click = unlessSelecting(() => followValue(piece, body, line));
    const element = wrap({ class: "value", click }, piece);
    whenFollowing(() => element.classList.toggle("chosen", followedNames(body).has(piece)));
    return element;
  });
}

/**
 * @param {Line} line
 * @param {Body | undefined} body
 */
function follower([, line, , result], body) {
  return unlessSelecting(() =>
    body && result ? followValue(result[0], body, line) : followLine(line),
  );
}

/**
 * One row of a listing.
 * @param {Line} line
 * @param {Body} [body] The function whose values it computes.
 * @param {{fate?: string, isPlain?: boolean}} options A plain line does not name those values.
 */
export function codeRow(line, body, { fate = "kept", isPlain = false } = {}) {
  const text = pieces(line, isPlain ? undefined : body, (attributes, text) =>
    html("span", attributes, text),
  );
  const row = html(
    "div",
    { class: `row ${fate} ${/^\S/.test(line[0]) ? "label" : ""}`, click: follower(line, body) },
    html("span", { class: "margin" }, line[1] ? String(line[1]) : ""),
    html("span", { class: "sign" }, { added: "+", removed: "−" }[fate] ?? ""),
    html("span", { class: "text" }, text),
  );
  lightWith(row, line, body);
  return row;
}

/**
 * A line within a picture, and the band that lights up behind it.
 * @param {Line} line
 * @param {Body | undefined} body
 * @param {{x: number, y: number, width: number, height: number}} box
 */
export function codeInPicture(line, body, box) {
  const text = pieces(line, body, (attributes, text) => svg("tspan", attributes, text));
  const band = svg(
    "g",
    { class: "band", click: follower(line, body) },
    svg("rect", box),
    svg("text", { x: box.x + 7, y: box.y + box.height * 0.75 }, text),
  );
  lightWith(band, line, body);
  return band;
}

/**
 * The style that has a line of the source wrap beyond its own indent.
 * @param {string} text
 */
export function hangingIndent(text) {
  return `--indent: ${Math.min(text.replaceAll("\t", "    ").search(/\S|$/), 16) + 3}ch`;
}

/**
 * Rows in batches, of which the browser lays out only those in sight.
 * @param {HTMLElement[]} rows
 */
export function inBatches(rows) {
  const batches = upTo(Math.ceil(rows.length / ROWS_IN_BATCH)).map((index) => {
    const own = rows.slice(index * ROWS_IN_BATCH, (index + 1) * ROWS_IN_BATCH);
    return html("div", { class: index > 0 && "batch", style: `--rows: ${own.length}` }, own);
  });
  return html("div", { class: "rows" }, batches);
}

/**
 * A listing that the keyboard can enter: up and down move through its rows, and Enter follows one.
 * @param {string} id
 * @param {string} label
 * @param {HTMLElement[]} rows
 */
export function listing(id, label, rows) {
  rows.forEach((row, index) => {
    row.id = `${id}-${index}`;
    row.tabIndex = index === 0 ? 0 : -1;
  });
  /** @param {Event} event */
  const keydown = (event) => {
    const { key } = /** @type {KeyboardEvent} */ (event);
    const index = rows.indexOf(/** @type {HTMLElement} */ (event.target));
    if (key === "Enter") rows[index]?.click();
    else if (key === "ArrowDown" || key === "ArrowUp")
      rows[index + (key === "ArrowUp" ? -1 : 1)]?.focus();
    else return;
    event.preventDefault();
  };
  return html(
    "div",
    { class: "code scroll", role: "group", "aria-label": label, keydown },
    inBatches(rows),
  );
}
