// Pictures of graphs: the control flow and the dominator tree of the current stage.

import { stageHeading } from "./changes.js";
import { codeInPicture } from "./code.js";
import { linesOf, report } from "./data.js";
import { arrowhead, button, figure, html, svg } from "./dom.js";
import { layOut } from "./layout.js";
import { go, isShown, state } from "./state.js";

/** @import { Line } from "./data.js" */
/** @typedef {{from: number, to: number, label?: string, style?: string}} GraphEdge */

export const CHARACTER_WIDTH = 7.3;
const LINE_HEIGHT = 17;
const LONGEST_TEXT = 64;

/** A function with more lines starts with only the labels of its blocks shown. */
const MOST_LINES_WITH_CODE = 60;
const MOST_BLOCKS = 600;

/**
 * @param {string} title
 * @param {Line[][]} nodes The lines in each node.
 * @param {GraphEdge[]} edges
 * @param {string} within The function whose values the lines name.
 * @param {Line[]} body
 */
export function graphPicture(title, nodes, edges, within = "", body = []) {
  /** @type {(line: Line) => Line} */
  const shortened = ([text, ...rest]) => {
    const trimmed = text.replace(/^ +/, " ");
    return [
      trimmed.length > LONGEST_TEXT ? `${trimmed.slice(0, LONGEST_TEXT - 1)}…` : trimmed,
      ...rest,
    ];
  };
  const contents = nodes.map((lines) => lines.map(shortened));
  /** @param {string[]} texts */
  const widthOf = (texts) =>
    texts.reduce((most, text) => Math.max(most, text.length), 0) * CHARACTER_WIDTH;
  const sizes = contents.map((lines) => ({
    width: widthOf(lines.map(([text]) => text)) + 14,
    height: lines.length * LINE_HEIGHT + 8,
  }));
  const labelWidth = widthOf(edges.map(({ label }) => label ?? ""));
  const { width, height, boxes, paths } = layOut(
    sizes,
    edges.map(({ from, to }) => [from, to]),
    labelWidth,
  );
  const arrows = paths.flatMap(({ d, x, y }, index) => [
    svg("path", { d, class: `edge ${edges[index].style ?? ""}`, "marker-end": "url(#plain)" }),
    svg("text", { x, y, class: "note" }, edges[index].label),
  ]);
  const frames = boxes.map(({ x: centre, y, width, height }, index) => {
    const x = centre - width / 2;
    const rows = contents[index].map((line, row) =>
      codeInPicture(line, within, body, {
        x,
        y: y + 4 + row * LINE_HEIGHT,
        width,
        height: LINE_HEIGHT,
      }),
    );
    return svg(
      "g",
      { class: "node" },
      svg("rect", { x, y, width, height, rx: 3, class: "frame" }),
      rows,
    );
  });
  return svg(
    "svg",
    {
      class: "graph",
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": title,
    },
    arrowhead("plain"),
    frames,
    arrows,
  );
}

/**
 * @param {number} version
 * @param {boolean} isTree
 */
function functionFigure(version, isTree) {
  const { name, blocks } = report.bodies[version];
  if (blocks.length > MOST_BLOCKS) {
    return html(
      "p",
      {},
      `@${name} has ${blocks.length} blocks; at most ${MOST_BLOCKS} are drawn. `,
      html("code", {}, "loupec emit cfg"),
      " has no limit.",
    );
  }
  const body = linesOf(version);
  const showsCode =
    state.blocks === "" ? !isTree && body.length <= MOST_LINES_WITH_CODE : state.blocks === "code";
  const nodes = blocks.map(({ lines: [start, end] }) => {
    const lines = body.slice(start, end);
    const isFollowed = lines.some(([, line]) => line === state.line);
    /** @type {Line} */
    const label = [lines[0][0].split(/[(:]/)[0], isFollowed ? state.line : lines[0][1], null];
    return showsCode ? lines : [label];
  });
  /** @type {GraphEdge[]} */
  const edges = blocks.flatMap(({ successors, dominator }, block) => {
    if (isTree) return dominator === null ? [] : [{ from: dominator, to: block }];
    return successors.map((to, side) => ({
      from: block,
      to,
      label: successors.length > 1 ? "TF"[side] : "",
      style: to <= block ? "dashed" : "",
    }));
  });
  const title = `The ${isTree ? "dominator tree" : "control-flow graph"} of @${name}`;
  const legend = isTree
    ? "Every path from the entry to a block goes through the blocks above it."
    : "A dashed edge closes a loop.";
  return figure(graphPicture(title, nodes, edges, name, body), [
    html("b", {}, `${title}.`),
    ` ${legend}`,
  ]);
}

/** @param {boolean} isTree */
export function graphsView(isTree) {
  const versions = report.stages[state.pass].step.flatMap(({ after }) =>
    after === null ? [] : [after],
  );
  const shown = versions.filter(
    (version) => report.bodies[version].name !== "" && isShown(report.bodies[version].origin),
  );
  const choices = [
    ["code", "Show code"],
    ["labels", "Only labels"],
  ].map(([blocks, label]) =>
    button(`blocks-${blocks}`, label, () => go({ blocks }), {
      "aria-pressed": String(state.blocks === blocks),
    }),
  );
  return [
    stageHeading(),
    html("p", { class: "tools" }, choices),
    ...shown.map((version) => functionFigure(version, isTree)),
  ];
}
