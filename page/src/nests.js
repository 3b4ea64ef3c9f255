// A loop nest to play with: choose a matrix, and see what it does to the dependences.

import { report } from "./data.js";
import { button, figure, html, upTo } from "./dom.js";
import { graphPicture } from "./graphs.js";
import {
  determinant,
  identity,
  reversedDistance,
  rowText,
  times,
  transformedEntries,
} from "./matrix.js";
import { sampleArrows, samplePoints, spacePicture, timeOf } from "./space.js";
import { go, isShown, state } from "./state.js";

/** @import { Line, Nest } from "./data.js" */
/** @import { Matrix, Vector } from "./matrix.js" */

const LARGEST_ENTRY = 99;

/** @param {(string | number)[]} entries */
function tuple(entries) {
  return `(${entries.join(",\u00a0")})`;
}

/**
 * The matrix in the fragment, if it fits the nest.
 * @param {number} size
 * @returns {Matrix}
 */
function chosenMatrix(size) {
  const rows = state.matrix.split(";").map((row) => row.split(",").map(Number));
  /** @param {number[]} row */
  const fits = (row) =>
    row.length === size &&
    row.every((entry) => Number.isInteger(entry) && Math.abs(entry) <= LARGEST_ENTRY);
  return state.matrix !== "" && rows.length === size && rows.every(fits) ? rows : identity(size);
}

/** @param {Matrix} matrix */
function chooseMatrix(matrix) {
  if (matrix.flat().every((entry) => Math.abs(entry) <= LARGEST_ENTRY))
    go({ matrix: matrix.join(";") });
}

/**
 * The positions of the two loops that are drawn, the outer first.
 * @param {number} size
 */
function chosenAxes(size) {
  const [outer, inner] = state.axes.split(",").map(Number);
  const isValid = [outer, inner].every((axis) => upTo(size).includes(axis)) && outer < inner;
  return isValid ? [outer, inner] : upTo(Math.min(size, 2));
}

/**
 * @param {string} id
 * @param {string} label
 * @param {[string, string][]} options Each value, with its text.
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
function menu(id, label, options, chosen, choose) {
  const items = options.map(([value, text]) =>
    html("option", { value, selected: value === chosen }, text),
  );
  const select = html("select", { id, change: () => choose(select.value) }, items);
  return html("label", {}, `${label} `, select);
}

/**
 * @param {Nest} nest
 * @param {Matrix} matrix
 * @param {number[]} axes
 */
function matrixEditor(nest, matrix, axes) {
  const cells = matrix.flatMap((entries, row) =>
    entries.map((value, column) => {
      const input = () => {
        const isWhole = cell.value !== "" && cell.checkValidity();
        if (isWhole) chooseMatrix(matrix.with(row, entries.with(column, Number(cell.value))));
      };
      const limits = { min: -LARGEST_ENTRY, max: LARGEST_ENTRY };
      const label = `Row ${row + 1}, factor of ${nest.loops[column]}`;
      const cell = html("input", {
        id: `entry-${row}-${column}`,
        type: "number",
        value,
        input,
        "aria-label": label,
        ...limits,
      });
      return cell;
    }),
  );
  const grid = html("div", { class: "matrix", style: `--size: ${matrix.length}` }, cells);
  const [outer, inner] = [axes[0], axes[axes.length - 1]];
  /** @type {(row: number) => HTMLElement} */
  const reverse = (row) =>
    button(
      `reverse-${row}`,
      axes.length === 1 ? "Reverse" : `Reverse ${row === outer ? "outer" : "inner"}`,
      () =>
        chooseMatrix(
          matrix.with(
            row,
            matrix[row].map((entry) => -entry),
          ),
        ),
    );
  /** @type {(factor: number) => HTMLElement} */
  const skew = (factor) =>
    button(
      `skew${factor}`,
      `Skew ${factor > 0 ? "+" : "−"}1`,
      () =>
        chooseMatrix(
          matrix.with(
            inner,
            matrix[inner].map((entry, column) => entry + factor * matrix[outer][column]),
          ),
        ),
      {
        title: `${factor > 0 ? "Adds the outer loop to" : "Subtracts the outer loop from"} the inner one`,
      },
    );
  const interchange = button("interchange", "Interchange", () =>
    chooseMatrix(matrix.with(outer, matrix[inner]).with(inner, matrix[outer])),
  );
  const reset = button("reset", "Reset", () => go({ matrix: "", tile: 0 }));
  const buttons =
    axes.length === 1
      ? [reverse(0), reset]
      : [interchange, ...axes.map(reverse), skew(1), skew(-1), reset];
  return html(
    "div",
    { class: "editor" },
    html("i", {}, "T ="),
    grid,
    html("p", { class: "tools" }, buttons),
  );
}

