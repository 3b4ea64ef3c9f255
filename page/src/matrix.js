// Unimodular transformations, and the test of whether a nest's dependences allow one.

import { upTo } from "./dom.js";

/** @import { Dependence } from "./data.js" */
/** @typedef {number[]} Vector */
/** @typedef {number[][]} Matrix */

/** The search for a reversed pair tries at most about this many vectors. */
const MOST_CANDIDATES = 40_000;

/** @param {number} size */
export function identity(size) {
  return upTo(size).map((row) => upTo(size).map((column) => Number(row === column)));
}

/**
 * @param {Vector} first
 * @param {Vector} second
 */
function dot(first, second) {
  return second.reduce((sum, entry, index) => sum + entry * first[index], 0);
}

/**
 * @param {Matrix} matrix
 * @param {Vector} vector
 */
export function times(matrix, vector) {
  return matrix.map((row) => dot(row, vector));
}

/**
 * By Bareiss's elimination, whose divisions are all exact.
 * @param {Matrix} matrix
 */
export function determinant(matrix) {
  const rows = matrix.map((row) => row.map(BigInt));
  let [sign, previous] = [1n, 1n];
  for (const step of upTo(rows.length)) {
    const pivot = rows.findIndex((row, index) => index >= step && row[step] !== 0n);
    if (pivot < 0) return 0;
    if (pivot !== step) [rows[step], rows[pivot], sign] = [rows[pivot], rows[step], -sign];
    const top = rows[step];
    for (let below = step + 1; below < rows.length; below++) {
      rows[below] = rows[below].map(
        (entry, column, row) => (entry * top[step] - row[step] * top[column]) / previous,
      );
    }
    previous = top[step];
  }
  return Number(sign * previous);
}

/**
 * Negative, zero or positive, as `first` comes before, with or after `second` in loop order.
 * @param {Vector} first
 * @param {Vector} second
 */
export function lexicographic(first, second) {
  const differs = first.findIndex((entry, index) => entry !== second[index]);
  return differs < 0 ? 0 : first[differs] - second[differs];
}

/**
 * @param {number[][]} constraints Each is its coefficients and a constant, and must not be negative.
 * @param {Vector} point
 */
export function satisfies(constraints, point) {
  return constraints.every((constraint) => dot(constraint, point) + constraint[point.length] >= 0);
}

/**
 * Every vector with one of the choices in each entry.
 * @param {number[][]} choices
 * @returns {Vector[]}
 */
export function product(choices) {
  /** @type {Vector[]} */
  let vectors = [[]];
  for (const values of choices)
    vectors = vectors.flatMap((vector) => values.map((value) => [...vector, value]));
  return vectors;
}

/**
 * Whether two iterations that are `distance` apart in the new loops may run in the wrong order.
 * Within a tile's side of each other they may share a tile, which then settles nothing.
 * @param {Vector} distance
 * @param {number} tile
 */
function isReversed(distance, tile) {
  return (distance.find((entry) => entry < 0 || entry >= Math.max(tile, 1)) ?? 0) < 0;
}

/**
 * The values of one entry that are worth trying, the likeliest first: those near zero and near each
 * end of its range, and ever larger ones in between.
 * @param {[number | null, number | null]} range
 */
function candidates([low, high]) {
  const ends = [low, high].flatMap((end) => (end === null ? [] : [end]));
  const sizes = [...upTo(9), ...upTo(9).map((power) => 4 ** (power + 2))];
  const values = sizes.flatMap((size) =>
    [0, ...ends].flatMap((from) => [from + size, from - size]),
  );
  return [...new Set(values)].filter(
    (value) => value >= (low ?? value) && value <= (high ?? value),
  );
}

/**
 * A distance of the dependence that the transformation reverses, if there is one.
 * @param {Dependence} dependence
 * @param {Matrix} matrix
 * @param {number} tile
 */
export function reversedDistance(dependence, matrix, tile) {
  if (dependence.isReorderable) return undefined;
  const choices = dependence.ranges.map(candidates);
  const free = choices.filter((values) => values.length > 1).length;
  const most = Math.max(3, Math.floor(MOST_CANDIDATES ** (1 / Math.max(free, 1))));
  /** @param {Vector} vector */
  const length = (vector) => vector.reduce((sum, entry) => sum + Math.abs(entry), 0);
  return product(choices.map((values) => values.slice(0, most)))
    .filter(
      (distance) =>
        satisfies(dependence.distances, distance) && isReversed(times(matrix, distance), tile),
    )
    .sort((first, second) => length(first) - length(second))[0];
}

/**
 * T·d in the textbook's notation, in which a range is known only by its sign.
 * @param {Matrix} matrix
 * @param {Dependence["ranges"]} ranges
 */
export function transformedEntries(matrix, ranges) {
  return matrix.map((row) => {
    const terms = ranges.map(([low, high], column) =>
      [low ?? -Infinity, high ?? Infinity].map((end) =>
        row[column] === 0 ? 0 : end * row[column],
      ),
    );
    const [low, high] = [Math.min, Math.max].map((pick) =>
      terms.reduce((sum, ends) => sum + pick(...ends), 0),
    );
    if (low === high) return String(low);
    if (low >= 0) return low > 0 ? "+" : "0+";
    if (high <= 0) return high < 0 ? "-" : "0-";
    return "*";
  });
}

/**
 * A row of a matrix as an expression in the loops' counters, such as `2i + j`.
 * @param {Vector} row
 * @param {string[]} names
 */
export function rowText(row, names) {
  const terms = row.flatMap((factor, column) => {
    const size = Math.abs(factor) === 1 ? "" : Math.abs(factor);
    return factor === 0 ? [] : [`${factor < 0 ? "−" : "+"} ${size}${names[column]}`];
  });
  return terms.join(" ").replace(/^\+ /, "").replace(/^− /, "−") || "0";
}
