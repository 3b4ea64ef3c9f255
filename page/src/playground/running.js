// The views that run the program: once, after each pass, or under any command.

import { costView } from "../cost.js";
import { report } from "../data.js";
import { html, menu, table, withCode } from "../dom.js";
import { state } from "../state.js";
import { dataIn } from "./command.js";
import { commandOn, compiled, wordsOf } from "./program.js";
import { messagesOf, Question, runButtons, textField } from "./question.js";
import { terminalText } from "./terminal.js";

/** A program that prints more is most likely in an endless loop. */
const MOST_OUTPUT = 200_000;

const [run, measuring, anyCommand] = [new Question(), new Question(), new Question()];

const runCommand = () => commandOn(["run", "--stats", ...compiled.passes]);

const inputPanel = html(
  "label",
  { class: "stacked" },
  "Standard input",
  textField("textarea", "input", { rows: 2 }),
);
const runControls = html(
  "p",
  { class: "tools" },
  runButtons("run", "Run", run, () => run.ask(runCommand(), MOST_OUTPUT)),
);

/**
 * Separates the table of `--stats` from the other messages.
 * @param {string} errors
 */
function scoreIn(errors) {
  const [printed = ""] = /^\S*kind +count +cycles.*^estimated cycles[ \d]*\n/ms.exec(errors) ?? [];
  const rows = printed
    .split("\n")
    .slice(1, -1)
    .map((line) => {
      const [kind, ...numbers] = line.split(/ {2,}/);
      return [kind, ...["", ...numbers.map((it) => Number(it).toLocaleString("en"))].slice(-2)];
    });
  return { rows, messages: errors.replace(printed, "") };
}

export function runView() {
  const { outcome } = run;
  const isStale = outcome && !run.isAbout(runCommand());
  const status = outcome?.status ?? -1;
  const { rows, messages } = scoreIn(outcome?.errors ?? "");
  return [
    html("h2", {}, html("code", { class: "name" }, "run"), " The program, after the chosen passes"),
    html(
      "p",
      { class: "legend" },
      "Here the interpreter runs it, and counts what it does. Machine code, with its vectors and threads, runs only in the installed tool.",
    ),
    inputPanel,
    runControls,
    isStale &&
      html(
        "p",
        { class: "notice" },
        "The program, its options or its input have changed since this run.",
      ),
    outcome && html("h3", {}, "Output"),
    outcome &&
      html(
        "div",
        { id: "output" },
        terminalText("Output", outcome.output) || html("p", { class: "legend" }, "Nothing."),
      ),
    outcome && html("div", { id: "ending" }, terminalText("Messages", messages)),
    status >= 0 && html("p", {}, `The exit status is ${status}.`),
    rows.length > 0 && html("h3", {}, `Score: ${rows.at(-1)?.[2]} estimated cycles`),
    rows.length > 0 && table("The score", ["Kind", "Count", "Cycles"], rows, { class: "figures" }),
  ];
}

let mostSteps = "20000000";
const measureCommand = () =>
  commandOn(["report", "--run", `--steps=${mostSteps}`, ...compiled.passes]);
const stepChoices = [1e6, 2e7, 5e8].map((count) => [String(count), count.toLocaleString("en")]);

const measureControls = html(
  "p",
  { class: "tools" },
  menu("steps", "Most steps in each run", stepChoices, mostSteps, (choice) => {
    mostSteps = choice;
  }),
  runButtons("cost", "Measure", measuring, () => measuring.ask(measureCommand(), Infinity)),
);

export function measuredCostView() {
  const answer =
    measuring.isAbout(measureCommand()) && !measuring.isRunning ? measuring.answer : undefined;
  const stages = answer && dataIn(answer.output)?.stages;
  const [heading, ...chart] = stages ? costView(stages) : [html("h2", {}, "What each pass saves")];
  const invitation =
    "Measure runs the program after each pass that changes it, with the input of the Run view.";
  return [
    heading,
    measureControls,
    ...chart,
    !stages && (answer ? messagesOf(answer) : html("p", {}, invitation)),
  ];
}

function defaultCommand() {
  return `explain ${compiled.options.includes("--snippet") ? "--snippet " : ""}${compiled.file}`;
}

/** The editor's program is the file of its name, and also the standard input if a command reads `-`. */
function typedCommand() {
  const words = wordsOf(state.command.replace(/^\s*(\$\s*)?loupec\b/, "") || defaultCommand());
  const { files, input } = commandOn([]);
  return {
    words: ["--color=always", ...words],
    files,
    input: words.includes("-") ? compiled.code : input,
  };
}

export function askTypedCommand() {
  anyCommand.ask(typedCommand(), MOST_OUTPUT);
}

/** @param {Event} event */
const keydown = (event) =>
  /** @type {KeyboardEvent} */ (event).key === "Enter" && askTypedCommand();
const commandField = textField("input", "command", { keydown });
const commandControls = html(
  "p",
  { class: "tools" },
  html("label", { class: "wide" }, html("code", {}, "loupec"), commandField),
  runButtons("command", "Go", anyCommand, askTypedCommand),
);

export function commandView() {
  const command = typedCommand();
  const runsProgram = command.words.some((word) => ["run", "compare", "--run"].includes(word));
  if (!runsProgram) anyCommand.answerTo(command);
  const outcome = runsProgram
    ? anyCommand.isAbout(command) && anyCommand.outcome
    : anyCommand.answer;
  commandField.placeholder = defaultCommand();
  const snippet = report.options.includes("--snippet")
    ? " It is a snippet, so add `--snippet`."
    : "";
  return [
    html("h2", {}, "Any command"),
    html(
      "p",
      { class: "legend" },
      withCode(
        `The editor holds \`${compiled.file}\`.${snippet} The options above do not apply here, and \`--help\` lists the commands.`,
      ),
    ),
    commandControls,
    outcome
      ? html("div", { id: "printed" }, terminalText("Output", outcome.output), messagesOf(outcome))
      : runsProgram && html("p", {}, "This command runs the program. Press Go."),
  ];
}
