// What loops and vectors are called. T acts on iterations, which count up by one in every loop.

/** @import { Loop } from "../data.js" */
/** @import { Vector } from "./matrix.js" */

/** @param {string | number} value */
export function signed(value) {
  return String(value).replace(/^-(?=\d)/, "−");
}

/** @param {(string | number)[]} entries */
export function tuple(entries) {
  return `(${entries.join(",\u00a0")})`;
}

/**
 * A loop's iteration in terms of its counter, but for the sign of its step.
 * @param {Loop} loop
 */
function iterationName({ name, step, offset }) {
  const subtrahend = /^\w+$/.test(offset) ? offset : `(${offset})`;
  const travelled = offset === "0" ? name : `(${name} − ${subtrahend})`;
  return Math.abs(step) === 1 ? travelled : `${travelled}/${Math.abs(step)}`;
}

/**
 * What a row of T makes of the iterations, such as `2i − j`.
 * @param {Vector} row
 * @param {Loop[]} loops
 */
function combination(row, loops) {
  const terms = row.flatMap((factor, column) => {
    const name = iterationName(loops[column]);
    const size = Math.abs(factor) === 1 ? "" : `${Math.abs(factor)}${/^\w$/.test(name) ? "" : "·"}`;
    return factor === 0 ? [] : [`${factor * loops[column].step < 0 ? "−" : "+"} ${size}${name}`];
  });
  return terms.join(" ").replace(/^\+ /, "").replace(/^− /, "−") || "0";
}

/**
 * How a counter moves, unless it simply counts up.
 * @param {number} step
 */
export function mannerOf(step) {
  return [step < 0 && "downward", Math.abs(step) > 1 && `in steps of ${Math.abs(step)}`]
    .filter(Boolean)
    .join(" ");
}

/**
 * The loop that a row of T makes. It goes by a counter of the source if it is that one's loop, and
 * starts where no other counter has a say.
 * @param {Vector} row
 * @param {Loop[]} loops
 * @returns {{name: string, manner: string, tick: (iteration: number) => string}}
 */
export function loopOfRow(row, loops) {
  const [column, ...others] = row.flatMap((factor, at) => (factor === 0 ? [] : [at]));
  const isCounter =
    others.length === 0 && Math.abs(row[column]) === 1 && /^-?\d+$/.test(loops[column].offset);
  if (!isCounter) return { name: combination(row, loops), manner: "", tick: signed };
  const { name, offset } = loops[column];
  const step = loops[column].step * row[column];
  return {
    name,
    manner: mannerOf(step),
    tick: (iteration) => signed(step * iteration + Number(offset)),
  };
}

/**
 * The loops that a transformation makes of the shared ones, outermost first.
 * @param {import("./legality.js").Transformation} transformation
 * @param {Loop[]} loops
 */
export function newLoops({ matrix, tile }, loops) {
  const points = matrix.map((row) => loopOfRow(row, loops));
  const tiles =
    tile > 0 ? points.map(({ name }) => ({ name: `tiles of ${name}`, manner: "" })) : [];
  return [...tiles, ...points];
}
