// Points and arrows as a picture. The outermost loop runs down and the others run across, with their
// planes side by side, so the order of execution is the order of reading and no two points coincide.

import { arrowhead, svg, upTo } from "../dom.js";
import { lexicographic } from "./matrix.js";

/** @import { Vector } from "./matrix.js" */

/**
 * @typedef {object} Dot
 * @property {Vector} place A coordinate for each axis.
 * @property {string[]} ticks What each of those is called.
 * @property {string} label
 * @property {string} title
 * @property {number} hue
 * @property {number} [tile]
 */

/** @typedef {{from: number, to: number, style: "plain" | "loose" | "violated"}} Arrow */

const CELL = 44;
const LONG_STEP = 1.45 * CELL;
const RADIUS = 11;
const HEADING = 17;
/** An axis is broken where it would pass more values than this that no point has. */
const WIDEST_GAP = 2;

/**
 * Hues by the golden angle, so that neighbours differ however many there are.
 * @param {number} index
 */
export function distinctHue(index) {
  return (250 + index * 137.5) % 360;
}

/**
 * The rows, or the columns, that have a dot. Each has the first axis in which it differs from the one
 * before.
 * @param {Dot[]} dots
 * @param {number[]} axes
 * @param {boolean} isToScale
 */
function spread(dots, axes, isToScale) {
  const keyOf = (/** @type {Dot} */ { place }) => axes.map((axis) => place[axis]);
  const distinct = [...new Map(dots.map((dot) => [String(keyOf(dot)), dot])).values()];
  distinct.sort((first, second) => lexicographic(keyOf(first), keyOf(second)));
  let offset = 0;
  const lines = distinct.map((dot, index) => {
    const before = distinct[index - 1];
    const axis = axes.find((it) => before?.place[it] !== dot.place[it]) ?? 0;
    const steps = before ? dot.place[axis] - before.place[axis] : 0;
    const followsBreak = isToScale && steps - 1 > WIDEST_GAP;
    const startsPlane = Boolean(before) && axis !== axes.at(-1) && (isToScale || axis <= 2);
    offset +=
      followsBreak || startsPlane ? LONG_STEP : CELL * (isToScale ? steps : Math.sign(steps));
    return { dot, axis, offset, followsBreak, startsPlane };
  });
  const offsets = new Map(lines.map((line) => [String(keyOf(line.dot)), line.offset]));
  return {
    lines,
    length: offset,
    offsetOf: (/** @type {Dot} */ dot) => offsets.get(String(keyOf(dot))) ?? 0,
  };
}

/**
 * The straightest curve from the rim of one circle to the rim of another that passes over no third.
 * @param {Vector} from
 * @param {Vector} to
 * @param {Vector[]} centres
 */
function arrowPath(from, to, centres) {
  const [[x0, y0], [x1, y1]] = [from, to];
  const length = Math.hypot(x1 - x0, y1 - y0);
  const isNear = (/** @type {Vector} */ [x, y]) =>
    Math.hypot(x - x0, y - y0) + Math.hypot(x - x1, y - y1) < length + CELL;
  const others = centres.filter((centre) => centre !== from && centre !== to && isNear(centre));
  const steps = Math.ceil(length / 8);
  let [control, leastIntrusion] = [from, Infinity];
  for (const bend of [0, 18, -18, 34, -34, 50, -50, 66, -66]) {
    const [x, y] = [
      (x0 + x1) / 2 + ((y1 - y0) * bend) / length,
      (y0 + y1) / 2 - ((x1 - x0) * bend) / length,
    ];
    let intrusion = 0;
    for (const share of upTo(steps).map((step) => step / steps)) {
      const [a, b, c] = [(1 - share) ** 2, 2 * share * (1 - share), share ** 2];
      for (const [otherX, otherY] of others) {
        const gap = Math.hypot(a * x0 + b * x + c * x1 - otherX, a * y0 + b * y + c * y1 - otherY);
        intrusion = Math.max(intrusion, Math.ceil(RADIUS + 3 - gap));
      }
    }
    if (intrusion < leastIntrusion) [control, leastIntrusion] = [[x, y], intrusion];
    if (intrusion === 0) break;
  }
  const rim = (/** @type {Vector} */ [x, y]) => {
    const share = (RADIUS + 1) / Math.hypot(control[0] - x, control[1] - y);
    return `${x + (control[0] - x) * share} ${y + (control[1] - y) * share}`;
  };
  return `M${rim(from)}Q${control} ${rim(to)}`;
}

/**
 * A box around the part of each tile that lies in one plane.
 * @param {Dot[]} dots
 * @param {Vector[]} centres
 */
