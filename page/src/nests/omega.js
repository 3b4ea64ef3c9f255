// Integer solutions of inequalities, by the Omega test (Pugh, 1991).
//
// The report works without the compiler, and the reader may type any matrix, so the page needs a
// solver of its own. `passes/src/loops/math/omega` explains the method.

import { upTo } from "../dom.js";
import { dot, opposite, plus } from "./matrix.js";

/** @import { System } from "../data.js" */
/** @import { Vector } from "./matrix.js" */

/** A question that needs too much work, or numbers too large for a `number`. */
export class TooHard extends Error {}

const MOST_ROWS = 200_000;
const LARGEST_NUMBER = 2 ** 44;

/** The rows that the question at hand may still look at. */
let rowsLeft = 0;

/**
 * `form + constant`.
 * @param {Vector} form
 * @param {number} constant
 */
export function shifted(form, constant) {
  return form.with(-1, form[form.length - 1] + constant);
}

/**
 * The inequalities `low <= form <= high`.
 * @param {Vector} form
 * @param {number} low
 */
export function between(form, low, high = low) {
  return [shifted(form, -low), shifted(opposite(form), high)];
}

/**
 * A solution, followed by a 1, so that its product with a row is that row's value.
 * @param {System} system It has at least one row.
 * @returns {Vector | null}
 */
export function solve(system) {
  rowsLeft = MOST_ROWS;
  const point = search(system, system[0].length - 1);
  if (point && system.some((row) => dot(row, point) < 0)) throw new TooHard();
  return point;
}

/**
 * The least value that `form` takes, if there is a solution.
 * @param {System} system
 * @param {Vector} form
 */
export function least(system, form) {
  const point = solve(system);
  if (!point) return null;
  // The steps double until one goes too far, and then halve.
  let [value, step, hasOvershot] = [dot(form, point), 1, false];
  while (step >= 1) {
    const lower = solve([...system, shifted(opposite(form), value - step)]);
    if (lower) value = dot(form, lower);
    hasOvershot ||= !lower;
    step *= hasOvershot ? 0.5 : 2;
  }
  return value;
}

/**
 * The solution that brings the first of `forms` nearest to zero, then the second, and so on.
 * @param {System} system It has a solution.
 * @param {Vector[]} forms
 */
export function simplest(system, forms) {
  const rest = [...system];
  for (const form of forms) {
    const [above, below] = [form, opposite(form)].map((it) => least([...rest, it], it) ?? Infinity);
    rest.push(...between(form, above <= below ? above : -below));
  }
  return /** @type {Vector} */ (solve(rest));
}

/** @type {(first: number, second: number) => number} */
const gcd = (first, second) => (second === 0 ? Math.abs(first) : gcd(second, first % second));

/**
 * Each row over the divisor of its coefficients, and only the tightest of parallel ones.
 * @param {System} system
 * @param {number} size
 * @returns {Map<string, Vector> | null} By their coefficients, or nothing if a row is plainly false.
 */
function tightened(system, size) {
  rowsLeft -= system.length;
  const rows = new Map();
  for (const row of system) {
    const coefficients = row.slice(0, size);
    const divisor = coefficients.reduce(gcd, 0);
    if (divisor === 0 && row[size] < 0) return null;
    // The limits of a `long` bind nothing that could be drawn, and `solve` makes sure of that.
    if (divisor === 0 || row[size] > LARGEST_NUMBER) continue;
    if (rowsLeft < 0 || row.some((entry) => Math.abs(entry) > LARGEST_NUMBER)) throw new TooHard();
    const tight = row.map((entry) => Math.floor(entry / divisor));
    const key = String(tight.slice(0, size));
    if (!(rows.get(key)?.[size] <= tight[size])) rows.set(key, tight);
  }
  return rows;
}

/**
 * @param {System} system
 * @param {number} size The number of unknowns.
 * @returns {Vector | null}
 */
function search(system, size) {
  const byCoefficients = tightened(system, size);
  if (!byCoefficients) return null;
  const rows = [...byCoefficients.values()];
  if (rows.length === 0) return [...upTo(size).fill(0), 1];
  const equation = rows.find(
    (row) => byCoefficients.get(String(opposite(row.slice(0, size))))?.[size] === -row[size],
  );
  return equation ? substitute(rows, equation, size) : eliminate(rows, size);
}

/**
 * Changes variables as in Euclid's algorithm, until the equation can be solved for one of them.
 * @param {System} rows
 * @param {Vector} equation
 * @param {number} size
 * @returns {Vector | null}
 */
function substitute(rows, equation, size) {
  const sizes = equation.slice(0, size).map((entry) => Math.abs(entry) || Infinity);
  const unknown = sizes.indexOf(Math.min(...sizes));
  const isUnit = sizes[unknown] === 1;
  const quotients = equation
    .map((entry) => Math.trunc(entry / equation[unknown]))
    .with(unknown, Number(isUnit));
  /** @param {Vector} row */
  const changed = (row) => plus(row, quotients, -row[unknown]);
  const point = isUnit
    ? search(rows.map(changed), size)
    : substitute(rows.map(changed), changed(equation), size);
  return point?.with(unknown, point[unknown] - dot(quotients, point)) ?? null;
}

/**
 * Fourier-Motzkin elimination of one unknown, made exact by the dark shadow and the splinters.
 * @param {System} rows
 * @param {number} size
 * @returns {Vector | null}
 */
function eliminate(rows, size) {
  const choices = upTo(size).flatMap((unknown) => {
    const sides = [1, -1].map((sign) => rows.filter((row) => sign * row[unknown] > 0));
    const isExact = sides.some((side) => side.every((row) => Math.abs(row[unknown]) === 1));
    const cost = sides[0].length * sides[1].length + (isExact ? 0 : MOST_ROWS);
    return sides.flat().length > 0 ? [{ unknown, sides, isExact, cost }] : [];
  });
  const { unknown, sides, isExact } = choices.sort((first, second) => first.cost - second.cost)[0];
  const [lowers, uppers] = sides;
  /** @param {boolean} isDark */
  const shadow = (isDark) => [
    ...rows.filter((row) => row[unknown] === 0),
    ...lowers.flatMap((lower) =>
      uppers.map((upper) => {
        const [a, b] = [lower[unknown], -upper[unknown]];
        const sum = lower.map((entry, column) => b * entry + a * upper[column]);
        return shifted(sum, isDark ? -(a - 1) * (b - 1) : 0);
      }),
    ),
  ];
  const point = search(shadow(true), size)?.with(unknown, 0);
  if (point) {
    const low = Math.max(...lowers.map((row) => Math.ceil(-dot(row, point) / row[unknown])));
    const high = Math.min(...uppers.map((row) => Math.floor(-dot(row, point) / row[unknown])));
    return point.with(unknown, Math.max(low, Math.min(high, 0)));
  }
  if (isExact || !search(shadow(false), size)) return null;
  const steepest = Math.max(...uppers.map((row) => -row[unknown]));
  for (const lower of lowers) {
    const last = (lower[unknown] * steepest - lower[unknown] - steepest) / steepest;
    for (let slack = 0; slack <= last; slack++) {
      const splinter = search([...rows, ...between(lower, slack)], size);
      if (splinter) return splinter;
    }
  }
  return null;
}
