// Following a line of the source, or a value, through every view.
//
// Passes reuse names, and copy instructions under new ones. So a value is known by its name, the
// place in the source that it comes from, and its operation: `%12 22:25 load/b`.

import { go, state } from "./state.js";

/** @import { Body, Line } from "./data.js" */
/** @typedef {{name: string, place: string, operation: string, line: number}} Definition */

export const STRING_OR_VALUE = /("(?:[^"\\]|\\.)*"|%[-\w.$\u0080-\uffff]+)/;

/** @type {(() => void)[]} */
let lights = [];

/** @type {WeakMap<Body, {value: string, names: Set<string>}>} */
const knownNames = new WeakMap();

/**
 * Calls `light` now, and whenever something else is followed. The view is not drawn again for that,
 * so it keeps its selection, its scrolling and its open sections.
 * @param {() => void} light
 */
export function whenFollowing(light) {
  lights.push(light);
  light();
}

export function lightUp() {
  for (const light of lights) light();
}

export function forgetLights() {
  lights = [];
}

/**
 * The values that a line defines: its result, or its parameters.
 * @param {Line} line
 * @param {Body} body
 * @returns {Definition[]}
 */
function definitionsIn([text, line, column, result], body) {
  const place = line ? `${line}:${column}` : `@${body.name}`;
  if (result) return [{ name: result[0], place, operation: result[1], line }];
  const pieces = text.split(STRING_OR_VALUE);
  const names = pieces.filter((piece, at) => piece[0] === "%" && pieces[at + 1]?.startsWith(": "));
  return names.map((name) => ({ name, place, operation: name.replace(/[.\d]+$/, ""), line }));
}

function isAccess(operation = "") {
  return operation.includes("/");
}

/** @param {Body} body */
function definitionsOf(body) {
  return body.code.flatMap((line) => definitionsIn(line, body));
}

/**
 * What a function calls the followed value: the value itself, or else its copies, or else what has
 * been computed in its stead.
 * @param {Body} body
 */
export function followedNames(body) {
  const known = knownNames.get(body);
  if (known?.value === state.value) return known.names;
  const [name, place, operation] = state.value.split(" ");
  const all = state.value ? definitionsOf(body) : [];
  const near = all.filter((it) => it.place === place);
  const alike = near.filter((it) => it.operation === operation);
  // New loops give a statement's accesses its own column. Other instructions may change in place.
  const heirs = isAccess(operation)
    ? all.filter((it) => it.operation === operation && it.line === Number.parseInt(place, 10))
    : near.filter((it) => it.name === name && !isAccess(it.operation));
  const choices = [
    alike.filter((it) => it.name === name),
    ...(place?.startsWith("@") ? [] : [alike, heirs]),
  ];
  const names = new Set(choices.find((found) => found.length > 0)?.map((it) => it.name));
  // A register of the machine IR need not stand for a value.
  if (place === `@${body.name}` && !operation) names.add(name);
  knownNames.set(body, { value: state.value, names });
  return names;
}

/**
 * @param {Line} line
 * @param {Body} body
 */
export function mentionsFollowed(line, body) {
  if (!state.value) return line[1] === state.line;
  return line[0].split(STRING_OR_VALUE).some((piece) => followedNames(body).has(piece));
}

/**
 * Lights up an element with the line that it shows.
 * @param {Element} element
 * @param {Line} line
 * @param {Body} [body]
 */
export function lightWith(element, [, line, , result], body) {
  whenFollowing(() => {
    const defines = Boolean(body && result && followedNames(body).has(result[0]));
    element.classList.toggle("defines", defines);
    element.classList.toggle("followed", !defines && line !== 0 && line === state.line);
  });
}

/**
 * @param {string} name
 * @param {Body} body
 * @param {number} line Where it is mentioned.
 */
export function followValue(name, body, line) {
  if (followedNames(body).has(name)) return followLine(0);
  const found = definitionsOf(body).find((it) => it.name === name);
  const value = found ? `${name} ${found.place} ${found.operation}` : `${name} @${body.name}`;
  go({ value, line: found?.line ?? line });
}

/** @param {number} line It is let go if it is followed already. */
export function followLine(line) {
  go({ line: line === state.line && !state.value ? 0 : line, value: "" });
}

/**
 * A listener for clicks that ignores the one that ends a selection.
 * @param {() => void} action
 */
export function unlessSelecting(action) {
  return (/** @type {Event} */ event) => {
    event.stopPropagation();
    const isByKeyboard = /** @type {MouseEvent} */ (event).detail === 0;
    if (isByKeyboard || !String(getSelection())) action();
  };
}

/**
 * Scrolls a pane, and never the page, to what is followed, unless some of that is in sight.
 * @param {Element} pane
 * @param {boolean} mayBeClicked If so, a pane that the reader is pointing at stays where it is.
 */
export function reveal(pane, mayBeClicked = true) {
  if (state.line === 0 && state.value === "") return;
  const { top, bottom } = pane.getBoundingClientRect();
  const lit = [".defines", ".followed"].map((mark) =>
    pane.querySelectorAll(`:is(.row, .band)${mark}`),
  );
  const boxes = lit.map((all) => [...all].map((element) => element.getBoundingClientRect()));
  const wanted = boxes.find((all) => all.length > 0) ?? [];
  const isInSight = mayBeClicked && pane.querySelector(".row:hover, .band:hover, .row:focus");
  if (
    wanted.length > 0 &&
    !isInSight &&
    !wanted.some((box) => box.top >= top && box.bottom <= bottom)
  )
    pane.scrollBy(0, wanted[0].top - (2 * top + bottom) / 3);
}
