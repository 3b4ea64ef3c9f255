// Laying out a directed graph in layers, after Sugiyama, Tagawa and Toda (1981).
//
// The nodes come in an order in which only the edges that close a cycle lead backward, as blocks in
// reverse postorder do. That settles the hardest step of the method, which is to break the cycles.

import { upTo } from "./dom.js";

/** @typedef {{width: number, height: number}} Size */
/** @typedef {Size & {x: number, y: number}} Box `x` is the centre and `y` the top. */

/**
 * A node, or the place where a long edge crosses a layer.
 * @typedef {Box & {layer: number, above: Cell[], below: Cell[], isNode: boolean}} Cell
 */

const LAYER_GAP = 38;
const NODE_GAP = 26;
const EDGE_GAP = 16;
const MARGIN = 12;
const LOOP_WIDTH = 26;
const SWEEPS = 8;

/**
 * @param {Size[]} sizes
 * @param {[number, number][]} edges
 * @param {number} labelWidth The room that each edge needs beside it.
 * @returns {Size & {boxes: Box[], paths: {d: string, x: number, y: number}[]}} Each path comes with
 *   a place for its label.
 */
export function layOut(sizes, edges, labelWidth = 0) {
  const depths = sizes.map(() => 0);
  const downward = edges.map(([from, to]) => [Math.min(from, to), Math.max(from, to)]);
  for (const [upper, lower] of [...downward].sort((first, second) => first[0] - second[0])) {
    if (upper !== lower) depths[lower] = Math.max(depths[lower], depths[upper] + 1);
  }
  /** @type {Cell[][]} */
  const layers = upTo(depths.reduce((most, depth) => Math.max(most, depth), 0) + 1).map(() => []);
  /** @type {(size: Size, layer: number, isNode: boolean) => Cell} */
  const addCell = (size, layer, isNode) => {
    const cell = { ...size, x: 0, y: 0, layer, above: [], below: [], isNode };
    layers[layer].push(cell);
    return cell;
  };
  const nodes = sizes.map((size, index) => addCell(size, depths[index], true));
  const chains = downward.map(([upper, lower]) => {
    const crossed = upTo(Math.max(depths[lower] - depths[upper] - 1, 0));
    const bends = crossed.map((step) =>
      addCell({ width: 0, height: 0 }, depths[upper] + 1 + step, false),
    );
    const chain = upper === lower ? [nodes[upper]] : [nodes[upper], ...bends, nodes[lower]];
    for (const [index, cell] of chain.slice(1).entries()) {
      chain[index].below.push(cell);
      cell.above.push(chain[index]);
    }
    return chain;
  });
  const loops = new Set(chains.filter((chain) => chain.length === 1).map(([node]) => node));
  /** @param {Cell} cell The room that it takes to the right of its centre. */
  const reach = (cell) =>
    cell.width / 2 + (loops.has(cell) ? LOOP_WIDTH + labelWidth : cell.isNode ? 0 : labelWidth);

  order(layers);
  place(layers, reach);
  const cells = layers.flat();
  const left = cells.reduce((least, cell) => Math.min(least, cell.x - cell.width / 2), Infinity);
  let top = MARGIN;
  const bottoms = layers.map((layer) => {
    const height = layer.reduce((most, cell) => Math.max(most, cell.height), 0);
    for (const cell of layer) Object.assign(cell, { x: cell.x - left + MARGIN, y: top });
    top += height + LAYER_GAP;
    return top - LAYER_GAP;
  });
  const right = cells.reduce(
    (most, cell) => Math.max(most, cell.x + reach(cell), cell.x + labelWidth),
    0,
  );
  const paths = chains.map((_, index) =>
    route(chains, index, edges[index][0] > edges[index][1], bottoms),
  );
  return { width: right + MARGIN, height: top - LAYER_GAP + MARGIN, boxes: nodes, paths };
}

/** @param {Cell[]} cells */
function meanX(cells) {
  return cells.reduce((sum, cell) => sum + cell.x, 0) / cells.length;
}

/**
 * Visits the layers downward and upward in turn, with each cell's neighbours in the layer before.
 * @param {Cell[][]} layers
 * @param {(layer: Cell[], wishes: number[]) => void} visit
 */
