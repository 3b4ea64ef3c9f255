// Pictures of a register allocation: the live intervals, and the interference graph.

import { codeInPicture } from "./code.js";
import { finalBody } from "./data.js";
import { svg } from "./dom.js";
import { followedNames, whenFollowing } from "./follow.js";
import { CHARACTER_WIDTH } from "./graphs.js";

/** @import { InterferenceNode, Interval, Kernel } from "./data.js" */

const ROW_HEIGHT = 18;
const COLUMN_WIDTH = 17;

/** @param {string[]} texts */
function widestOf(texts) {
  return CHARACTER_WIDTH * texts.reduce((most, text) => Math.max(most, text.length), 0);
}

/** @param {Interval | InterferenceNode} holder */
function homeOf({ name, register }) {
  return register === name ? name : `${name} ${register ? `in ${register}` : "spilled"}`;
}

/**
 * @template {Element} E
 * @param {E} element It lights up while one of `registers` is followed.
 * @param {import("./data.js").Body} body
 * @param {string[]} registers
 */
function chosenWith(element, body, registers) {
  whenFollowing(() =>
    element.classList.toggle(
      "chosen",
      registers.some((it) => followedNames(body).has(it)),
    ),
  );
  return element;
}

/**
 * The machine IR, with a bar for each interval beside the instructions at which it is live.
 * @param {Kernel} kernel
 */
export function intervalsPicture({ name, mir, intervals }) {
  const body = finalBody(name);
  const lines = mir.filter(([text]) => !text.startsWith(".constants")).slice(1);
  const [top, left] = [widestOf(intervals.map(homeOf)) + 10, intervals.length * COLUMN_WIDTH + 4];
  const width = left + widestOf(lines.map(([text]) => text)) + 14;
  const height = top + lines.length * ROW_HEIGHT;
  const rows = lines.map((line, row) =>
    codeInPicture(line, body, {
      x: left,
      y: top + row * ROW_HEIGHT,
      width: width - left,
      height: ROW_HEIGHT,
    }),
  );
  // An instruction reads in the upper half of its row, and writes in the lower.
  const halves = lines.flatMap(([text], row) =>
    /^\s*\d+ /.test(text) ? [row, row + 0.5].map((place) => top + place * ROW_HEIGHT) : [],
  );
  const columns = intervals.map((interval, column) => {
    const x = column * COLUMN_WIDTH + 4;
    const bars = interval.ranges.map(([start, end]) =>
      svg("rect", {
        x,
        y: halves[start],
        width: COLUMN_WIDTH - 8,
        height: halves[end - 1] + ROW_HEIGHT / 2 - halves[start],
      }),
    );
    const group = svg(
      "g",
      { class: `interval ${interval.register ? "" : "spilled"}` },
      svg("title", {}, `${homeOf(interval)}: ${interval.members.join(", ")}`),
      svg("text", { transform: `translate(${x + 9} ${top - 4}) rotate(-90)` }, homeOf(interval)),
      bars,
    );
    return chosenWith(group, body, interval.members);
  });
  const label = `The live intervals of @${name}`;
  const frame = { width, height, viewBox: `0 0 ${width} ${height}` };
  return svg(
    "svg",
    { class: "intervals", ...frame, role: "img", "aria-label": label },
    columns,
    rows,
  );
}

/**
 * The nodes stand on a circle, in the order of their starts, and their names point outward.
 * @param {string} name
 * @param {InterferenceNode[]} nodes
 */
export function interferencePicture(name, nodes) {
  const body = finalBody(name);
  const radius = Math.max(70, nodes.length * 4.5);
  const half = radius + widestOf(nodes.map(homeOf)) + 14;
  const angles = new Map(
    nodes.map((node, index) => [node.name, (index / nodes.length) * 2 * Math.PI]),
  );
  /** @param {string} node */
  const placeOf = (node) => [Math.cos, Math.sin].map((it) => radius * it(angles.get(node) ?? 0));
  const edges = nodes.flatMap((node) =>
    [node.neighbours, node.copies].flatMap((others, isCopy) =>
      others
        .filter((other) => other > node.name)
        .map((other) => {
          const edge = svg("path", {
            d: `M${placeOf(node.name)} ${placeOf(other)}`,
            class: `conflict ${isCopy ? "dashed" : ""}`,
          });
          return chosenWith(edge, body, [node.name, other]);
        }),
    ),
  );
  const dots = nodes.map((node) => {
    const [[x, y], angle] = [placeOf(node.name), angles.get(node.name) ?? 0];
    const turn = `translate(${x} ${y}) rotate(${(angle * 180) / Math.PI + (x < 0 ? 180 : 0)})`;
    const side = x < 0 ? { x: -9, "text-anchor": "end" } : { x: 9 };
    return svg(
      "g",
      { class: `interval ${node.register ? "" : "spilled"}`, transform: turn },
      svg("circle", { r: 5 }),
      svg("text", { ...side, y: 4 }, homeOf(node)),
    );
  });
  const label = `The interference graph of @${name}`;
  const frame = {
    width: 2 * half,
    height: 2 * half,
    viewBox: `${-half} ${-half} ${2 * half} ${2 * half}`,
  };
  return svg(
    "svg",
    { class: "interference", ...frame, role: "img", "aria-label": label },
    edges,
    dots,
  );
}
