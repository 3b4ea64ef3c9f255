// A nest statement by statement: a point for each instance, and the statement dependence graph.

import { figure, html, scroller, upTo } from "../dom.js";
import { graphPicture } from "../graphs.js";
import { arrowNotes, legendOf, pointName, styledArrows } from "./figures.js";
import { dot } from "./matrix.js";
import { loopOfRow, signed, tuple } from "./names.js";
import { distinctHue, spacePicture } from "./picture.js";
import { atPoint, instanceScene, timeOfInstance, withParameters } from "./scene.js";

/** @import { Line, Nest } from "../data.js" */
/** @import { NestModel } from "./model.js" */
/** @import { Scene, ScenePoint } from "./scene.js" */

/**
 * The chain that the nest's partition puts an instance in.
 * @param {NestModel} model
 * @param {Scene} scene
 * @param {ScenePoint} point
 */
function chainOf(model, { parameters }, point) {
  const maps = model.nest.partition.flatMap((all) =>
    all.filter(([name]) => name === point.statement).map(([, row]) => row),
  );
  const values = atPoint(model, withParameters(model, maps, parameters), point, 0).slice(
    0,
    maps.length,
  );
  return values.map((row) => signed(dot(row, model.zero.with(-1, 1)))).join(",");
}

/**
 * The picture of the instances, unless it would be that of the iterations again.
 * @param {NestModel} model
 */
export function instanceFigure(model) {
  const { statements, loops, partition, partitionText } = model.nest;
  const names = [...new Set(statements.map(({ name }) => name))];
  const isPartitioned = partition.length > 0;
  const isPlain = names.length === 1 && (!isPartitioned || loops[0].isParallel);
  const scene = isPlain ? null : instanceScene(model);
  if (!scene?.points.length) return [];
  const groups = scene.points.map((point) =>
    isPartitioned ? chainOf(model, scene, point) : (point.statement ?? ""),
  );
  const distinct = [...new Set(groups)];
  const counters = loops.map((loop) => loopOfRow([1], [loop]));
  const dots = scene.points.map((point, index) => {
    const place = timeOfInstance(model, point);
    const ticks = upTo(place.length).map((axis) => {
      const counter = axis % 2 === 0 && counters[point.loops[axis / 2]];
      if (counter)
        return `${axis > 0 ? `${counter.name}=` : ""}${counter.tick(point.at[axis / 2])}`;
      return isPartitioned && axis === place.length - 1 ? (point.statement ?? "") : "";
    });
    return {
      place,
      ticks,
      title: pointName(model, point),
      label: groups[index],
      hue: distinctHue(distinct.indexOf(groups[index])),
    };
  });
  const title = isPartitioned ? "The affine partition" : "Each statement's instances";
  const arrows = styledArrows(scene);
  const axes = dots[0].place.map((_, axis) => (axis === 0 ? counters[0].name : ""));
  const maps = names.map((name) =>
    partitionText
      .flatMap(([statement, chain, map]) => (statement === name ? `\`${chain} = ${map}\`` : []))
      .join(", "),
  );
  const membership =
    new Set(maps).size === 1
      ? maps[0]
      : maps.map((map, at) => `${map} for ${names[at]}`).join(", and ");
  return [
    html("h3", {}, title),
    html(
      "div",
      { class: "instances" },
      scroller(title, spacePicture(title, axes, dots, arrows, false)),
    ),
    legendOf([
      "A point for each statement, in the first iterations of all its loops as they are written.",
      isPartitioned &&
        `Its number and colour give its chain, which is ${membership}. No dependence leaves a chain.`,
      ...arrowNotes(model, scene, arrows),
    ]),
  ];
}

/**
 * An edge's label is a node of its own, so the layout keeps it clear of all else.
 * @param {Nest} nest
 */
export function statementGraph({ statements, dependences }) {
  const names = [...new Set(statements.map(({ name }) => name))];
  /** @type {Line[][]} */
  const nodes = [];
  /** @type {Map<string, number>} */
  const nodeOf = new Map();
  /** @type {[string, number, string][]} */
  const links = [];
  for (const [index, name] of names.entries()) {
    const pieces = statements.filter((statement) => statement.name === name);
    nodeOf.set(name, nodes.push([[`${name}  ${pieces[0].text}`, pieces[0].line, 0, null]]) - 1);
    const ends = names.slice(index).flatMap((other) =>
      other === name
        ? [[name, name]]
        : [
            [name, other],
            [other, name],
          ],
    );
    for (const [from, to] of ends) {
      const own = dependences.filter((it) => it.from === from && it.to === to);
      const vectors = [...new Set(own.map(({ vector }) => tuple(vector)))];
      const kindsOf = (/** @type {string} */ vector) => [
        ...new Set(own.filter((it) => tuple(it.vector) === vector).map(({ kind }) => kind)),
      ];
      /** @type {Line[]} */
      const label = vectors.map((vector) => [
        `${vector} ${kindsOf(vector).join(", ")}`,
        0,
        0,
        null,
      ]);
      if (label.length > 0) links.push([from, nodes.push(label) - 1, to]);
    }
  }
  const edges = links.flatMap(([from, label, to]) => [
    { from: nodeOf.get(from) ?? 0, to: label, style: "headless" },
    { from: label, to: nodeOf.get(to) ?? 0 },
  ]);
  const title = "The statement dependence graph";
  const picture = graphPicture(title, nodes, edges);
  for (const [, label] of links) picture.querySelectorAll(".node")[label].classList.add("caption");
  return [
    html("h3", {}, title),
    figure(
      picture,
      `An edge has the vectors and the kinds of its dependences.${names.length > 1 ? " Statements on one cycle cannot be given loops of their own." : ""}`,
    ),
  ];
}
