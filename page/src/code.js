// Lines of code, and following a source line or a value through them.

import { html, svg } from "./dom.js";
import { go, state } from "./state.js";

/** @import { Line } from "./data.js" */

const STRING_OR_VALUE = /("(?:[^"\\]|\\.)*"|%[-\w.$\u0080-\uffff]+)/;

/**
 * @param {Line} line
 * @param {string} within The function that the line is in.
 */
export function mentionsValue([text, , value], within) {
  if (state.value === "" || within !== state.within) return false;
  return value === state.value || text.split(STRING_OR_VALUE).includes(state.value);
}

/**
 * @param {Line} line
 * @param {string} within
 */
function emphasis(line, within) {
  if (state.value !== "" && within === state.within && line[2] === state.value) return "defines";
  return state.line !== 0 && line[1] === state.line ? "followed" : "";
}

/**
 * The pieces of a line of IR, in which each value can be clicked.
 * @param {Line} line
 * @param {string} within
 * @param {Line[]} body Where to look for a value's definition.
 * @param {(attributes: import("./dom.js").Attributes, text: string) => Node} wrap
 */
function pieces(line, within, body, wrap) {
  return line[0].split(STRING_OR_VALUE).map((piece, index) => {
    if (index % 2 === 0 || piece.startsWith('"')) return piece;
    const isFollowed = piece === state.value && within === state.within;
    /** @param {Event} event */
    const click = (event) => {
      event.stopPropagation();
      const definition = body.find(
        ([text, , value]) => value === piece || text.includes(`${piece}: `),
      );
      go(
        isFollowed
          ? { value: "", within: "", line: 0 }
          : { value: piece, within, line: (definition ?? line)[1] },
      );
    };
    return wrap({ class: isFollowed ? "value chosen" : "value", click }, piece);
  });
}

/**
 * @param {Line} line
 * @param {string} within
 */
function follow([, line, value], within) {
  go({ line, value: value ?? "", within: value ? within : "" });
}

/**
 * One row of a listing.
 * @param {Line} line
 * @param {string} within
 * @param {{body?: Line[], fate?: string}} options With a `body`, the line is IR.
 */
export function codeRow(line, within, { body, fate = "kept" } = {}) {
  const text = body
    ? pieces(line, within, body, (attributes, text) => html("span", attributes, text))
    : line[0];
  const kind = /^\S/.test(line[0]) ? "label" : "";
  return html(
    "div",
    { class: `row ${fate} ${kind} ${emphasis(line, within)}`, click: () => follow(line, within) },
    html("span", { class: "margin" }, line[1] ? String(line[1]) : ""),
    html("span", { class: "sign" }, { added: "+", removed: "−" }[fate] ?? ""),
    html("span", { class: "text" }, text),
  );
}

/**
 * A line of IR within a picture, and the band that lights up behind it.
 * @param {Line} line
 * @param {string} within
 * @param {Line[]} body
 * @param {{x: number, y: number, width: number, height: number}} box
 */
export function codeInPicture(line, within, body, box) {
  const text = pieces(line, within, body, (attributes, text) => svg("tspan", attributes, text));
  return svg(
    "g",
    { class: `band ${emphasis(line, within)}`, click: () => follow(line, within) },
    svg("rect", box),
    svg("text", { x: box.x + 7, y: box.y + box.height * 0.75 }, text),
  );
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
    html("div", { class: "rows" }, rows),
  );
}
