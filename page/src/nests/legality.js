// What a matrix T, and tiles after it, do to a dependence. The rules are those of `legality.rs`.

import { upTo } from "../dom.js";
import { identity, opposite, plus } from "./matrix.js";
import { between, shifted, simplest, solve } from "./omega.js";

/** @import { Dependence, System } from "../data.js" */
/** @import { Matrix, Vector } from "./matrix.js" */
/** @import { NestModel } from "./model.js" */
/** @typedef {{matrix: Matrix, tile: number}} Transformation A tile of 0 is none. */

/**
 * A pair of iterations that makes a transformation illegal.
 * @typedef {object} Witness
 * @property {Vector} parameters
 * @property {Vector[]} ends The earlier iteration and the later.
 * @property {boolean} isCertain Whether the two touch the same cell, and run in the wrong order.
 */

/**
 * The ways for a vector to have a negative entry before any that is at least `reach`.
 * @param {Vector[]} entries
 * @returns {System[]}
 */
function negative(entries, reach = 1) {
  return entries.map((entry, at) => [
    ...entries.slice(0, at).flatMap((outer) => between(outer, 0, reach - 1)),
    shifted(opposite(entry), -1),
  ]);
}

/**
 * The distance of a pair in each new loop, with the inequalities that define its ends' tiles.
 * @param {NestModel} model
 * @param {Transformation} transformation
 */
function newDistances(model, { matrix, tile }) {
  const tiles = (tile > 0 ? matrix : []).map((_, row) =>
    [0, 1].map((end) => model.unknown(model.firstSpare + 2 * row + end)),
  );
  const definitions = tiles.flatMap((ends, row) =>
    ends.flatMap((own, end) =>
      between(plus(model.iteration(matrix[row], end), own, -tile), 0, tile - 1),
    ),
  );
  const betweenTiles = tiles.map(([earlier, later]) => plus(later, earlier, -1));
  return { definitions, distances: [...betweenTiles, ...matrix.map((row) => model.distance(row))] };
}

/**
 * The pairs for which the compiler refuses: it does not count on where tiles start.
 * @param {NestModel} model
 * @param {Dependence} dependence
 * @param {Transformation} transformation
 */
export function objectionTo(model, dependence, { matrix, tile }) {
  if (dependence.isReorderable) return undefined;
  const ways = negative(
    matrix.map((row) => model.distance(row)),
    Math.max(tile, 1),
  );
  return ways.map((way) => [...model.widened(dependence.hull), ...way]).find(solve);
}

/**
 * The plainest pair against a transformation that violates all of `dependences`.
 * @param {NestModel} model
 * @param {Dependence[]} dependences
 * @param {Transformation} transformation
 * @returns {Witness & {dependence: Dependence}}
 */
export function witnessAgainst(model, dependences, transformation) {
  const { definitions, distances } = newDistances(model, transformation);
  const ways = negative(distances).map((way) => [...definitions, ...way]);
  // A flow dependence is the one to name, since no renaming could remove it.
  const inOrder = dependences.toSorted(
    (a, b) => Number(b.kind === "flow") - Number(a.kind === "flow"),
  );
  const candidates = inOrder.flatMap((dependence) =>
    dependence.parts.flatMap((part) =>
      ways.map((way) => ({ dependence, pairs: [...model.widened(part), ...way] })),
    ),
  );
  const certain = candidates.find(({ pairs }) => solve(pairs));
  const dependence = certain?.dependence ?? inOrder[0];
  const pairs =
    certain?.pairs ?? /** @type {System} */ (objectionTo(model, dependence, transformation));
  const { parameters, window } = model.nest;
  const point = simplest(pairs, [
    ...parameters.map(([, value], column) => shifted(model.unknown(column), -value)),
    ...identity(model.depth).map((row) => model.distance(row)),
    ...window.map(([first = 0], loop) => shifted(model.unknown(model.column(loop, 0)), -first)),
  ]);
  const ends = [0, 1].map((end) => upTo(model.depth).map((loop) => point[model.column(loop, end)]));
  return {
    dependence,
    parameters: point.slice(0, parameters.length),
    ends,
    isCertain: Boolean(certain),
  };
}

/**
 * The new loops that carry some pair of a dependence.
 * @param {NestModel} model
 * @param {Dependence} dependence
 * @param {Transformation} transformation
 */
export function carriers(model, dependence, transformation) {
  const { definitions, distances } = newDistances(model, transformation);
  const [backward, forward] = [distances, distances.map(opposite)].map((it) => negative(it));
  /** @param {System} way */
  const isTaken = (way) => solve([...model.widened(dependence.hull), ...definitions, ...way]);
  return upTo(distances.length).filter((loop) => isTaken(forward[loop]) || isTaken(backward[loop]));
}
