// Pictures of graphs: the control flow and the dominator tree of the current stage.

import { stageHeading, whereabouts } from "./changes.js";
import { codeInPicture } from "./code.js";
import { bodiesAfter } from "./data.js";
import { arrowhead, button, figure, html, svg, toggleButton, withCode } from "./dom.js";
import { whenFollowing } from "./follow.js";
import { layOut } from "./layout.js";
import { go, isShown, openStage, state } from "./state.js";

/** @import { Body, Line } from "./data.js" */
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
 * @param {Body} [body] The function whose values the lines name.
 */
export function graphPicture(title, nodes, edges, body) {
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
      codeInPicture(line, body, {
        x,
        y: y + 4 + row * LINE_HEIGHT,
        width,
        height: LINE_HEIGHT,
      }),
    );
    return svg(
      "g",
      { class: "node" },
      svg("rect", { x, y, width, height, rx: 3, class: "box" }),
      rows,
    );
  });
  return svg(
    "svg",
    {
      class: "graph",
      style: `--width: ${width}px`,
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
 * @param {Body} body
 * @param {boolean} isTree
 */
function functionFigure(body, isTree) {
  const { name, blocks, code } = body;
  if (blocks.length > MOST_BLOCKS) {
    const excuse = `@${name} has ${blocks.length} blocks; at most ${MOST_BLOCKS} are drawn.`;
    return html("p", {}, withCode(`${excuse} \`loupec emit cfg\` has no limit.`));
  }
  const showsCode =
    state.blocks === "" ? !isTree && code.length <= MOST_LINES_WITH_CODE : state.blocks === "code";
  const contents = blocks.map(({ lines: [start, end] }) => code.slice(start, end));
  /** @type {Line[][]} */
  const labels = contents.map(([[text, line, column]]) => [
    [text.split(/[(:]/)[0], line, column, null],
  ]);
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
  const picture = graphPicture(title, showsCode ? contents : labels, edges, body);
  // A label lights up for any line of its block.
  for (const [block, band] of showsCode ? [] : picture.querySelectorAll(".band").entries()) {
    const hasFollowed = () => contents[block].some(([, line]) => line > 0 && line === state.line);
    whenFollowing(() => band.classList.toggle("followed", hasFollowed()));
  }
  if (state.zoom === "fit") picture.classList.add("whole");
  else if (Number(state.zoom) > 0) picture.style.setProperty("--zoom", state.zoom);
  picture.classList.toggle("zoomed", Number(state.zoom) > 0);
  const legend = isTree
    ? "Every path from the entry to a block goes through the blocks above it."
    : "A dashed edge closes a loop.";
  return figure(picture, [html("b", {}, `${title}.`), ` ${legend}`]);
}

/** @param {number} factor What to multiply the size by at which the widest graph is shown now. */
function zoomBy(factor) {
  const graphs = /** @type {SVGSVGElement[]} */ ([...document.querySelectorAll(".graph")]);
  const scale = Math.min(...graphs.map((graph) => graph.getScreenCTM()?.a ?? 1), 4);
  go({ zoom: Math.min(Math.max(scale * factor, 0.05), 4).toFixed(2) });
}

/** @param {boolean} isTree */
export function graphsView(isTree) {
  const shown = bodiesAfter(openStage()).filter(
    ({ name, origin }) => name !== "" && isShown(origin),
  );
  const tools = [
    toggleButton("blocks-code", "Show code", state.blocks === "code", () => go({ blocks: "code" })),
    toggleButton("blocks-labels", "Only labels", state.blocks === "labels", () =>
      go({ blocks: "labels" }),
    ),
    html("span", { class: "gap" }),
    toggleButton("zoom-width", "Fit width", state.zoom === "", () => go({ zoom: "" })),
    toggleButton("zoom-fit", "Fit whole", state.zoom === "fit", () => go({ zoom: "fit" })),
    button("zoom-out", "−", () => zoomBy(0.8), { "aria-label": "Zoom out" }),
    button("zoom-in", "+", () => zoomBy(1.25), { "aria-label": "Zoom in" }),
  ];
  return [
    stageHeading(),
    whereabouts(openStage()),
    shown.length > 0 && html("p", { class: "tools sticky" }, tools),
    ...shown.map((body) => functionFigure(body, isTree)),
  ];
}