/**
 * @param {Nest} nest
 * @param {number[]} axes
 */
function drawingChoices(nest, axes) {
  const positions = upTo(nest.loops.length);
  const pairs = positions.flatMap((outer) =>
    positions.slice(outer + 1).map((inner) => [outer, inner]),
  );
  /** @type {[string, string][]} */
  const loops = pairs.map((pair) => [
    String(pair),
    pair.map((loop) => nest.loops[loop]).join(" and "),
  ]);
  /** @type {[string, string][]} */
  const tiles = [0, 2, 3].map((side) => [
    String(side),
    side ? positions.map(() => side).join(" × ") : "none",
  ]);
  return html(
    "p",
    { class: "tools" },
    pairs.length > 1 && menu("axes", "Draw", loops, String(axes), (axes) => go({ axes })),
    menu("tile", "Tiles", tiles, String(state.tile), (side) => go({ tile: Number(side) })),
    menu(
      "colour",
      "Circles show",
      [
        ["order", "the order of execution"],
        ["chains", "independent chains"],
      ],
      state.colour,
      (colour) => go({ colour }),
    ),
  );
}

/**
 * @param {Nest} nest
 * @param {Matrix} matrix
 * @param {(Vector | undefined)[]} reversed
 */
function verdict(nest, matrix, reversed) {
  const size = determinant(matrix);
  const first = reversed.findIndex(Boolean);
  /** @type {(word: string, ...reason: import("./dom.js").Child[]) => HTMLElement} */
  const say = (word, ...reason) =>
    html(
      "p",
      { id: "verdict", role: "status", class: word === "✓ Legal." ? "legal" : "illegal" },
      html("b", {}, word),
      " ",
      reason,
    );
  if (Math.abs(size) !== 1)
    return say("✗ Not unimodular.", `The determinant is ${size}; it must be 1 or −1.`);
  const distance = reversed[first];
  if (!distance) return say("✓ Legal.", "Every dependence still points forward.");
  const { kind, source, target, from, to } = nest.dependences[first];
  const moved = times(matrix, distance);
  const isOnlyTiling = (moved.find(Boolean) ?? 0) > 0;
  return say(
    "✗ Illegal.",
    html("code", {}, target),
    ` in ${to} would run before `,
    html("code", {}, source),
    ` in ${from}: the ${kind} dependence at distance ${tuple(distance)} `,
    isOnlyTiling
      ? `has T·d = ${tuple(moved)}, and tiles allow no negative entry.`
      : `becomes ${tuple(moved)}.`,
  );
}

/**
 * @param {Nest} nest
 * @param {Matrix} matrix
 * @param {(Vector | undefined)[]} reversed
 */
function dependenceTable(nest, matrix, reversed) {
  if (nest.dependences.length === 0)
    return html("p", {}, "The nest has no dependences, so its iterations may run in any order.");
  const rows = nest.dependences.map((dependence, index) => {
    const { kind, from, to, source, target, vector, ranges, isReorderable } = dependence;
    const moved = [...transformedEntries(matrix, ranges), ...vector.slice(ranges.length)];
    const fate = reversed[index]
      ? "✗ violated"
      : isReorderable
        ? "a reduction: any order"
        : "✓ kept";
    const code = [`${from} ${source}`, `${to} ${target}`, tuple(vector), tuple(moved)].map((text) =>
      html("code", {}, text),
    );
    return html(
      "tr",
      { class: reversed[index] ? "illegal" : "" },
      [kind, ...code, fate].map((cell) => html("td", {}, cell)),
    );
  });
  const headings = ["Kind", "First", "Then", "d", "T·d", ""].map((title) =>
    html("th", { scope: "col" }, title),
  );
  return html(
    "div",
    { class: "scroll" },
    html(
      "table",
      { id: "dependences" },
      html("thead", {}, html("tr", {}, headings)),
      html("tbody", {}, rows),
    ),
  );
}

/**
 * @param {Nest} nest
 * @param {Matrix} matrix
 * @param {boolean} isLegal
 */
function command(nest, matrix, isLegal) {
  /** @param {string} word */
  const quoted = (word) =>
    /^[-\w./=,]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const steps = [
    `matrix(${JSON.stringify(matrix)})`,
    ...(state.tile ? [`tile(${matrix.map(() => state.tile)})`] : []),
  ];
  const words = [
    "loupec",
    "run",
    report.file,
    ...report.options,
    "--nest",
    String(nest.line),
    ...steps.flatMap((step) => ["--transform", step]),
  ];
  const text = html(
    "code",
    { id: "command" },
    [...words, ...(isLegal ? [] : ["--force"])].map(quoted).join(" "),
  );
  const copy = () => {
    // Selected, it can still be copied by hand where the clipboard is not to be had.
    getSelection()?.selectAllChildren(text);
    navigator.clipboard?.writeText(text.textContent ?? "").catch(() => {});
  };
  return html("p", { class: "command" }, text, button("copy", "Copy", copy));
}

