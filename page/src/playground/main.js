// The playground: the report's views and more, of a program that is compiled as it is typed.

import { report } from "../data.js";
import { byId, html, setChildren, withCode } from "../dom.js";
import { REPORT_VIEWS, startFrame } from "../frame.js";
import { machineView } from "../machine.js";
import { nestsView } from "../nests/view.js";
import { go, state } from "../state.js";
import { analysesView, dependencesView } from "./answers.js";
import { comparisonView } from "./comparison.js";
import { drawEditor, showDiagnostics } from "./editor.js";
import { compiled, startCompiling } from "./program.js";
import { askTypedCommand, commandView, measuredCostView, runView } from "./running.js";
import { terminalText } from "./terminal.js";
import { startToolbar } from "./toolbar.js";
import { startKeepingWork } from "./work.js";

/** @import { View } from "../frame.js" */

/** @type {{examples: import("./toolbar.js").Example[], analyses: import("./answers.js").Analysis[]}} */
const { examples, analyses } = await (await fetch("catalog.json")).json();

/** @param {string} command */
function tryHere(command) {
  go({ view: "command", command });
  askTypedCommand();
}

/**
 * The same view, with word in its place or above it while there is no current program.
 * @param {View} view
 * @returns {View}
 */
function guarded(view) {
  const notice = (/** @type {string} */ text) =>
    html("p", { class: "notice", id: "waiting" }, text);
  const draw = () => {
    const hasPart = !view.part || report.parts.includes(view.part);
    if (!compiled.hasEnded || (compiled.isSound && !hasPart)) return [notice("Compiling…")];
    if (compiled.isSound || !view.part) return view.draw();
    const fault = compiled.hasWrongOptions
      ? "The options are refused"
      : "The program does not compile";
    const word = `${fault}: see the messages under the editor.`;
    return hasPart
      ? [notice(`${word} This is the last version that compiled.`), ...view.draw()]
      : [notice(word)];
  };
  return { ...view, draw };
}

function drawMessages() {
  const isSnippet = compiled.isSound && compiled.options.includes("--snippet");
  const word =
    "Bare statements are taken as a snippet, in which an undeclared name is an `int` unless it meets a float. Running needs a `main`.";
  setChildren(byId("messages"), [
    terminalText("Diagnostics", compiled.errors),
    isSnippet && html("p", { class: "legend" }, withCode(word)),
  ]);
}

const MACHINE_CAVEAT = "It is for an x86-64 with AVX2, and runs only in the installed tool.";

/** @type {Record<string, View["draw"]>} */
const ownDrawings = {
  nests: () => nestsView(tryHere),
  machine: () => machineView().toSpliced(1, 0, html("p", { class: "legend" }, MACHINE_CAVEAT)),
};
const reportViews = REPORT_VIEWS.map((view) => ({
  ...view,
  draw: ownDrawings[view.name] ?? view.draw,
}));
const commandViews = [
  { name: "deps", title: "Dependences", draw: dependencesView },
  { name: "analyze", title: "Analyses", draw: () => analysesView(analyses) },
  { name: "compare", title: "Compare", draw: comparisonView },
  { name: "run", title: "Run", draw: runView },
  { name: "cost", title: "Cost", draw: measuredCostView },
  { name: "command", title: "Command", draw: commandView },
];

const views = [...reportViews, ...commandViews].map(guarded);
startFrame(views, drawEditor);
startToolbar(examples);
startCompiling(() => (views.find(({ name }) => name === state.view) ?? views[0]).part);
addEventListener("compiled", showDiagnostics);
addEventListener("compiled", drawMessages);
startKeepingWork(examples[0].place);
