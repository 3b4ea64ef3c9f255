// A corner of an iteration space as a picture. Rows run from top to bottom, and each from left to
// right, so the order of execution is the order of reading.

import { arrowhead, svg, upTo } from "./dom.js";
import { lexicographic, product, satisfies, times } from "./matrix.js";

/** @import { Nest } from "./data.js" */
/** @import { Matrix, Vector } from "./matrix.js" */
/** @typedef {{from: number, to: number, isViolated: boolean}} Arrow Indices of points. */

const CELL = 46;
const RADIUS = 10.5;
const GUTTER = 58;
const MOST_POINTS = 260;

/**
 * The first iterations of the nest, in the order in which they run.
 * @param {Nest} nest
 * @param {number[]} axes The loops that are drawn, which get the most iterations.
 */
export function samplePoints(nest, axes) {
  const side = nest.loops.length === 1 ? 8 : nest.loops.length === 2 ? 5 : 4;
  let room = MOST_POINTS / side ** axes.length;
  const choices = nest.ranges.map(([low, high], loop) => {
    const count = axes.includes(loop) ? side : Math.max(1, Math.min(side, Math.floor(room)));
    if (!axes.includes(loop)) room /= count;
    const first = low ?? (high === null ? 0 : high - count + 1);
    return upTo(count).map((step) => first + step);
  });
  return product(choices).filter((point) =>
    nest.statements.some(({ domain }) => satisfies(domain, point)),
  );
}

/**
 * For each dependence, an arrow from each point to the nearest that must wait for it, and to the
 * nearest that no longer does.
 * @param {Nest} nest
 * @param {Vector[]} points
 * @param {boolean[]} violated
 * @param {Vector[]} times When each point runs after the transformation.
 * @returns {Arrow[]}
 */
export function sampleArrows(nest, points, violated, times) {
  return nest.dependences.flatMap(({ pairs }, dependence) =>
    points.flatMap((source, from) => {
      const later = upTo(points.length).filter(
        (to) => to > from && satisfies(pairs, [...source, ...points[to]]),
      );
      const reversed = violated[dependence]
        ? later.find((to) => lexicographic(times[to], times[from]) < 0)
        : undefined;
      const nearest = later.slice(0, 1).map((to) => ({ from, to, isViolated: false }));
      return reversed === undefined
        ? nearest
        : [...nearest, { from, to: reversed, isViolated: true }];
    }),
  );
}

/**
 * When a point runs: the coordinates of its tile, if there are tiles, and then its own.
 * @param {Vector} point
 * @param {number} tile
 */
export function timeOf(point, tile) {
  return tile > 0 ? [...point.map((entry) => Math.floor(entry / tile)), ...point] : point;
}

/**
 * The number of the connected component of each node.
 * @param {number} count
 * @param {Arrow[]} arrows
 */
function chainNumbers(count, arrows) {
  const parents = upTo(count);
  /** @type {(node: number) => number} */
  const root = (node) => (parents[node] === node ? node : root(parents[node]));
  for (const { from, to } of arrows) parents[root(to)] = root(from);
  const roots = [...new Set(parents.map(root))];
  return upTo(count).map((node) => roots.indexOf(root(node)));
}

/**
 * A slightly bent arrow from the rim of one circle to the rim of another.
 * @param {Vector} from
 * @param {Vector} to
 */
function arrowPath([x0, y0], [x1, y1]) {
  const length = Math.hypot(x1 - x0, y1 - y0);
  // An arrow that would pass over other points swerves around them.
  const bend = length > 1.5 * CELL ? Math.min(0.9 * CELL, length / 3.5) / length : 0;
  const [x, y] = [(x0 + x1) / 2 + (y1 - y0) * bend, (y0 + y1) / 2 - (x1 - x0) * bend];
  /** @type {(endX: number, endY: number) => string} */
  const rim = (endX, endY) => {
    const share = (RADIUS + 1) / Math.hypot(x - endX, y - endY);
    return `${endX + (x - endX) * share} ${endY + (y - endY) * share}`;
  };
  return `M${rim(x0, y0)}Q${x} ${y} ${rim(x1, y1)}`;
}

/**
 * @param {object} space
 * @param {Vector[]} space.points
 * @param {Arrow[]} space.arrows
 * @param {Matrix} space.rows The rows of the matrix that give the one or two coordinates.
 * @param {string[]} space.names What those coordinates are called.
 * @param {number} space.tile
 * @param {string} space.colour What the circles tell: "order" or "chains".
 */
