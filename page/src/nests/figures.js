// A nest's iterations as written and after T, and word of what those two pictures leave out.

import { html, scroller, upTo, withCode } from "../dom.js";
import { chainNumbers } from "./chains.js";
import { identity, lexicographic, times } from "./matrix.js";
import { loopOfRow, signed } from "./names.js";
import { distinctHue, spacePicture } from "./picture.js";
import { arrowsOf, reachesOutside, withParameters } from "./scene.js";

/** @import { Transformation } from "./legality.js" */
/** @import { Vector } from "./matrix.js" */
/** @import { NestModel } from "./model.js" */
/** @import { Arrow } from "./picture.js" */
/** @import { Scene, ScenePoint } from "./scene.js" */
/** @import { Judgement } from "./verdict.js" */

/**
 * When a point runs: the coordinates of its tile, if there are tiles, and then its own.
 * @param {Vector} point
 * @param {Transformation} transformation
 */
function timeOf(point, { matrix, tile }) {
  const image = times(matrix, point);
  return tile > 0 ? [...image.map((entry) => Math.floor(entry / tile)), ...image] : image;
}

/**
 * Such as `S1: i = 2, j = 0`.
 * @param {NestModel} model
 * @param {ScenePoint} point
 */
export function pointName({ nest }, { loops, at, statement }) {
  const counters = loops.map((loop, depth) => {
    const { axis, tick } = loopOfRow([1], [nest.loops[loop]]);
    return `${axis} = ${tick(at[depth])}`;
  });
  return `${statement ? `${statement}: ` : ""}${counters.join(", ")}`;
}

/**
 * @param {Scene} scene
 * @param {Judgement} [judgement]
 * @returns {Arrow[]}
 */
export function styledArrows(scene, judgement) {
  const moments = judgement && scene.points.map(({ at }) => timeOf(at, judgement));
  /** @type {Arrow[]} */
  const arrows = arrowsOf(scene).map(({ from, to, dependence }) => {
    const isReversed = moments && lexicographic(moments[to], moments[from]) < 0;
    return {
      from,
      to,
      style: dependence.isReorderable ? "loose" : isReversed ? "violated" : "plain",
    };
  });
  if (!judgement?.witness) return arrows;
  const [from, to] = judgement.witness.ends.map((end) =>
    scene.points.findIndex(({ at }) => lexicographic(at, end) === 0),
  );
  return [
    ...arrows.filter((arrow) => arrow.from !== from || arrow.to !== to),
    { from, to, style: "violated" },
  ];
}

/**
 * The loops of one picture, each with whether it is parallel.
 * @param {NestModel} model
 * @param {Transformation} transformation
 * @param {boolean[]} [areParallel] For the shared loops. An illegal T has no answer.
 */
function loopList({ nest, depth }, { matrix }, areParallel) {
  const loops = [
    ...matrix.map((row) => loopOfRow(row, nest.loops)),
    ...nest.loops.slice(depth).map((loop) => loopOfRow([1], [loop])),
  ];
  const items = loops.map(({ name, manner }, index) => {
    const isParallel = areParallel?.[index] ?? nest.loops[index].isParallel;
    const level = nest.statements.map((it) => it.loops.indexOf(index)).find((at) => at >= 0);
    const remark = [manner, index >= depth && "inside each point"].filter(Boolean).join(", ");
    return html(
      "li",
      { style: `--level: ${level ?? index}` },
      html("code", {}, `for ${name}`),
      remark && html("small", {}, ` ${remark}`),
      " ",
      areParallel &&
        html(
          "b",
          { class: isParallel ? "parallel" : "sequential" },
          isParallel ? "parallel" : "carries a dependence",
        ),
    );
  });
  return html("ul", { class: "loops" }, items);
}

/**
 * @param {NestModel} model
 * @param {Scene} scene
 * @param {Arrow[]} arrows
 * @param {number[] | undefined} chains
 * @param {Transformation} transformation
 * @param {string} title
 */
function iterationPicture(model, { points }, arrows, chains, transformation, title) {
  const axes = transformation.matrix.map((row) => loopOfRow(row, model.nest.loops));
  const moments = points.map(({ at }) => timeOf(at, transformation));
  const order = moments.toSorted(lexicographic);
  const tiles = [...new Set(order.map((moment) => String(moment.slice(0, model.depth))))];
  const dots = points.map((point, index) => {
    const place = times(transformation.matrix, point.at);
    const letter =
      chains &&
      ("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"[chains[index]] ??
        String(chains[index]));
    return {
      place,
      ticks: place.map((value, axis) => axes[axis].tick(value)),
      title: pointName(model, point),
      label: letter ?? String(order.indexOf(moments[index]) + 1),
      // The shade is that of the source's order, so a point keeps it from one picture to the other.
      hue: chains
        ? distinctHue(chains[index])
        : 250 - (190 * index) / Math.max(points.length - 1, 1),
      tile:
        transformation.tile > 0
          ? tiles.indexOf(String(moments[index].slice(0, model.depth)))
          : undefined,
    };
  });
  const names = axes.map(({ axis }) => axis);
  return scroller(
    title,
    spacePicture(`${title}: the iterations over ${names.join(" and ")}`, names, dots, arrows, true),
  );
}

