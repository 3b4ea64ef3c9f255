// Independent chains: sets of iterations that no dependence leads into or out of.
//
// Arrows join the points of a picture into components. But a path may also leave the window and come
// back. It moves by whole multiples of the distances, so it stays in one coset of their lattice.
// Components that reach outside therefore count as one if they share a coset.

import { upTo } from "../dom.js";
import { dot, identity, opposite, plus } from "./matrix.js";
import { between, shifted, solve } from "./omega.js";
import { atPoint, reachesOutside, withParameters } from "./scene.js";

/** @import { System } from "../data.js" */
/** @import { Matrix, Vector } from "./matrix.js" */
/** @import { NestModel } from "./model.js" */

/**
 * Adds a vector to a lattice, by Euclid's algorithm on each entry in turn.
 * @param {Matrix} basis Its row n is zero, or starts with a positive entry in column n.
 * @param {Vector} vector
 */
function enlarge(basis, vector) {
  for (const pivot of upTo(basis.length)) {
    while (vector[pivot] !== 0) {
      const remainder = plus(
        basis[pivot],
        vector,
        -Math.trunc(basis[pivot][pivot] / vector[pivot]),
      );
      [basis[pivot], vector] = [vector, remainder];
    }
    if (basis[pivot][pivot] < 0) basis[pivot] = opposite(basis[pivot]);
  }
}

/**
 * A distance of `pairs` that is not in the lattice: one that leaves a remainder in some entry.
 * @param {NestModel} model
 * @param {System} pairs
 * @param {Matrix} basis
 */
function distanceOutside(model, pairs, basis) {
  const distances = identity(model.depth).map((row) => model.distance(row));
  const multiples = basis.map((_, row) => model.unknown(model.firstSpare + row));
  const remainders = distances.map((distance, column) =>
    basis.reduce((rest, row, at) => plus(rest, multiples[at], -row[column]), distance),
  );
  for (const [column, remainder] of remainders.entries()) {
    const pivot = basis[column][column];
    const ways =
      pivot > 0
        ? [between(remainder, 1, pivot - 1)]
        : [remainder, opposite(remainder)].map((it) => [shifted(it, -1)]);
    const settled = remainders.slice(0, column).flatMap((earlier) => between(earlier, 0));
    const point = ways.map((way) => solve([...pairs, ...settled, ...way])).find(Boolean);
    if (point) return distances.map((distance) => dot(distance, point));
  }
  return null;
}

/**
 * For each point, the number of its chain. No path joins two chains, even outside the window.
 * @param {NestModel} model
 * @param {import("./scene.js").Scene} scene
 */
export function chainNumbers(model, scene) {
  const { parameters, points, pairs } = scene;
  const parts = model.nest.dependences.flatMap((dependence) => dependence.parts);
  const relations = [
    ...new Map(
      parts.map((part) => [String(part), withParameters(model, part, parameters)]),
    ).values(),
  ];
  const basis = upTo(model.depth).map(() => upTo(model.depth).fill(0));
  for (const relation of relations) {
    for (
      let next = distanceOutside(model, relation, basis);
      next;
      next = distanceOutside(model, relation, basis)
    )
      enlarge(basis, next);
  }
  const cosetOf = (/** @type {Vector} */ at) =>
    String(
      basis.reduce(
        (rest, row, pivot) =>
          row[pivot] ? plus(rest, row, -Math.floor(rest[pivot] / row[pivot])) : rest,
        at,
      ),
    );

  const parents = upTo(points.length);
  /** @type {(node: number) => number} */
  const root = (node) => (parents[node] === node ? node : root(parents[node]));
  for (const { from, to } of pairs) parents[root(to)] = root(from);
  /** @type {Map<string, number>} For each coset, a point that reaches outside. */
  const exits = new Map();
  for (const [index, point] of points.entries()) {
    const exit = exits.get(cosetOf(point.at)) ?? index;
    if (exit !== index && root(exit) === root(index)) continue;
    const leaves = (/** @type {System} */ relation) =>
      [0, 1].some((end) =>
        reachesOutside(model, scene, atPoint(model, relation, point, end), 1 - end),
      );
    if (!relations.some(leaves)) continue;
    exits.set(cosetOf(point.at), exit);
    parents[root(index)] = root(exit);
  }
  const roots = [...new Set(parents.map(root))];
  return parents.map((node) => roots.indexOf(root(node)));
}
