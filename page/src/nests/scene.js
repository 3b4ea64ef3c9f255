// What a picture of a nest shows: some points, and exactly the pairs of them that are dependent.

import { upTo } from "../dom.js";
import { dot, lexicographic, product } from "./matrix.js";
import { fixed } from "./model.js";
import { least, shifted, solve } from "./omega.js";

/** @import { Dependence, System } from "../data.js" */
/** @import { Witness } from "./legality.js" */
/** @import { Vector } from "./matrix.js" */
/** @import { NestModel } from "./model.js" */

/**
 * An iteration of the shared loops or, with a `statement`, an instance of that.
 * @typedef {{loops: number[], at: Vector, statement?: string}} ScenePoint
 */

/** @typedef {{from: number, to: number, dependence: Dependence}} Pair Its ends are indices of points. */

/**
 * @typedef {object} Scene
 * @property {Vector} parameters
 * @property {number[][]} window The iterations of each shared loop that it has.
 * @property {ScenePoint[]} points In the order in which the source runs them.
 * @property {Pair[]} pairs
 */

const MOST_INSTANCES_IN_ROW = 16;
const MOST_INSTANCE_ROWS = 5;

/**
 * @param {NestModel} model
 * @param {System} system
 * @param {Vector} parameters
 */
export function withParameters(model, system, parameters) {
  return fixed(model.widened(system), upTo(parameters.length), parameters);
}

/**
 * @param {NestModel} model
 * @param {System} system
 * @param {ScenePoint} point
 * @param {number} end
 */
export function atPoint(model, system, { loops, at }, end) {
  return fixed(
    system,
    loops.map((loop) => model.column(loop, end)),
    at,
  );
}

/**
 * The pairs of points that solve a system.
 * @param {NestModel} model
 * @param {System} system
 * @param {ScenePoint[]} points
 * @param {Dependence} dependence
 */
function solutionsAmong(model, system, points, dependence) {
  const [sources, targets] = [dependence.from, dependence.to].map((name) =>
    upTo(points.length).filter((index) => (points[index].statement ?? name) === name),
  );
  const columns = points[targets[0]]?.loops.map((loop) => model.column(loop, 1)) ?? [];
  return sources.flatMap((from) => {
    const rest = atPoint(model, system, points[from], 0);
    // The rows on the later point alone rule out most candidates with no search.
    const isQuick = (/** @type {Vector} */ row) =>
      row.slice(0, -1).every((entry, column) => entry === 0 || columns.includes(column));
    const quick = rest
      .filter(isQuick)
      .map((row) => [...columns, -1].map((column) => row.at(column) ?? 0));
    const isPair = (/** @type {ScenePoint} */ target) =>
      quick.every((row) => dot(row, [...target.at, 1]) >= 0) &&
      solve(atPoint(model, rest, target, 1));
    return targets.filter((to) => to > from && isPair(points[to])).map((to) => ({ from, to }));
  });
}

/**
 * @param {NestModel} model
 * @param {Vector} parameters
 * @param {number[][]} window
 * @param {ScenePoint[]} points
 * @returns {Scene}
 */
function sceneOf(model, parameters, window, points) {
  /** @type {Map<string, {from: number, to: number}[]>} Many dependences have the same pairs. */
  const known = new Map();
  const pairs = model.nest.dependences.flatMap((dependence) => {
    const key = JSON.stringify([
      dependence.parts,
      points[0]?.statement && [dependence.from, dependence.to],
    ]);
    const found =
      known.get(key) ??
      dependence.parts.flatMap((part) =>
        solutionsAmong(model, withParameters(model, part, parameters), points, dependence),
      );
    known.set(key, found);
    return found.map((ends) => ({ ...ends, dependence }));
  });
  return { parameters, window, points, pairs };
}

/**
 * The iterations of the shared loops: where the nest starts or, if a witness is not there, around it.
 * @param {NestModel} model
 * @param {Witness} [witness]
 */
export function iterationScene(model, witness) {
  let [parameters, window] = [model.nest.parameters.map(([, value]) => value), model.nest.window];
  const isInWindow = (/** @type {Vector} */ end) =>
    end.every((value, loop) => window[loop].includes(value));
  if (
    witness &&
    !(lexicographic(witness.parameters, parameters) === 0 && witness.ends.every(isInWindow))
  ) {
    const margin = [
      [-2, -1, 0, 1, 2],
      [-1, 0, 1],
      [0, 1],
    ][model.depth - 1] ?? [0];
    const around = (/** @type {number} */ loop) =>
      witness.ends.flatMap((end) => margin.map((step) => end[loop] + step));
    parameters = witness.parameters;
    window = window.map((_, loop) => [...new Set(around(loop))].sort((a, b) => a - b));
  }
  const domains = model.nest.statements.map(({ domain }) =>
    withParameters(model, domain, parameters),
  );
  const points = product(window)
    .map((at) => ({ loops: upTo(model.depth), at }))
    .filter((point) => domains.some((domain) => solve(atPoint(model, domain, point, 0))));
  return sceneOf(model, parameters, window, points);
}

