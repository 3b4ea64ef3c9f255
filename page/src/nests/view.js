// A loop nest to play with: choose a matrix, and see what it does to the dependences.

import { report } from "../data.js";
import { html, toggleButton, upTo, withCode } from "../dom.js";
import { go, isShown, shownFunction, state } from "../state.js";
import { chosenMatrix, chosenTile, transformationPanel } from "./controls.js";
import { iterationFigures } from "./figures.js";
import { NestModel } from "./model.js";
import { tuple } from "./names.js";
import { TooHard } from "./omega.js";
import { iterationScene } from "./scene.js";
import { instanceFigure, statementGraph } from "./statements.js";
import {
  commandLine,
  dependenceTable,
  judge,
  suggestionLine,
  verdictLine,
  verdictOn,
} from "./verdict.js";

const WHAT_IS_DRAWN =
  "A picture needs iterations that are known beforehand: each loop counts between affine bounds, and has no other way out. A test on the data can go inside the loop, as in `for (j = i; j > 0; j--) if (a[j] < a[j - 1]) …` for `while (j > 0 && a[j] < a[j - 1]) …`.";

/**
 * @template T
 * @param {() => T} answer
 * @returns {T | undefined} Nothing if the solver gives up.
 */
function unlessTooHard(answer) {
  try {
    return answer();
  } catch (error) {
    if (error instanceof TooHard) return undefined;
    throw error;
  }
}

/**
 * @param {import("../data.js").Nest} nest
 * @param {(command: string) => void} [tryHere]
 */
function nestParts(nest, tryHere) {
  if (nest.statements.length === 0) {
    const excuse = `This nest cannot be drawn: ${nest.obstacle ?? "it does nothing"}.`;
    return [
      html("p", { class: "notice" }, withCode(excuse)),
      nest.obstacle && html("p", {}, withCode(WHAT_IS_DRAWN)),
    ];
  }
  const model = new NestModel(nest);
  const { matrix, fault } = chosenMatrix(model.depth);
  const judgement =
    matrix && !fault
      ? unlessTooHard(() => judge(model, { matrix, tile: chosenTile() }))
      : undefined;
  const [word, reason] = fault ?? [
    "? Undecided.",
    "This is too hard for the page. `loupec deps --transform` can judge it.",
  ];
  const figures = unlessTooHard(() =>
    iterationFigures(
      model,
      iterationScene(model, judgement?.witness),
      judgement,
      state.colour === "chains",
    ),
  );
  return [
    transformationPanel(nest, matrix),
    judgement ? verdictOn(nest, judgement) : verdictLine(word, withCode(reason)),
    suggestionLine(nest, matrix),
    ...(figures ?? [html("p", {}, "The nest's bounds are too hard for the page to draw.")]),
    dependenceTable(nest, judgement),
    judgement && commandLine(nest, judgement, tryHere),
    ...(unlessTooHard(() => instanceFigure(model)) ?? []),
    ...statementGraph(nest),
  ];
}

/** @param {(command: string) => void} [tryHere] Runs a command, if the page can. */
export function nestsView(tryHere) {
  const shown = upTo(report.nests.length).filter((index) => isShown(report.nests[index].function));
  const chosen = shown.includes(state.nest) ? state.nest : shown[0];
  const heading = html("h2", { class: "unseen" }, "Loop nests");
  if (shown.length === 0)
    return [
      heading,
      html("p", {}, `This ${shownFunction() ? "function" : "program"} has no loops.`),
    ];
  const tabs = shown.map((index) => {
    const { function: name, line, column, loops } = report.nests[index];
    const sharesLine = report.nests.some((other, at) => at !== index && other.line === line);
    const counters = loops.length > 0 ? ` ${tuple(loops.map((loop) => loop.name))}` : "";
    const choose = () => go({ nest: index, matrix: "", axes: "", tile: 0, line, value: "" });
    return toggleButton(
      `nest-${index}`,
      `${name}, line ${line}${sharesLine ? `:${column}` : ""}${counters}`,
      index === chosen,
      choose,
    );
  });
  return [
    heading,
    html("p", { class: "tools" }, tabs),
    ...nestParts(report.nests[chosen], tryHere),
  ];
}