function tileBoxes(dots, centres) {
  const keys = dots.map(({ tile, place }) =>
    tile === undefined ? "" : `${tile} ${place.slice(1, -1)}`,
  );
  return [...new Set(keys)].filter(Boolean).map((key) => {
    const members = centres.filter((_, index) => keys[index] === key);
    const pad = CELL / 2 - 3;
    const [x, y] = [0, 1].map((axis) => Math.min(...members.map((member) => member[axis])) - pad);
    const [right, bottom] = [0, 1].map(
      (axis) => Math.max(...members.map((member) => member[axis])) + pad,
    );
    const style = `--hue: ${distinctHue(Number.parseInt(key, 10))}`;
    return svg("rect", { x, y, width: right - x, height: bottom - y, rx: 6, class: "tile", style });
  });
}

/**
 * @param {string} label
 * @param {string[]} names What each axis is called.
 * @param {Dot[]} dots
 * @param {Arrow[]} arrows
 * @param {boolean} isToScale Whether the coordinates are distances, or give only an order.
 */
export function spacePicture(label, names, dots, arrows, isToScale) {
  const [down, across] = names.length > 1 ? [[0], upTo(names.length).slice(1)] : [[], [0]];
  const [rows, columns] = [spread(dots, down, true), spread(dots, across, isToScale)];
  const headed = across.filter((axis) => dots.some(({ ticks }) => ticks[axis]));
  const textWidth = (/** @type {string[]} */ texts) =>
    7.5 * Math.max(0, ...texts.map((text) => text.length));
  const gutter = down.length > 0 ? 8 + textWidth(dots.map(({ ticks }) => ticks[0])) : 0;
  const [left, top] = [
    gutter + 0.7 * CELL,
    headed.length * HEADING + 0.7 * CELL + (down.length > 0 ? 0 : 10),
  ];
  const [right, bottom] = [left + columns.length + 0.7 * CELL, top + rows.length + 0.8 * CELL];
  const width = right + textWidth(across.map((axis) => names[axis])) + 20;
  const centres = dots.map((dot) => [left + columns.offsetOf(dot), top + rows.offsetOf(dot)]);
  const tick = (/** @type {number} */ x, /** @type {number} */ y, /** @type {string} */ text) =>
    svg("text", { x, y, class: "tick" }, text);

  const headings = headed.flatMap((axis, level) => {
    const y = (level + 0.8) * HEADING;
    const ticks = columns.lines.flatMap((line) => [
      line.axis <= axis && tick(left + line.offset, y, line.dot.ticks[axis]),
      line.axis === axis && line.followsBreak && tick(left + line.offset - LONG_STEP / 2, y, "…"),
    ]);
    return [
      ...ticks,
      names[axis] !== "" && svg("text", { x: right - 8, y, class: "axis" }, `${names[axis]} →`),
    ];
  });
  const borders = columns.lines.map(
    ({ startsPlane, offset }) =>
      startsPlane &&
      svg("path", { d: `M${left + offset - LONG_STEP / 2} 2V${bottom - 8}`, class: "border" }),
  );
  const margin = down.flatMap(() => [
    svg("text", { x: 4, y: bottom + 2, class: "axis" }, `↓ ${names[0]}`),
    ...rows.lines.flatMap(({ dot, offset, followsBreak }) => [
      tick(gutter / 2 + 2, top + offset + 4, dot.ticks[0]),
      followsBreak && tick(gutter / 2 + 2, top + offset - LONG_STEP / 2 + 4, "⋮"),
    ]),
  ]);
  const circles = dots.map(({ label, title, hue }, index) => {
    const [cx, cy] = centres[index];
    return svg(
      "g",
      { class: `point ${label.length > 2 ? "crowded" : ""}`, style: `--hue: ${hue}` },
      svg("title", {}, title),
      svg("circle", { cx, cy, r: RADIUS }),
      svg("text", { x: cx, y: cy + 3.8 }, label),
    );
  });
  // Red arrows come last, so that no other hides them.
  const curves = arrows
    .toSorted(
      (first, second) => Number(first.style === "violated") - Number(second.style === "violated"),
    )
    .map(({ from, to, style }) =>
      svg("path", {
        d: arrowPath(centres[from], centres[to], centres),
        class: `edge ${style}`,
        "marker-end": `url(#${style}-head)`,
        "data-ends": `${from} ${to}`,
      }),
    );
  const height = bottom + 8;
  return svg(
    "svg",
    {
      class: "space",
      viewBox: `0 0 ${width} ${height}`,
      style: `--width: ${width}px`,
      role: "img",
      "aria-label": label,
    },
    ["plain-head", "loose-head", "violated-head"].map(arrowhead),
    tileBoxes(dots, centres),
    borders,
    headings,
    margin,
    circles,
    curves,
  );
}
