// A command whose answer a view shows. It is asked again whenever it or the program changes.

import { button, html, withCode } from "../dom.js";
import { outdateView } from "../frame.js";
import { amend, redraw, state } from "../state.js";
import { Runner } from "./runner.js";
import { terminalText } from "./terminal.js";

/** @import { Command } from "./command.js" */
/** @import { Outcome } from "./runner.js" */

/** More would make the page crawl. */
const MOST_CHARACTERS = 5_000_000;

export class Question {
  #runner = new Runner();
  #asked = "";
  /** @type {Outcome | undefined} It may still be growing. */
  outcome;
  /** @type {Outcome | undefined} The latest that has ended, which is shown until the next has. */
  answer;

  constructor() {
    addEventListener("opening", () => {
      this.#runner.stop();
      [this.#asked, this.outcome, this.answer] = ["", undefined, undefined];
    });
  }

  get isRunning() {
    return this.outcome !== undefined && this.outcome.status === undefined;
  }

  /** @param {Command} command */
  isAbout(command) {
    return this.#asked === JSON.stringify(command);
  }

  /**
   * @param {Command} command
   * @param {number} mostCharacters
   */
  ask(command, mostCharacters = MOST_CHARACTERS) {
    [this.#asked, this.outcome] = [JSON.stringify(command), { output: "", errors: "" }];
    this.#runner.run(command, (outcome) => this.#hear(outcome), mostCharacters);
    refresh();
  }

  /** @param {Command} command It is asked unless it was last. */
  answerTo(command) {
    if (!this.isAbout(command)) this.ask(command);
    return this.answer;
  }

  /** @param {Outcome} outcome */
  #hear(outcome) {
    this.outcome = outcome;
    if (outcome.status !== undefined) this.answer = outcome;
    refresh();
  }

  stop() {
    this.#runner.stop();
    if (this.outcome && this.isRunning)
      this.#hear({
        ...this.outcome,
        errors: `${this.outcome.errors}Stopped. As on a terminal, an unfinished line is lost.\n`,
        status: -1,
      });
  }
}

let isRefreshDue = false;

/** Draws the view again soon, but only once for a burst of output. */
function refresh() {
  if (isRefreshDue) return;
  isRefreshDue = true;
  requestAnimationFrame(() => {
    isRefreshDue = false;
    outdateView();
    redraw();
  });
}

/**
 * Start and Stop, for a command that runs the program, which only the reader may start. They
 * outlive each drawing, so that a click lands while output is arriving.
 * @param {string} id
 * @param {string} label
 * @param {Question} question
 * @param {() => void} start
 */
export function runButtons(id, label, question, start) {
  const starter = button(`${id}-start`, label, start, { class: "primary" });
  const stopper = button(`${id}-stop`, "Stop", () => question.stop());
  const status = html("span", { id: `${id}-status`, role: "status" });
  addEventListener("moved", () => {
    stopper.disabled = !question.isRunning;
    status.textContent = question.isRunning ? "Running…" : "";
  });
  return [starter, stopper, status];
}

/**
 * A field for one text of the state. It outlives each drawing, so that typing is not disturbed.
 * @param {"input" | "textarea"} tag
 * @param {"options" | "input" | "against" | "command"} key
 * @param {import("../dom.js").Attributes} attributes
 */
export function textField(tag, key, attributes = {}) {
  const input = () => amend({ [key]: field.value });
  const plain = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
  const field = html(tag, { id: `field-${key}`, class: "code", input, ...plain, ...attributes });
  addEventListener("moved", () => {
    if (field.value !== state[key]) field.value = state[key];
  });
  return field;
}

/**
 * What a command has said beside its answer.
 * @param {Outcome | undefined} outcome
 */
export function messagesOf(outcome) {
  return outcome
    ? terminalText("Messages", outcome.errors)
    : html("p", {}, withCode("Asking `loupec`…"));
}
