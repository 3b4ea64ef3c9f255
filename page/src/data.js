// What the compiler has found out, as `src/report` writes it.

/**
 * Text, the line (0 for none) and the column of the source that it stands for, and the name and the
 * operation of the value that it computes.
 * @typedef {[string, number, number, [string, string] | null]} Line
 */

/**
 * One version of a function. The globals are a body with no name and no blocks.
 * @typedef {object} Body
 * @property {string} name
 * @property {string} origin The source's name for it.
 * @property {number[]} lines Indices of `Report.lines`.
 * @property {Line[]} code Those lines, which `loadReport` looks up.
 * @property {{lines: [number, number], successors: number[], dominator: number | null}[]} blocks
 */

/**
 * @typedef {object} Change
 * @property {number | null} before An index of `Report.bodies`.
 * @property {number | null} after
 * @property {[number, number, number][]} edits Runs of lines that are kept, removed and added.
 */

/**
 * @typedef {object} Remark
 * @property {string} pass
 * @property {string} verdict
 * @property {string} function
 * @property {number} line
 * @property {string} message
 * @property {{function: string}[]} calls Those through which the line was inlined.
 */

/** @typedef {{operations: number, cycles: number, l1_misses: number, l2_misses: number}} Score */
/** @typedef {{score: Score, stopped: string | null, isOutOfSteps: boolean}} Cost */

/**
 * The front end, or one run of a pass.
 * @typedef {object} Stage
 * @property {string} pass
 * @property {Change[]} step
 * @property {Remark[]} remarks
 * @property {Cost | null} cost
 */

/**
 * The least and the greatest value, where there is one.
 * @typedef {[number | null, number | null]} Range
 */

/**
 * Inequalities. A row has a coefficient for each unknown and then a constant, and their sum is not
 * negative. The unknowns are a nest's parameters, the iteration of each of its loops, the later
 * iteration of each, and then quotients.
 * @typedef {number[][]} System
 */

/**
 * @typedef {object} Dependence
 * @property {string} kind
 * @property {string} from The earlier statement.
 * @property {string} to
 * @property {string} source The earlier statement's access.
 * @property {string} target
 * @property {string[]} vector An entry for each loop around both, as the textbook writes it.
 * @property {Range[]} ranges The distance in each shared loop.
 * @property {number | null} carrier An index of the nest's loops.
 * @property {boolean} isReorderable
 * @property {System} hull The pairs that a transformation has to keep in order.
 * @property {System[]} parts Those among them that touch the same cell.
 * @property {string | null} doubt Why even those may not.
 */

/**
 * Its counter is `step` times its iteration, plus `offset`, which is C.
 * @typedef {{name: string, step: number, offset: string, isParallel: boolean}} Loop
 */

/**
 * @typedef {object} Nest
 * @property {string} function
 * @property {number} line
 * @property {number} column
 * @property {string | null} obstacle Why it has no model. If so, all that follows is empty.
 * @property {Loop[]} loops First come the shared ones, which are around every statement.
 * @property {[string, number][]} parameters Each with a value that suits a picture.
 * @property {number[][]} window For each shared loop, the iterations that are worth drawing.
 * @property {{name: string, text: string, line: number, loops: number[], domain: System}[]} statements
 *   A statement in pieces is listed once for each.
 * @property {Dependence[]} dependences
 * @property {number[][] | null} suggestion The matrix that `deps` advises.
 * @property {[string, number[]][][]} partition For each dimension, each statement's map as a row.
 * @property {[string, string, string][]} partitionText A statement, a dimension and the map as C.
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
 * @property {string[]} parts Those of `report --only` that it has.
 * @property {boolean} canRun
 * @property {string[]} source
 * @property {string[]} functions The source's, which `loadReport` lists.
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
export const NO_REPORT = {
  file: "",
  options: [],
  parts: [],
  canRun: false,
  source: [],
  functions: [],
  passes: {},
  stages: [],
  lines: [],
  bodies: [],
  nests: [],
  machine: [],
  kernels: [],
  machineRemarks: [],
};

export let report = NO_REPORT;

/** @param {Report} data */
export function loadReport(data) {
  for (const body of data.bodies) body.code = body.lines.map((line) => data.lines[line]);
  data.functions = [...new Set(data.bodies.map(({ origin }) => origin))].filter(Boolean);
  report = data;
}

/** @param {number} stage */
export function bodiesAfter(stage) {
  return report.stages[stage].step.flatMap(({ after }) =>
    after === null ? [] : [report.bodies[after]],
  );
}

/**
 * A function as the back ends get it.
 * @param {string} name
 */
export function finalBody(name) {
  return /** @type {Body} */ (
    bodiesAfter(report.stages.length - 1).find((body) => body.name === name)
  );
}

/**
 * The version of the function that a change leaves, or else the one that it deletes.
 * @param {Change} change
 */
export function bodyOf(change) {
  return report.bodies[change.after ?? change.before ?? 0];
}

/**
 * The lines of a change, in the order of a unified diff, each with the version that it is from.
 * @param {Change} change
 */
export function difference(change) {
  /** @type {(version: number | null, start: number, count: number, fate: string) => {line: Line, body: Body, fate: string}[]} */
  const run = (version, start, count, fate) => {
    const body = report.bodies[version ?? 0];
    return body.code.slice(start, start + count).map((line) => ({ line, body, fate }));
  };
  let [old, current] = [0, 0];
  return change.edits.flatMap(([kept, removed, added]) => {
    const lines = [
      ...run(change.after, current, kept, "kept"),
      ...run(change.before, old, removed, "removed"),
      ...run(change.after, current, added, "added"),
    ];
    old += kept + removed;
    current += kept + added;
    return lines;
  });
}
