// What the compiler has written into the page.

import { byId } from "./dom.js";

/**
 * Text, the line of the source that it stands for (0 for none), and the value that it computes.
 * @typedef {[string, number, string | null]} Line
 */

/**
 * One version of a function. The globals are a body with no name and no blocks.
 * @typedef {object} Body
 * @property {string} name
 * @property {string} origin The source's name for it.
 * @property {number[]} lines Indices of `Report.lines`.
 * @property {{lines: [number, number], successors: number[], dominator: number | null}[]} blocks
 */

/**
 * @typedef {object} Change
 * @property {number | null} before An index of `Report.bodies`.
 * @property {number | null} after
 * @property {[number, number, number][]} edits Runs of lines that are kept, removed and added.
 */

/** @typedef {{verdict: string, function: string, line: number, message: string}} Remark */
/** @typedef {{operations: number, cycles: number, l1_misses: number, l2_misses: number}} Score */

/**
 * The front end, or one run of a pass.
 * @typedef {object} Stage
 * @property {string} pass
 * @property {boolean} changed
 * @property {Change[]} step
 * @property {Remark[]} remarks
 * @property {{score: Score, stopped: string | null} | null} cost
 */

/**
 * @typedef {object} Report
 * @property {string} file
 * @property {string[]} source
 * @property {Record<string, {summary: string, html: string}>} passes
 * @property {Stage[]} stages
 * @property {Line[]} lines
 * @property {Body[]} bodies
 * @property {{name: string, origin: string, clif: Line[], assembly: Line[]}[]} machine
 */

/** @type {Report} */
export const report = JSON.parse(byId("data").textContent ?? "");

/** @param {number | null} body */
export function linesOf(body) {
  return body === null ? [] : report.bodies[body].lines.map((line) => report.lines[line]);
}

/**
 * The version of the function that a change leaves, or else the one that it deletes.
 * @param {Change} change
 */
export function bodyOf(change) {
  return report.bodies[change.after ?? change.before ?? 0];
}

/**
 * The lines of a change, in the order of a unified diff.
 * @param {Change} change
 * @returns {{line: Line, fate: "kept" | "removed" | "added"}[]}
 */
export function difference(change) {
  const [before, after] = [linesOf(change.before), linesOf(change.after)];
  let [old, current] = [0, 0];
  return change.edits.flatMap(([kept, removed, added]) => {
    const lines = [
      ...after
        .slice(current, current + kept)
        .map((line) => ({ line, fate: /** @type {const} */ ("kept") })),
      ...before
        .slice(old, old + removed)
        .map((line) => ({ line, fate: /** @type {const} */ ("removed") })),
      ...after
        .slice(current, current + added)
        .map((line) => ({ line, fate: /** @type {const} */ ("added") })),
    ];
    old += kept + removed;
    current += kept + added;
    return lines;
  });
}
