// Integer vectors and matrices.

import { upTo } from "../dom.js";

/** @typedef {number[]} Vector */
/** @typedef {number[][]} Matrix */

/** @param {number} size */
export function identity(size) {
  return upTo(size).map((row) => upTo(size).map((column) => Number(row === column)));
}

/**
 * @param {Vector} first
 * @param {Vector} second
 */
export function dot(first, second) {
  return second.reduce((sum, entry, index) => sum + entry * first[index], 0);
}

/**
 * `first` plus `factor` times `second`.
 * @param {Vector} first
 * @param {Vector} second
 */
export function plus(first, second, factor = 1) {
  return first.map((entry, index) => entry + factor * second[index]);
}

/** @param {Vector} vector */
export function opposite(vector) {
  return vector.map((entry) => 0 - entry);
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
 * T·d in the textbook's notation, in which a range is known only by its sign.
 * @param {Matrix} matrix
 * @param {import("../data.js").Range[]} ranges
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
