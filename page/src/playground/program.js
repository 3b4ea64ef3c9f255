// The program in the editor as the subject of commands, and compiling it as it changes.

import { split } from "shlex";
import { loadReport, report } from "../data.js";
import { outdateView } from "../frame.js";
import { redraw, state } from "../state.js";
import { dataIn, passOptions } from "./command.js";
import { Runner } from "./runner.js";
import { withoutStyles } from "./terminal.js";

/** @import { Command } from "./command.js" */
/** @import { Outcome } from "./runner.js" */

/** A compilation gets this long before a newer program takes its place. */
const GRACE_MILLISECONDS = 60;

const PAUSE_MILLISECONDS = 400;

const reporter = new Runner();

/** The latest compilation that has ended. Other commands take their program from it. */
export const compiled = {
  file: "",
  code: "",
  /** The options that have been typed, and those that choose passes. */
  options: /** @type {string[]} */ ([]),
  passes: /** @type {string[]} */ ([]),
  errors: "",
  isSound: false,
  /** The whole report, as `loupec report` writes it, once there is one. */
  page: "",
  hasEnded: false,
};

/** What is being compiled, or was last. */
let subject = "";
let [timer, lastStart] = [0, 0];
/** @type {(() => void) | undefined} Asks for the rest of the report, while that is put off. */
let finishNow;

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
 * @param {string[]} words
 * @returns {Promise<Outcome>} It never settles if a newer program takes its place.
 */
function reportOn(program, words) {
  const command = commandOn(["report", ...words, ...program.passes], program);
  return new Promise((resolve) => {
    reporter.run(command, (outcome) => outcome.status === undefined || resolve(outcome));
  });
}

/**
 * Compiles the program. One part of the report is much quicker to have than the whole, which follows
 * when the reader pauses.
 * @param {string} [part]
 */
async function compile(part) {
  lastStart = performance.now();
  const [{ file, code, options }, wanted, words] = [state, subject, part ? [`--only=${part}`] : []];
  let program = { ...compiled, file, code, options: wordsOf(options), passes: passOptions(state) };
  let outcome = await reportOn(program, words);
  // The front end suggests `--snippet` for statements outside any function.
  const hints = withoutStyles(outcome.errors);
  if (outcome.status !== 0 && hints.includes("help: `--snippet`")) {
    const snippet = { ...program, options: [...program.options, "--snippet"] };
    const second = await reportOn(snippet, words);
    if (second.status === 0 || !hints.includes("`}` too many"))
      [program, outcome] = [snippet, second];
  }
  const data = dataIn(outcome.output);
  if (data) loadReport(data);
  const errors = outcome.errors || (data ? "" : outcome.output);
  Object.assign(compiled, program, {
    errors,
    isSound: Boolean(data),
    page: part ? "" : outcome.output,
    hasEnded: true,
  });
  if (data && part && wanted === subject) {
    finishNow = () => {
      finishNow = undefined;
      clearTimeout(timer);
      compile();
    };
    timer = window.setTimeout(finishNow, PAUSE_MILLISECONDS);
  }
  // The open view has nothing to gain from the rest of the report.
  if (part || !data) outdateView();
  dispatchEvent(new Event("compiled"));
  redraw();
}

/**
 * From now on, compiles whenever the program or its options change.
 * @param {() => string | undefined} neededPart The part of the report that the open view has.
 */
export function startCompiling(neededPart) {
  addEventListener("moved", () => {
    const wanted = JSON.stringify([state.file, state.code, state.level, state.off, state.options]);
    const part = neededPart();
    if (wanted === subject) return part && !report.parts.includes(part) && finishNow?.();
    finishNow = undefined;
    subject = wanted;
    clearTimeout(timer);
    // The nests need no pass, so they are the quickest way to the diagnostics.
    timer = window.setTimeout(
      () => compile(part ?? "nests"),
      lastStart + GRACE_MILLISECONDS - performance.now(),
    );
  });
}
