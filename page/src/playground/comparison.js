// Two pipelines side by side: the view of `compare`.

import { inBatches } from "../code.js";
import { html, scroller, table, withCode } from "../dom.js";
import { remarkList } from "../remarks.js";
import { state } from "../state.js";
import { functionOption } from "./answers.js";
import { commandOn, compiled } from "./program.js";
import { messagesOf, Question, runButtons, textField } from "./question.js";

/** @import { Remark, Score } from "../data.js" */
/** @typedef {{options: string, remarks: Remark[], instructions: number, score: Score | null, ending: string | null}} Side */
/** @typedef {{left: string | null, right: string | null, same: boolean}} Row */
/** @typedef {{left: Side, right: Side, lines: Row[], behaviour: string, difference: string | null}} Comparison */

const CONTEXT_LINES = 3;

const [texts, trial] = [new Question(), new Question()];

/** @param {string[]} words */
function comparing(words) {
  const against = `--against=${state.against}`;
  return commandOn([
    "compare",
    ...compiled.passes,
    against,
    ...functionOption(),
    "--format=json",
    ...words,
  ]);
}

const trialCommand = () => comparing(["--timeout=60"]);

const controls = html(
  "p",
  { class: "tools" },
  html(
    "label",
    { class: "wide" },
    "Against ",
    textField("input", "against", { placeholder: "such as -O1 --disable licm" }),
  ),
  runButtons("compare", "Run both", trial, () => trial.ask(trialCommand())),
);

/** @param {Comparison} comparison */
function figures({ left, right }) {
  /** @type {[string, (side: Side) => number | undefined][]} */
  const measures = [
    ["Instructions in the IR", (side) => side.instructions],
    ["Executed operations", (side) => side.score?.operations],
    ["Estimated cycles", (side) => side.score?.cycles],
    ["L1 misses", (side) => side.score?.l1_misses],
    ["L2 misses", (side) => side.score?.l2_misses],
  ];
  const rows = measures.flatMap(([name, measure]) => {
    const [first, second] = [left, right].map(measure);
    if (first === undefined || second === undefined) return [];
    return [
      [
        name,
        first.toLocaleString("en"),
        second.toLocaleString("en"),
        first ? (second / first).toFixed(2) : "",
      ],
    ];
  });
  return table("The two in figures", ["Measure", "Left", "Right", "Right / left"], rows, {
    class: "figures",
  });
}

/**
 * The lines that differ, with a few around them.
 * @param {Row[]} lines
 * @param {"left" | "right"} side
 */
function column(lines, side) {
  const isKept = lines.map((_, at) =>
    lines.slice(Math.max(at - CONTEXT_LINES, 0), at + CONTEXT_LINES + 1).some(({ same }) => !same),
  );
  const rows = lines.flatMap((line, at) => {
    if (!isKept[at])
      return isKept[at - 1] === false ? [] : [html("div", { class: "row comment" }, "  ⋯")];
    const [fate, sign] =
      line[side] === null
        ? ["gap", ""]
        : line.same
          ? ["", ""]
          : side === "left"
            ? ["removed", "−"]
            : ["added", "+"];
    return [
      html(
        "div",
        { class: `row ${fate}` },
        html("span", { class: "sign" }, sign),
        html("span", { class: "text" }, line[side]),
      ),
    ];
  });
  return html("div", { class: "code still" }, scroller(`The ${side} IR`, inBatches(rows)));
}

/** @param {Comparison} comparison */
function sides(comparison) {
  const { lines, behaviour, difference, left, right } = comparison;
  const names = /** @type {const} */ (["left", "right"]);
  const title = (/** @type {"left" | "right"} */ side) =>
    html(
      "h3",
      {},
      side === "left" ? "Left: " : "Right: ",
      html("code", {}, comparison[side].options),
    );
  const remarks = (/** @type {"left" | "right"} */ side) => {
    const own = comparison[side].remarks.map((remark) => ({
      ...remark,
      message: `\`${remark.pass}\`: ${remark.message}`,
    }));
    return (
      own.length > 0 &&
      html("section", {}, html("h3", {}, `Remarks only on the ${side}`), remarkList(own, side))
    );
  };
  const conclusion =
    { same: "Both behave the same.", different: `They behave differently: ${difference}` }[
      behaviour
    ] ?? `Left: ${left.ending}. Right: ${right.ending}.`;
  return [
    figures(comparison),
    left.ending !== null && html("p", { class: "notice" }, withCode(conclusion)),
    html("div", { class: "columns" }, names.map(title)),
    lines.every(({ same }) => same)
      ? html("p", {}, "The IR is the same.")
      : html(
          "div",
          { class: "columns" },
          names.map((side) => column(lines, side)),
        ),
    ...names.map(remarks),
  ];
}

export function comparisonView() {
  const untried = texts.answerTo(comparing(["--no-run"]));
  const tried = trial.isAbout(trialCommand()) && !trial.isRunning ? trial.answer : undefined;
  const answer = tried?.status === 0 ? tried : untried;
  const comparison =
    answer?.status === 0 && answer.output.startsWith("{") && JSON.parse(answer.output);
  return [
    html(
      "h2",
      {},
      html("code", { class: "name" }, "compare"),
      " The chosen passes on the left, and others on the right",
    ),
    controls,
    tried && tried.status !== 0 && messagesOf(tried),
    html(
      "div",
      { "aria-busy": String(texts.isRunning) },
      comparison ? sides(comparison) : messagesOf(answer),
    ),
  ];
}