function sweep(layers, visit) {
  for (const round of upTo(SWEEPS + 1)) {
    const side = round % 2 ? "below" : "above";
    for (const layer of round % 2 ? [...layers].reverse() : layers) {
      visit(
        layer,
        layer.map((cell) => (cell[side].length > 0 ? meanX(cell[side]) : cell.x)),
      );
    }
  }
}

/**
 * Reduces crossings: each cell moves to the mean position of its neighbours.
 * @param {Cell[][]} layers
 */
function order(layers) {
  sweep(layers, (layer, wishes) => {
    for (const [index, cell] of layer.entries()) cell.x = wishes[index];
    layer.sort((first, second) => first.x - second.x);
    for (const [index, cell] of layer.entries()) cell.x = index - layer.length / 2;
  });
}

/**
 * Puts each cell as near to its neighbours as its layer allows. Cells that would overlap are pooled
 * into one group, which goes to the mean of their wishes. Bends weigh more, to keep edges straight.
 * @param {Cell[][]} layers
 * @param {(cell: Cell) => number} reach
 */
function place(layers, reach) {
  sweep(layers, (layer, wishes) => {
    const offsets = [0];
    for (const [index, cell] of layer.slice(1).entries()) {
      const gap = cell.isNode || layer[index].isNode ? NODE_GAP : EDGE_GAP;
      offsets.push(offsets[index] + reach(layer[index]) + gap + cell.width / 2);
    }
    /** @type {{first: number, sum: number, weight: number}[]} */
    const groups = [];
    for (const [index, cell] of layer.entries()) {
      const weight = cell.isNode ? 1 : 3;
      const group = { first: index, sum: weight * (wishes[index] - offsets[index]), weight };
      for (
        let last = groups.at(-1);
        last && last.sum / last.weight > group.sum / group.weight;
        last = groups.at(-1)
      ) {
        Object.assign(group, {
          first: last.first,
          sum: last.sum + group.sum,
          weight: last.weight + group.weight,
        });
        groups.pop();
      }
      groups.push(group);
    }
    for (const [index, { first, sum, weight }] of groups.entries()) {
      const end = groups[index + 1]?.first ?? layer.length;
      for (let member = first; member < end; member++)
        layer[member].x = sum / weight + offsets[member];
    }
  });
}

/**
 * The curve of one edge. It bends only between layers, so it passes through no node.
 * @param {Cell[][]} chains
 * @param {number} index
 * @param {boolean} isUpward
 * @param {number[]} bottoms
 */
function route(chains, index, isUpward, bottoms) {
  const chain = chains[index];
  const [upper, lower] = [chain[0], chain[chain.length - 1]];
  if (chain.length === 1) {
    const [x, y, rise] = [upper.x + upper.width / 2, upper.y + upper.height / 2, upper.height / 3];
    const far = x + LOOP_WIDTH * 1.2;
    return {
      d: `M${x} ${y + rise}C${far} ${y + rise} ${far} ${y - rise} ${x} ${y - rise}`,
      x: x + LOOP_WIDTH,
      y: y + 4,
    };
  }
  /** @type {(node: Cell, end: number, next: number) => number} Edges leave side by side, in the order of their other ends. */
  const port = (node, end, next) => {
    const rivals = chains.filter((other) => other.length > 1 && other.at(end) === node);
    rivals.sort((first, second) => (first.at(next)?.x ?? 0) - (second.at(next)?.x ?? 0));
    const spacing = Math.min(node.width / rivals.length, 90);
    return node.x + spacing * (rivals.indexOf(chain) - (rivals.length - 1) / 2);
  };
  const [startX, endX] = [port(upper, 0, 1), port(lower, -1, -2)];
  const points = [
    [startX, upper.y + upper.height],
    [startX, bottoms[upper.layer]],
    ...chain.slice(1, -1).flatMap((bend) => [
      [bend.x, bend.y],
      [bend.x, bottoms[bend.layer]],
    ]),
    [endX, lower.y],
  ];
  if (isUpward) points.reverse();
  const distinct = points.filter(([, y], index) => y !== points[index - 1]?.[1]);
  const curves = distinct.slice(1).map(([x, y], index) => {
    const middle = (distinct[index][1] + y) / 2;
    return `C${distinct[index][0]} ${middle} ${x} ${middle} ${x} ${y}`;
  });
  const [x, y] = distinct[0];
  return { d: `M${x} ${y}${curves.join("")}`, x: x + 5, y: y + (isUpward ? -5 : 13) };
}