export function spacePicture({ points, arrows, rows, names, tile, colour }) {
  // The points that differ only in loops that are not drawn fall on one spot.
  const projected = points.map((point) =>
    rows.length === 1 ? [0, ...times(rows, point)] : times(rows, point),
  );
  const keys = [...new Set(projected.map(String))];
  const spots = keys.map((key) => key.split(",").map(Number));
  const spotOf = projected.map((spot) => keys.indexOf(String(spot)));
  const moved = arrows.map(({ from, to, isViolated }) => ({
    from: spotOf[from],
    to: spotOf[to],
    isViolated,
  }));
  moved.sort((first, second) => Number(first.isViolated) - Number(second.isViolated));
  const links = [
    ...new Map(
      moved.filter(({ from, to }) => from !== to).map((link) => [`${link.from} ${link.to}`, link]),
    ).values(),
  ];

  const [[top, bottom], [left, right]] = [0, 1].map((axis) =>
    [Math.min, Math.max].map((pick) => pick(...spots.map((spot) => spot[axis]))),
  );
  /** @param {Vector} spot */
  const place = ([row, column]) => [
    GUTTER + (column - left + 0.5) * CELL,
    GUTTER + (row - top + 0.5) * CELL - 14,
  ];
  const [width, height] = place([bottom + 0.8, right + 0.8]);
  const [columns, lines] = [1, 0].map((axis) => [...new Set(spots.map((spot) => spot[axis]))]);
  const axes = [
    svg("text", { x: GUTTER + 14, y: 14, class: "axis" }, `${names.at(-1)} →`),
    columns.map((column) =>
      svg("text", { x: place([top, column])[0], y: 35, class: "tick" }, String(column)),
    ),
    rows.length > 1 &&
      svg(
        "text",
        { transform: `translate(16 ${GUTTER}) rotate(-90)`, "text-anchor": "end", class: "axis" },
        `← ${names[0]}`,
      ),
    rows.length > 1 &&
      lines.map((row) =>
        svg("text", { x: 40, y: place([row, left])[1] + 4, class: "tick" }, String(row)),
      ),
  ];

  const inOrder = [...spots].sort((first, second) =>
    lexicographic(timeOf(first, tile), timeOf(second, tile)),
  );
  /** @param {Vector} spot */
  const tileOf = (spot) => String(timeOf(spot, tile).slice(0, 2));
  const tiles = tile > 0 ? [...new Set(inOrder.map(tileOf))] : [];
  const outlines = tiles.map((key, index) => {
    const members = spots.filter((spot) => tileOf(spot) === key).map(place);
    const [[x0, x1], [y0, y1]] = [0, 1].map((axis) =>
      [Math.min, Math.max].map((pick) => pick(...members.map((member) => member[axis]))),
    );
    const pad = CELL / 2 - 3;
    return svg("rect", {
      x: x0 - pad,
      y: y0 - pad,
      width: x1 - x0 + 2 * pad,
      height: y1 - y0 + 2 * pad,
      rx: 6,
      class: "tile",
      style: `--hue: ${hue(index)}`,
    });
  });
  const chains = chainNumbers(spots.length, links);
  const circles = spots.map((spot, index) => {
    const [cx, cy] = place(spot);
    // The shade is that of the original order, so a point keeps it from one picture to the other.
    const shade = 250 - (190 * index) / Math.max(spots.length - 1, 1);
    const [label, tint] =
      colour === "chains"
        ? [chainName(chains[index]), hue(chains[index])]
        : [String(inOrder.indexOf(spot) + 1), shade];
    return svg(
      "g",
      { class: "point", style: `--hue: ${tint}` },
      svg("circle", { cx, cy, r: RADIUS }),
      svg("text", { x: cx, y: cy + 3.8 }, label),
    );
  });
  const curves = links.map(({ from, to, isViolated }) =>
    svg("path", {
      d: arrowPath(place(spots[from]), place(spots[to])),
      class: isViolated ? "edge violated" : "edge",
      "marker-end": isViolated ? "url(#broken)" : "url(#plain)",
    }),
  );
  const frame = {
    class: "space",
    viewBox: `0 0 ${width} ${height}`,
    width,
    role: "img",
    "aria-label": `The iterations over ${names.join(" and ")}`,
  };
  return svg(
    "svg",
    frame,
    arrowhead("plain"),
    arrowhead("broken"),
    outlines,
    ...axes,
    curves,
    circles,
  );
}

/**
 * Hues by the golden angle, so that neighbours differ however many there are.
 * @param {number} index
 */
function hue(index) {
  return (250 + index * 137.5) % 360;
}

/** @param {number} index */
function chainName(index) {
  return "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"[index] ?? String(index);
}
