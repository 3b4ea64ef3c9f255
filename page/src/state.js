// The reader's place. It lives in the URL's fragment, so that a link leads back to it.

import { report } from "./data.js";

const START = {
  /** The name of a stage, as `stageName` gives it. */
  pass: "",
  view: "changes",
  /** The source function that is shown, or none for all. */
  function: "",
  /** The line of the source and the value that are followed. */
  line: 0,
  value: "",
  /** The layout of a diff, whether a graph's blocks show their code, and its size. */
  diff: "unified",
  blocks: "",
  zoom: "",
  /** The loop nest, its matrix, the two loops that the buttons act on, and the side of a tile. */
  nest: 0,
  matrix: "",
  axes: "",
  tile: 0,
  colour: "order",

  // The rest is for the playground: the program, how to compile it, and what to ask about it.
  file: "",
  code: "",
  input: "",
  level: "2",
  off: "",
  options: "",
  analysis: "dominators",
  flags: "",
  against: "-O0",
  command: "",
};

/** @typedef {typeof START} State */

/** @type {State} */
export const state = { ...START };

/**
 * The place that a fragment stands for.
 * @param {string} fragment
 * @returns {State}
 */
export function placeOf(fragment) {
  const given = new URLSearchParams(fragment.replace(/^#/, ""));
  const entries = Object.entries(START).map(([key, start]) => {
    const text = given.get(key) ?? String(start);
    return [key, typeof start === "number" ? Math.max(Number.parseInt(text, 10) || 0, 0) : text];
  });
  return Object.fromEntries(entries);
}

export function currentFragment() {
  const chosen = Object.entries(state).filter(
    ([key, value]) => value !== START[/** @type {keyof State} */ (key)],
  );
  return `#${new URLSearchParams(chosen.map(([key, value]) => [key, String(value)]))}`;
}

/**
 * @param {Partial<State>} changes
 * @param {"pushState" | "replaceState"} method
 * @param {unknown} note What the entry of the history remembers beside its URL.
 */
export function move(changes, method, note = history.state) {
  Object.assign(state, changes);
  const fragment = currentFragment();
  try {
    history[fragment === (location.hash || "#") ? "replaceState" : method](note, "", fragment);
  } catch {
    // A sandboxed preview may forbid it. The page still works, but forgets the place.
  }
  redraw();
}

/**
 * Goes to another place, from which Back returns.
 * @param {Partial<State>} changes
 */
export function go(changes) {
  move(changes, "pushState");
}

/**
 * Changes this place, as typing does.
 * @param {Partial<State>} changes
 */
export function amend(changes) {
  move(changes, "replaceState");
}

export function redraw() {
  dispatchEvent(new Event("moved"));
}

/**
 * A stage as `licm`, or `licm.2` for that pass's second run. Unlike its index, this still means the
 * same when other passes are switched off.
 * @param {number} index
 */
export function stageName(index) {
  const { pass } = report.stages[index];
  const run = report.stages.slice(0, index + 1).filter((stage) => stage.pass === pass).length;
  return index === 0 ? "" : run === 1 ? pass : `${pass}.${run}`;
}

/** The index of the stage that is open. A pass that does not run stands for the last. */
export function openStage() {
  const last = report.stages.length - 1;
  if (/^\d*$/.test(state.pass)) return Math.min(Number(state.pass), last);
  const [name, run = 1] = state.pass.split(/\.(?=\d+$)/);
  const runs = report.stages.flatMap(({ pass }, index) => (pass === name ? [index] : []));
  return runs[Number(run) - 1] ?? runs.at(-1) ?? last;
}

/** The source function that is shown. It is none, for all, if the program has no such function. */
export function shownFunction() {
  return report.functions.includes(state.function) ? state.function : "";
}

/**
 * Whether the code of this source function is shown. The globals have no function.
 * @param {string} origin
 */
export function isShown(origin) {
  return [origin, ""].includes(shownFunction());
}
