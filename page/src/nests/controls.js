// Choosing a transformation: the matrix T, the buttons that change it, and the tiles.

import { button, html, menu, setChildren, upTo } from "../dom.js";
import { amend, go, state } from "../state.js";
import { determinant, identity, opposite, plus } from "./matrix.js";
import { loopOfRow, signed } from "./names.js";

/** @import { Nest } from "../data.js" */
/** @import { Matrix } from "./matrix.js" */

const LARGEST_ENTRY = 99;
const TILE_SIDES = [0, 2, 3, 4];

/** The cells outlive each drawing, so that typing in them is not disturbed. */
const matrixCells = html("div", { class: "matrix", role: "group", "aria-label": "The matrix T" });
const matrixLabel = html("i", {}, "T =");
const matrixPanel = html("div", { class: "transformation" });

/**
 * The text in each cell.
 * @param {number} size
 */
function typedMatrix(size) {
  const rows = state.matrix.split(";").map((row) => row.split(","));
  const fits =
    state.matrix !== "" && rows.length === size && rows.every((row) => row.length === size);
  return fits ? rows : identity(size).map((row) => row.map(String));
}

/** @param {string} text */
function entryOf(text) {
  return /^\s*[-+−–]?[\d.]*\s*$/.test(text) ? Number(text.replace(/[−–]/, "-")) : Number.NaN;
}

/**
 * What is wrong with the text of a cell, if anything.
 * @param {string} text
 */
function faultOf(text) {
  const entry = entryOf(text);
  if (text.trim() === "") return "is empty";
  if (Math.abs(entry) > LARGEST_ENTRY)
    return `is ${text}, and the page draws only entries from −${LARGEST_ENTRY} to ${LARGEST_ENTRY}`;
  if (Number.isInteger(entry)) return "";
  const isFraction = !Number.isNaN(entry) || /\d\/\d/.test(text);
  return isFraction
    ? `is ${text}, but T must have whole numbers, to take iterations to iterations`
    : `is “${text}”, which is not a number`;
}

/**
 * The matrix that has been typed if its cells are sound, and why it is no transformation if it is not.
 * @param {number} size
 * @returns {{matrix?: Matrix, fault?: [string, string]}}
 */
export function chosenMatrix(size) {
  const texts = typedMatrix(size);
  const at = texts.flat().findIndex(faultOf);
  if (at >= 0) {
    const place = `Row ${Math.floor(at / size) + 1}, column ${(at % size) + 1}`;
    return { fault: ["✗ No matrix.", `${place} ${faultOf(texts.flat()[at])}.`] };
  }
  const matrix = texts.map((row) => row.map(entryOf));
  const volume = determinant(matrix);
  if (Math.abs(volume) === 1) return { matrix };
  const harm =
    volume === 0
      ? "different iterations would fall on one point"
      : "there would be holes between the iterations";
  return {
    matrix,
    fault: ["✗ Not unimodular.", `The determinant is ${signed(volume)}, not 1 or −1, so ${harm}.`],
  };
}

export function chosenTile() {
  return TILE_SIDES.includes(state.tile) ? state.tile : 0;
}

/** @param {number} size */
function updateCells(size) {
  if (matrixCells.childElementCount !== size * size) {
    const input = () => {
      const texts = [...matrixCells.querySelectorAll("input")].map(({ value }) =>
        value.replace(/[,;]/g, "."),
      );
      // An empty text would stand for the identity.
      amend({
        matrix:
          upTo(size)
            .map((row) => texts.slice(row * size, (row + 1) * size))
            .join(";") || " ",
      });
    };
    const cells = upTo(size * size).map((index) => {
      const [row, column] = [Math.floor(index / size), index % size];
      return html("input", {
        id: `entry-${row}-${column}`,
        input,
        autocomplete: "off",
        "aria-label": `Row ${row + 1}, column ${column + 1}`,
      });
    });
    matrixCells.replaceChildren(...cells);
    matrixCells.style.setProperty("--size", String(size));
  }
  const texts = typedMatrix(size).flat();
  for (const [index, cell] of matrixCells.querySelectorAll("input").entries()) {
    if (cell.value.trim() !== texts[index].trim()) cell.value = texts[index].trim();
    cell.ariaInvalid = String(faultOf(texts[index]) !== "");
  }
}

/**
 * The buttons that act on two of the loops as they are after T, and the menu that chooses those.
 * @param {Nest} nest
 * @param {Matrix} matrix
 */
function rowOperations(nest, matrix) {
  const names = matrix.map((row) => loopOfRow(row, nest.loops).name);
  /** @type {(id: string, label: string, title: string, result: Matrix) => HTMLElement} */
  const step = (id, label, title, result) =>
    button(id, label, () => go({ matrix: result.join(";") }), { title });
  /** @type {(row: number, label: string) => HTMLElement} */
  const reverse = (row, label) =>
    step(
      `reverse-${row}`,
      label,
      `Runs the loop over ${names[row]} the other way`,
      matrix.with(row, opposite(matrix[row])),
    );
  if (matrix.length === 1) return [reverse(0, "Reverse")];
  const pairs = upTo(matrix.length).flatMap((inner) => upTo(inner).map((outer) => [outer, inner]));
  const [outer, inner] = pairs.find((pair) => String(pair) === state.axes) ?? pairs[0];
  /** @type {(row: number, other: number, name: string) => HTMLElement} */
  const group = (row, other, name) => {
    const skews = [1, -1].map((factor) => {
      const title =
        factor > 0
          ? `Adds ${names[other]} to the loop over ${names[row]}`
          : `Subtracts ${names[other]} from the loop over ${names[row]}`;
      return step(
        `skew-${name}${factor}`,
        `Skew ${factor > 0 ? "+" : "−"}1`,
        title,
        matrix.with(row, plus(matrix[row], matrix[other], factor)),
      );
    });
    return html(
      "span",
      { class: "group", role: "group", "aria-label": `The ${name} loop` },
      `${name}:`,
      reverse(row, "Reverse"),
      skews,
    );
  };
  const choices = pairs.map((pair) => [String(pair), pair.map((row) => names[row]).join(" and ")]);
  return [
    pairs.length > 1 &&
      menu("axes", "Loops", choices, String([outer, inner]), (axes) => go({ axes })),
    step(
      "interchange",
      "Interchange",
      `Exchanges the loops over ${names[outer]} and ${names[inner]}`,
      matrix.with(outer, matrix[inner]).with(inner, matrix[outer]),
    ),
    group(outer, inner, "outer"),
    group(inner, outer, "inner"),
  ];
}

/**
 * @param {Nest} nest
 * @param {Matrix} [matrix]
 */
export function transformationPanel(nest, matrix) {
  const size = nest.window.length;
  updateCells(size);
  const tiles = TILE_SIDES.map((side) => [
    String(side),
    side ? upTo(size).fill(side).join(" × ") : "none",
  ]);
  const colours = [
    ["order", "order"],
    ["chains", "independent chains"],
  ];
  const tools = html(
    "div",
    { class: "tools" },
    matrix && rowOperations(nest, matrix),
    button("reset", "Reset", () => go({ matrix: "", tile: 0 })),
    menu("tile", "Tiles", tiles, String(chosenTile()), (side) => go({ tile: Number(side) })),
    menu("colour", "Points show", colours, state.colour, (colour) => go({ colour })),
  );
  setChildren(matrixPanel, [matrixLabel, matrixCells, tools]);
  return matrixPanel;
}
