// The program in the editor as the subject of commands, and compiling it as it changes.

import { split } from "shlex";
import { loadReport } from "../data.js";
import { outdateView } from "../frame.js";
import { redraw, state } from "../state.js";
import { dataIn, passOptions } from "./command.js";
import { Runner } from "./runner.js";
import { withoutStyles } from "./terminal.js";

/** @import { Command } from "./command.js" */
/** @import { Outcome } from "./runner.js" */

/** Keys that come faster than this are compiled together. */
const PAUSE_MILLISECONDS = 30;

const reporter = new Runner();

/** The latest compilation that has ended. Other commands take their program from it. */
export const compiled = {
  file: "",
  code: "",
  /** The options that have been typed, and those that choose passes. */
  options: /** @type {string[]} */ ([]),
  passes: /** @type {string[]} */ ([]),
  errors: "",
  /** The report, as `loupec report` writes it. It is empty if the program did not compile. */
  page: "",
  hasEnded: false,
};

/** What is being compiled, or was last. */
let subject = "";
let timer = 0;

/**
 * The words of a command line. A quote that is still open ends with the line.
 * @param {string} line
 */
export function wordsOf(line) {
  for (const ending of ["", "'", '"', " "]) {
    try {
      return split(line + ending);
    } catch {}
  }
  return [line];
}

/**
 * A command on the program.
 * @param {string[]} words
 * @param {typeof compiled} program
 * @returns {Command}
 */
export function commandOn(words, { file, code, options } = compiled) {
  const files = { [file]: code, [file.replace(/\.[^.]*$|$/, ".in")]: state.input };
  return { words: [...words, ...options, "--color=always", "--", file], files, input: state.input };
}

/**
 * @param {typeof compiled} program
 * @returns {Promise<Outcome>} It never settles if a newer program takes its place.
 */
function reportOn(program) {
  return new Promise((resolve) => {
    reporter.run(
      commandOn(["report", ...program.passes], program),
      (outcome) => outcome.status === undefined || resolve(outcome),
    );
  });
}

async function compile() {
  const { file, code, options } = state;
  const passes = passOptions(state);
  let program = { ...compiled, file, code, options: wordsOf(options), passes };
  let outcome = await reportOn(program);
  // The front end suggests `--snippet` for statements outside any function.
  const hints = withoutStyles(outcome.errors);
  if (outcome.status !== 0 && hints.includes("help: `--snippet`")) {
    const snippet = { ...program, options: [...program.options, "--snippet"] };
    const second = await reportOn(snippet);
    if (second.status === 0 || !hints.includes("`}` too many"))
      [program, outcome] = [snippet, second];
  }
  const data = dataIn(outcome.output);
  if (data) loadReport(data);
  Object.assign(compiled, program, {
    errors: outcome.errors || (data ? "" : outcome.output),
    page: data ? outcome.output : "",
    hasEnded: true,
  });
  outdateView();
  dispatchEvent(new Event("compiled"));
  redraw();
}

/** From now on, compiles whenever the program or its options change. */
export function startCompiling() {
  addEventListener("moved", () => {
    const wanted = JSON.stringify([state.file, state.code, state.level, state.off, state.options]);
    if (wanted === subject) return;
    subject = wanted;
    clearTimeout(timer);
    timer = window.setTimeout(compile, PAUSE_MILLISECONDS);
  });
}
