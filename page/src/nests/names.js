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
 * The loop that a row of T makes. If that is one of the source's, it goes by that one's counter.
 * @param {Vector} row
 * @param {Loop[]} loops
 * @returns {{name: string, manner: string, axis: string, tick: (iteration: number) => string}}
 */
export function loopOfRow(row, loops) {
  const used = row.flatMap((factor, column) => (factor === 0 ? [] : [column]));
  const formula = combination(row, loops);
  if (used.length !== 1 || Math.abs(row[used[0]]) !== 1)
    return { name: formula, manner: "", axis: formula, tick: signed };
  const { name, offset } = loops[used[0]];
  const step = loops[used[0]].step * row[used[0]];
  const manner = [step < 0 && "downward", Math.abs(step) > 1 && `in steps of ${Math.abs(step)}`]
    .filter(Boolean)
    .join(" ");
  if (!/^-?\d+$/.test(offset)) return { name, manner, axis: formula, tick: signed };
  return {
    name,
    manner,
    axis: name,
    tick: (iteration) => signed(step * iteration + Number(offset)),
  };
}
