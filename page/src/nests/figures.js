// A nest's iterations as written and after T, and word of what those two pictures leave out.

import { html, scroller, withCode } from "../dom.js";
import { chainNumbers } from "./chains.js";
import { identity, lexicographic, times } from "./matrix.js";
import { loopOfRow, mannerOf, newLoops, signed } from "./names.js";
import { distinctHue, spacePicture } from "./picture.js";
import { arrowsOf, reachesOutside, withParameters } from "./scene.js";

/** @import { Dependence } from "../data.js" */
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
    const { name, tick } = loopOfRow([1], [nest.loops[loop]]);
    return `${name} = ${tick(at[depth])}`;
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
 * @param {Dependence[]} carried
 * @param {boolean} isParallel
 */
function loopVerdict(carried, isParallel = carried.every((it) => it.isReorderable)) {
  if (!isParallel) return html("b", { class: "sequential" }, "carries a dependence");
  const isFree = carried.length === 0;
  return html(
    "b",
    { class: isFree ? "parallel" : "reduction" },
    isFree ? "parallel" : "parallel as a reduction",
  );
}

/**
 * The loops of one picture, each with whether it is parallel. An illegal T has no answer to that.
 * @param {NestModel} model
 * @param {Judgement} [judgement] Without one, the loops are as written.
 */
function loopList({ nest, depth }, judgement) {
  const written = nest.loops.map(({ name, step, isParallel }, index) => ({
    name,
    remark: [mannerOf(step), index >= depth && "inside each point"].filter(Boolean).join(", "),
    level: nest.statements.map(({ loops }) => loops.indexOf(index)).find((at) => at >= 0) ?? index,
    verdict: loopVerdict(
      nest.dependences.filter(({ carrier }) => carrier === index),
      isParallel,
    ),
  }));
  const shared = !judgement
    ? written.slice(0, depth)
    : newLoops(judgement, nest.loops).map(({ name, manner }, level) => {
        const carried = nest.dependences.filter((_, at) => judgement.carriedIn[at].includes(level));
        return { name, remark: manner, level, verdict: loopVerdict(carried) };
      });
  const inner = written
    .slice(depth)
    .map((it) => ({ ...it, level: it.level + shared.length - depth }));
  const items = [...shared, ...inner].map(({ name, remark, level, verdict }) =>
    html(
      "li",
      { style: `--level: ${level}` },
      html("code", {}, `for ${name}`),
      remark && html("small", {}, ` ${remark}`),
      " ",
      !judgement?.witness && verdict,
    ),
  );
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
  const names = axes.map(({ name }) => name);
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
    has("violated") && "A dashed red arrow is a dependence that T violates.",
    has("loose") && "A dotted arrow joins two steps of a reduction, which may run in either order.",
    implied.size > 0 &&
      `${implied.size} more ${implied.size === 1 ? "arrow follows from a path" : "arrows follow from paths"} of those drawn.`,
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
  /** @type {(title: string, after?: Judgement) => HTMLElement} */
  const side = (title, after) =>
    html(
      "figure",
      {},
      html("figcaption", {}, html("b", {}, title), loopList(model, after)),
      iterationPicture(
        model,
        scene,
        arrows,
        chains,
        after ?? { matrix: identity(model.depth), tile: 0 },
        title,
      ),
    );
  const isUnproven = judgement?.witness?.isCertain === false;
  const doubt =
    "The red pair may be in order here, but the compiler cannot prove that for all such pairs: it does not count on where tiles start, or on the pieces of a subscript.";
  return [
    html(
      "div",
      { class: "spaces" },
      side("As written"),
      judgement && side(judgement.tile ? "After T, in tiles" : "After T", judgement),
    ),
    legendOf([
      ...arrowNotes(model, scene, arrows),
      isUnproven && doubt,
      ...windowNotes(model, scene, showsChains),
    ]),
  ];
}