/**
 * Sentences on the arrows of a picture, and on the values that it is drawn for.
 * @param {NestModel} model
 * @param {Scene} scene
 * @param {Arrow[]} arrows
 */
export function arrowNotes({ nest }, { pairs, parameters }, arrows) {
  const implied = new Set(pairs.map(({ from, to }) => `${from} ${to}`));
  for (const { from, to } of arrows) implied.delete(`${from} ${to}`);
  const doubts = new Set(pairs.flatMap(({ dependence }) => dependence.doubt ?? []));
  const values = nest.parameters.map(([name], at) => `\`${name}\` = ${signed(parameters[at])}`);
  const has = (/** @type {string} */ style) => arrows.some((arrow) => arrow.style === style);
  return [
    has("plain") && "An arrow leads to a point that must wait.",
    has("violated") && "A dashed red one is violated.",
    has("loose") && "A dotted one joins two steps of a reduction, which may run in either order.",
    implied.size > 0 &&
      `${implied.size} more ${implied.size === 1 ? "follows from a path" : "follow from paths"} of those drawn.`,
    doubts.size > 0 && `Some are only assumed, since ${[...doubts].join(", and ")}.`,
    values.length > 0 && `Drawn for ${values.join(", ")}.`,
  ];
}

/**
 * @param {NestModel} model
 * @param {Scene} scene
 * @param {boolean} showsChains
 */
function windowNotes(model, scene, showsChains) {
  const { nest, depth } = model;
  const isPartial = nest.statements.some(({ domain }) =>
    reachesOutside(model, scene, withParameters(model, domain, scene.parameters), 0),
  );
  const isOuter = (/** @type {number | null} */ carrier) => carrier !== null && carrier < depth;
  const absent = nest.dependences.filter(
    (it) => isOuter(it.carrier) && !scene.pairs.some(({ dependence }) => dependence === it),
  );
  const inner = nest.loops.slice(depth).map(({ name }) => `\`${name}\``);
  return [
    isPartial && "The nest has more iterations, which are left out with their arrows.",
    scene.window !== nest.window && "The window has moved, to show a violated pair.",
    absent.length > 0 &&
      `No two of these points have the dependence ${absent.map((it) => `\`${it.source}\` → \`${it.target}\``).join(", or ")}.`,
    inner.length > 0 &&
      `T acts only on the loops around every statement, so each point holds all of ${inner.join(", ")}.`,
    showsChains
      ? "No path of dependences joins two letters, in the window or outside it."
      : "The numbers give the order of execution.",
  ];
}

/** @param {(string | false)[]} sentences */
export function legendOf(sentences) {
  return html("p", { class: "legend" }, withCode(sentences.filter(Boolean).join(" ")));
}

/**
 * @param {NestModel} model
 * @param {Scene} scene
 * @param {Judgement | undefined} judgement There is none of a matrix that is not unimodular.
 * @param {boolean} showsChains
 */
export function iterationFigures(model, scene, judgement, showsChains) {
  if (scene.points.length === 0) return [html("p", {}, "No iteration of this nest ever runs.")];
  const arrows = styledArrows(scene, judgement);
  const chains = showsChains ? chainNumbers(model, scene) : undefined;
  /** @type {(title: string, transformation: Transformation, areParallel?: boolean[]) => HTMLElement} */
  const side = (title, transformation, areParallel) =>
    html(
      "figure",
      {},
      html("figcaption", {}, html("b", {}, title), loopList(model, transformation, areParallel)),
      iterationPicture(model, scene, arrows, chains, transformation, title),
    );
  const asWritten = side("As written", { matrix: identity(model.depth), tile: 0 }, []);
  const after =
    judgement &&
    side(
      judgement.tile ? "After T, in tiles" : "After T",
      judgement,
      judgement.witness ? undefined : upTo(model.depth).map((row) => judgement.isParallel(row)),
    );
  return [
    html("div", { class: "spaces" }, asWritten, after),
    legendOf([...arrowNotes(model, scene, arrows), ...windowNotes(model, scene, showsChains)]),
  ];
}
