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
 * The least and the greatest value, where there is one.
 * @typedef {[number | null, number | null]} Range
 */

/**
 * A constraint is a coefficient for each unknown and then a constant; their sum is not negative.
 * @typedef {object} Dependence
 * @property {string} kind
 * @property {string} from The earlier statement.
 * @property {string} to
 * @property {string} source The earlier statement's access.
 * @property {string} target
 * @property {string[]} vector An entry for each loop around both, as the textbook writes it.
 * @property {Range[]} ranges The distance in each of the nest's `loops`.
 * @property {number[][]} distances Constraints on those distances.
 * @property {number[][]} pairs Constraints on the earlier iteration and then the later one.
 * @property {boolean} isReorderable
 */

/**
 * @typedef {object} Nest
 * @property {string} function
 * @property {number} line
 * @property {string | null} obstacle Why it has no model. If so, all that follows is empty.
 * @property {string[]} loops The loops around all of its statements, on which a matrix acts.
 * @property {number[]} steps What each one's counter grows by. An iteration is the counter over that.
 * @property {Range[]} ranges The iterations of each.
 * @property {{name: string, text: string, line: number, domain: number[][]}[]} statements
 * @property {Dependence[]} dependences
 */

/**
 * Virtual registers that share a physical one. Without a `register`, they are spilled.
 * @typedef {object} Interval
 * @property {string} name
 * @property {string[]} members
 * @property {[number, number][]} ranges Positions, each from a start to before an end.
 * @property {number | null} weight A physical register that instructions name has none.
 * @property {string | null} register
 */

/** @typedef {{name: string, neighbours: string[], copies: string[], register: string | null}} InterferenceNode */

/**
 * A position, the interval whose turn it is, the active ones, the register that it gets, and why.
 * @typedef {[number, string, string, string | null, string]} ScanStep
 */

/**
 * What our own back end makes of a function, whether or not a run asks it to.
 * @typedef {object} Kernel
 * @property {string} name
 * @property {string} origin
 * @property {boolean} isAsked
 * @property {string} [declined] Why it is no kernel. If so, all that follows is missing.
 * @property {Line[]} mir An instruction starts with its position.
 * @property {Interval[]} intervals
 * @property {InterferenceNode[] | null} interference None if it is too large to draw.
 * @property {ScanStep[]} steps
 */

/**
 * @typedef {object} Report
 * @property {string} file
 * @property {string[]} options What a command needs to compile the same program.
 * @property {string[]} source
 * @property {Record<string, {summary: string, html: string}>} passes
 * @property {Stage[]} stages
 * @property {Line[]} lines
 * @property {Body[]} bodies
 * @property {Nest[]} nests
 * @property {{name: string, origin: string, isKernel: boolean, clif: Line[], assembly: Line[]}[]} machine
 * @property {Kernel[]} kernels
 * @property {Remark[]} machineRemarks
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