/**
 * Whether a system has a solution in which one instance lies outside the scene's window.
 * @param {NestModel} model
 * @param {Scene} scene
 * @param {System} system
 * @param {number} end
 */
export function reachesOutside(model, { window }, system, end) {
  return window.some((values, loop) => {
    const iteration = model.unknown(model.column(loop, end));
    const below = (/** @type {number} */ value) =>
      shifted(
        iteration.map((entry) => -entry),
        value - 1,
      );
    const above = (/** @type {number} */ value) => shifted(iteration, -value - 1);
    const gaps = values.map((value, at) => [
      above(value),
      ...values.slice(at + 1, at + 2).map(below),
    ]);
    return [[below(values[0])], ...gaps].some((gap) => solve([...system, ...gap]));
  });
}

/**
 * When an instance runs: its iteration in each loop, and after each the place in that loop's body.
 * @param {NestModel} model
 * @param {ScenePoint} point
 */
export function timeOfInstance({ nest: { statements } }, { loops, at, statement }) {
  const time = at.flatMap((value, depth) => {
    const inner = loops[depth + 1];
    return [
      value,
      statements.findIndex((it) => (inner ? it.loops.includes(inner) : it.name === statement)),
    ];
  });
  const deepest = Math.max(...statements.map((it) => it.loops.length));
  return [...time, ...upTo(2 * deepest - time.length).fill(0)];
}

/**
 * The first instances of each statement, in all of its loops.
 * @param {NestModel} model
 * @returns {Scene}
 */
export function instanceScene(model) {
  const { statements, window } = model.nest;
  const parameters = model.nest.parameters.map(([, value]) => value);
  /** @type {(domain: System, loops: number[], at: Vector, side: number) => Vector[]} */
  const extended = (domain, loops, at, side) => {
    const rest = atPoint(model, domain, { loops: loops.slice(0, at.length), at }, 0);
    if (at.length === loops.length) return solve(rest) ? [at] : [];
    const first = () => least(rest, model.unknown(model.column(loops[at.length], 0)));
    const shared = window[at.length]?.slice(0, at.length === 0 ? MOST_INSTANCE_ROWS : side);
    const values =
      shared ?? [first() ?? []].flat().flatMap((value) => upTo(side).map((step) => value + step));
    return values.flatMap((value) => extended(domain, loops, [...at, value], side));
  };
  const width = (/** @type {number} */ side) =>
    [...new Map(statements.map((it) => [it.name, side ** (it.loops.length - 1)])).values()].reduce(
      (a, b) => a + b,
    );
  const side =
    [5, 4, 3, 2].find((it) => width(it) <= MOST_INSTANCES_IN_ROW) ?? (width(2) <= 64 ? 2 : 1);
  const instances = statements.flatMap(({ name, loops, domain }) =>
    extended(withParameters(model, domain, parameters), loops, [], side).map((at) => ({
      loops,
      at,
      statement: name,
    })),
  );
  const points = [...new Map(instances.map((it) => [`${it.statement} ${it.at}`, it])).values()];
  points.sort((a, b) => lexicographic(timeOfInstance(model, a), timeOfInstance(model, b)));
  return sceneOf(model, parameters, window, points);
}

/**
 * One pair for each two points that get an arrow. A pair needs none if other arrows lead from the
 * one to the other, unless its dependence has just one distance, which readers expect to see.
 * @param {Scene} scene
 */
export function arrowsOf({ points, pairs }) {
  /** For each point, those that a path of two pairs or more leads to, as bits. */
  const farReach = (/** @type {Pair[]} */ links) => {
    const [near, far] = [points.map(() => 0n), points.map(() => 0n)];
    for (const { from, to } of links.toSorted((a, b) => b.from - a.from)) {
      near[from] |= 1n << BigInt(to);
      far[from] |= near[to] | far[to];
    }
    return far;
  };
  const isBinding = (/** @type {Pair} */ pair) => !pair.dependence.isReorderable;
  const [byAny, byBinding] = [farReach(pairs), farReach(pairs.filter(isBinding))];
  const isNeeded = (/** @type {Pair} */ pair) => {
    const entries = pair.dependence.vector.slice(0, points[pair.from].at.length);
    const isUniform = !points[pair.from].statement && entries.every((entry) => /\d$/.test(entry));
    return (
      isUniform || !(((isBinding(pair) ? byBinding : byAny)[pair.from] >> BigInt(pair.to)) & 1n)
    );
  };
  const needed = pairs.filter(isNeeded).sort((a, b) => Number(isBinding(a)) - Number(isBinding(b)));
  return [...new Map(needed.map((pair) => [`${pair.from} ${pair.to}`, pair])).values()];
}
