// The views of `deps` and of `analyze`.

import { html, menu, toggleButton, withCode } from "../dom.js";
import { go, shownFunction, state } from "../state.js";
import { commandOn, compiled } from "./program.js";
import { messagesOf, Question } from "./question.js";
import { documentParts } from "./terminal.js";

/** @typedef {{name: string, summary: string, hasSteps: boolean}} Analysis */

const [dependences, analysis] = [new Question(), new Question()];

/** @param {string} flag */
function hasFlag(flag) {
  return state.flags.split(",").includes(flag);
}

/**
 * @param {string} flag
 * @param {string} label
 */
function flagButton(flag, label) {
  const others = state.flags.split(",").filter((other) => other && other !== flag);
  const flags = String(hasFlag(flag) ? others : [...others, flag]);
  return toggleButton(`flag-${flag}`, label, hasFlag(flag), () => go({ flags }));
}

export function functionOption() {
  return shownFunction() ? [`--function=${shownFunction()}`] : [];
}

/**
 * @param {Question} question
 * @param {string[]} words
 */
function documentFor(question, words) {
  const answer = question.answerTo(commandOn([...words, ...functionOption(), "--format=markdown"]));
  // The warnings are below the editor already.
  const messages = answer?.output ? null : messagesOf(answer);
  return html(
    "div",
    { class: "document", "aria-busy": String(question.isRunning) },
    messages,
    documentParts(answer?.output ?? ""),
  );
}

export function dependencesView() {
  const flags = { steps: "Show the steps", "as-written": "As written", directions: "Directions" };
  const chosen = Object.keys(flags).filter(hasFlag);
  return [
    html("h2", {}, html("code", { class: "name" }, "deps"), " The dependences of each loop nest"),
    html(
      "p",
      { class: "tools" },
      Object.entries(flags).map(([flag, label]) => flagButton(flag, label)),
    ),
    documentFor(dependences, ["deps", ...chosen.map((flag) => `--${flag}`)]),
  ];
}

/** @param {Analysis[]} analyses */
export function analysesView(analyses) {
  const { name, summary, hasSteps } =
    analyses.find((it) => it.name === state.analysis) ?? analyses[0];
  const choices = analyses.map((it) => [it.name, it.name]);
  const passes = hasFlag("optimized") ? ["-O2", ...compiled.passes] : [];
  return [
    html("h2", {}, html("code", { class: "name" }, name), " ", withCode(summary)),
    html(
      "p",
      { class: "tools" },
      menu("analysis", "Analysis", choices, name, (choice) => go({ analysis: choice })),
      hasSteps && flagButton("steps", "Show the steps"),
      flagButton("optimized", "After the chosen passes"),
    ),
    documentFor(analysis, [
      "analyze",
      name,
      ...(hasSteps && hasFlag("steps") ? ["--steps"] : []),
      ...passes,
    ]),
  ];
}
