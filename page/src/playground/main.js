// The playground: the report's views and more, of a program that is compiled as it is typed.

import { report } from "../data.js";
import { byId, html, setChildren, withCode } from "../dom.js";
import { REPORT_VIEWS, startFrame } from "../frame.js";
import { machineView } from "../machine.js";
import { nestsView } from "../nests/view.js";
import { go } from "../state.js";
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
 * @param {boolean} needsReport
 * @returns {View}
 */
function guarded(view, needsReport) {
  const notice = (/** @type {string} */ text) =>
    html("p", { class: "notice", id: "waiting" }, text);
  const draw = () => {
    if (!compiled.hasEnded) return [notice("Loading the compiler…")];
    if (!needsReport || compiled.page) return view.draw();
    if (report.stages.length === 0)
      return [notice("The program does not compile. The messages under the editor say why.")];
    return [
      notice("The program does not compile. This is the last version that did."),
      ...view.draw(),
    ];
  };
  return { ...view, draw };
}

function drawMessages() {
  const isSnippet = compiled.page !== "" && compiled.options.includes("--snippet");
  const word =
    "Bare statements are taken as a snippet. It can be looked at, but running needs a `main`.";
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

startFrame(
  [
    ...reportViews.map((view) => guarded(view, true)),
    ...commandViews.map((view) => guarded(view, false)),
  ],
  drawEditor,
);
startToolbar(examples);
startCompiling();
addEventListener("compiled", showDiagnostics);
addEventListener("compiled", drawMessages);
startKeepingWork(examples[0].place);