/**
 * @param {Nest} nest
 * @param {Matrix} matrix
 * @param {number[]} axes
 * @param {boolean[]} violated
 */
function spaceFigures(nest, matrix, axes, violated) {
  const points = samplePoints(nest, axes);
  if (points.length === 0)
    return html("p", {}, "No iteration lies in the corner of the space that is drawn.");
  const arrows = sampleArrows(
    nest,
    points,
    violated,
    points.map((point) => timeOf(times(matrix, point), state.tile)),
  );
  const figures = [identity(matrix.length), matrix].map((transformation, side) => {
    const rows = axes.map((axis) => transformation[axis]);
    const iterations = nest.loops.map((name, at) => {
      const step = nest.steps[at];
      return step === 1 ? name : step === -1 ? `(−${name})` : `(${name}/${step})`;
    });
    const names = rows.map((row) => rowText(row, iterations));
    const picture = spacePicture({
      points,
      arrows,
      rows,
      names,
      tile: side ? state.tile : 0,
      colour: state.colour,
    });
    const order = transformation.map((row) => rowText(row, nest.loops));
    return figure(picture, [
      html("b", {}, side ? "After T." : "As written."),
      ` The loops run over ${tuple(order)}.`,
    ]);
  });
  const legend = [
    state.colour === "chains"
      ? "No arrow joins two letters."
      : "The numbers give the order of execution, and a point keeps its shade.",
    "An arrow leads to an iteration that must wait; a dashed red one would point back in time.",
    matrix.length > 2 ? "Each circle stands for all iterations of the other loops." : "",
  ];
  return html(
    "div",
    {},
    html("div", { class: "spaces" }, figures),
    html("p", { class: "legend" }, `Only the first iterations are drawn. ${legend.join(" ")}`),
  );
}

/** @param {Nest} nest */
function statementGraph(nest) {
  /** @type {Line[][]} */
  const nodes = nest.statements.map(({ name, text, line }) => [[`${name}  ${text}`, line, null]]);
  const names = nest.statements.map(({ name }) => name);
  /** @type {Map<string, Set<string>>} */
  const labels = new Map();
  for (const { from, to, kind, vector } of nest.dependences) {
    const key = String([names.indexOf(from), names.indexOf(to)]);
    labels.set(key, (labels.get(key) ?? new Set()).add(`${kind} ${tuple(vector)}`));
  }
  const edges = [...labels].map(([key, texts]) => {
    const [from, to] = key.split(",").map(Number);
    return { from, to, label: [...texts].slice(0, 2).join(", ") + (texts.size > 2 ? ", …" : "") };
  });
  const title = "The statement dependence graph";
  return figure(graphPicture(title, nodes, edges), [
    html("b", {}, `${title}.`),
    " Statements on a cycle cannot be given loops of their own.",
  ]);
}

export function nestsView() {
  const shown = upTo(report.nests.length).filter((index) => isShown(report.nests[index].function));
  const chosen = shown.includes(state.nest) ? state.nest : shown[0];
  const nest = report.nests[chosen];
  if (!nest) return [html("p", {}, "This function has no loops.")];
  const tabs = shown.map((index) => {
    const { function: name, line, loops } = report.nests[index];
    const choose = () =>
      go({ nest: index, matrix: "", axes: "", tile: 0, line, value: "", within: "" });
    return button(
      `nest-${index}`,
      `${name}, line ${line}${loops.length > 0 ? ` ${tuple(loops)}` : ""}`,
      choose,
      {
        "aria-pressed": String(index === chosen),
      },
    );
  });
  if (nest.loops.length === 0) {
    return [
      html("p", { class: "tools" }, tabs),
      html("p", {}, `This nest cannot be drawn: ${nest.obstacle ?? "it does nothing"}.`),
    ];
  }
  const [matrix, axes] = [chosenMatrix(nest.loops.length), chosenAxes(nest.loops.length)];
  const isUnimodular = Math.abs(determinant(matrix)) === 1;
  const reversed = nest.dependences.map((dependence) =>
    isUnimodular ? reversedDistance(dependence, matrix, state.tile) : undefined,
  );
  return [
    html("p", { class: "tools" }, tabs),
    matrixEditor(nest, matrix, axes),
    verdict(nest, matrix, reversed),
    drawingChoices(nest, axes),
    spaceFigures(nest, matrix, axes, reversed.map(Boolean)),
    isUnimodular && dependenceTable(nest, matrix, reversed),
    isUnimodular && command(nest, matrix, !reversed.some(Boolean)),
    statementGraph(nest),
  ];
}
