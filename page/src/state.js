// The reader's place. It lives in the URL's fragment, so that a link leads back to it.

import { report } from "./data.js";

const START = {
  /** An index of the stages. */
  pass: 0,
  view: "changes",
  /** The source function that is shown, or none for all. */
  function: "",
  /** The line of the source that is followed. */
  line: 0,
  /** The value that is followed, and the function that it is in. */
  value: "",
  within: "",
  /** The layout of a diff, and whether a graph's blocks show their code. */
  diff: "unified",
  blocks: "",
  /** The loop nest, the matrix as JSON, the two loops that are drawn, and the side of a tile. */
  nest: 0,
  matrix: "",
  axes: "",
  tile: 0,
  colour: "order",
};

/** @typedef {typeof START} State */

/** @type {State} */
export const state = { ...START };

export function readFragment() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [key, start] of Object.entries(START)) {
    const text = given.get(key) ?? String(start);
    const value = typeof start === "number" ? Math.max(Number.parseInt(text, 10) || 0, 0) : text;
    Object.assign(state, { [key]: value });
  }
  state.pass = Math.min(state.pass, report.stages.length - 1);
}

/**
 * Changes the place, and has the page drawn again.
 * @param {Partial<State>} changes
 */
export function go(changes) {
  Object.assign(state, changes);
  const chosen = Object.entries(state).filter(
    ([key, value]) => value !== START[/** @type {keyof State} */ (key)],
  );
  const fragment = new URLSearchParams(chosen.map(([key, value]) => [key, String(value)]));
  try {
    history.replaceState(null, "", `#${fragment}`);
  } catch {
    // A sandboxed preview may forbid it. The page still works, but forgets the place.
  }
  dispatchEvent(new Event("moved"));
}

/**
 * Whether the code of this source function is shown. The globals have no function.
 * @param {string} origin
 */
export function isShown(origin) {
  return state.function === "" || origin === state.function;
}
