// The program in the editor as the subject of commands, and compiling it as it changes.

import { split } from "shlex";
import { loadReport, NO_REPORT, report } from "../data.js";
import { outdateView } from "../frame.js";
import { redraw, state } from "../state.js";
import { dataIn, passOptions } from "./command.js";
import { Runner } from "./runner.js";
import { withoutStyles } from "./terminal.js";

/** @import { Command } from "./command.js" */
/** @import { Outcome } from "./runner.js" */

/** A compilation gets this long before a newer program takes its place. */
const GRACE_MILLISECONDS = 60;
/** After this long with no key, the rest of the report is asked for. */
const PAUSE_MILLISECONDS = 400;

/** An exit status. */
const WRONG_USAGE = 2;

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
  hasWrongOptions: false,
  /** The whole report, as `loupec report` writes it, once there is one. */
  page: "",
  hasEnded: false,
};

/** The version of the program that is being compiled, or was last. */
let latest = { text: "", start: 0 };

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
 * What the compiler has said, less the advice that is about the playground's own command.
 * @param {Outcome} outcome
 */
function messagesIn({ status, output, errors }) {
  if (status === WRONG_USAGE)
    return errors.replace(
      /\n+(.*to pass .* as a value|\S*Usage:|For more information)[\s\S]*/,
      "\n",
    );
  return errors || (output.startsWith("<!doctype") ? "" : output);
}

/**
 * Compiles the program, as a snippet if need be.
 * @param {string[]} words
 */
async function compile(words) {
  const { file, code, options } = state;
  let program = { ...compiled, file, code, options: wordsOf(options), passes: passOptions(state) };
  let outcome = await reportOn(program, words);
  // The front end suggests `--snippet` for statements outside any function. If it also suspects a
  // stray brace, and that does not help, then its first errors are the ones to show.
  const hints = withoutStyles(outcome.errors);
  if (outcome.status !== 0 && hints.includes("help: `--snippet`")) {
    const snippet = { ...program, options: [...program.options, "--snippet"] };
    const second = await reportOn(snippet, words);
    if (second.status === 0 || !hints.includes("`}` too many"))
      [program, outcome] = [snippet, second];
  }
  const [data, isWhole] = [dataIn(outcome.output), words.length === 0];
  if (data) loadReport(data);
  Object.assign(compiled, program, {
    errors: messagesIn(outcome),
    isSound: Boolean(data),
    hasWrongOptions: outcome.status === WRONG_USAGE,
    page: isWhole ? outcome.output : "",
    hasEnded: true,
  });
  // The open view has nothing to gain from the rest of the report.
  if (!isWhole || !data) outdateView();
  dispatchEvent(new Event("compiled"));
  redraw();
}

/**
 * Waits this long, or until a move makes `isOver` true.
 * @param {number} milliseconds
 */
async function pause(milliseconds, isOver = () => false) {
  const listening = new AbortController();
  await new Promise((resolve) => {
    setTimeout(resolve, isOver() ? 0 : milliseconds);
    addEventListener("moved", () => isOver() && resolve(undefined), { signal: listening.signal });
  });
  listening.abort();
}

/**
 * One part of the report is much quicker to have than the whole, which follows when typing pauses.
 * @param {string} text
 * @param {() => string | undefined} neededPart
 */
async function compileVersion(text, neededPart) {
  const version = { text, start: latest.start };
  latest = version;
  await pause(version.start + GRACE_MILLISECONDS - performance.now());
  if (version !== latest) return;
  version.start = performance.now();
  // The nests need no pass, so they are the quickest way to the diagnostics.
  await compile([`--only=${neededPart() ?? "nests"}`]);
  await pause(PAUSE_MILLISECONDS, () => !report.parts.includes(neededPart() ?? report.parts[0]));
  if (version === latest && compiled.isSound) await compile([]);
}

/**
 * From now on, compiles whenever the program or its options change.
 * @param {() => string | undefined} neededPart The part of the report that the open view has.
 */
export function startCompiling(neededPart) {
  addEventListener("moved", () => {
    const text = JSON.stringify([state.file, state.code, state.level, state.off, state.options]);
    if (text !== latest.text) compileVersion(text, neededPart);
  });
  addEventListener("opening", () => {
    reporter.stop();
    latest = { text: "", start: 0 };
    Object.assign(compiled, { isSound: false, hasEnded: false });
    loadReport(NO_REPORT);
    outdateView();
  });
}
