// Runs commands away from the page, which therefore never freezes.

import { runCommand } from "./command.js";

/** After this many messages, output is passed on only so often. */
const PROMPT_MESSAGES = 200;
const MILLISECONDS_BETWEEN = 50;

class TooMuchOutput extends Error {}

/** @param {unknown} error What stopped the compiler in mid-run. */
function excuse(error) {
  if (error instanceof TooMuchOutput) return error.message;
  if (error instanceof WebAssembly.RuntimeError)
    return "loupec has run out of memory, or has a bug. The installed tool can tell which";
  // Browsers have no common name for this error.
  if (/stack|recursion/.test(String(error)))
    return "the program nests more deeply than a browser's stack allows. The installed tool has more";
  return String(error);
}

addEventListener("message", async ({ data: { compiler, command, mostCharacters } }) => {
  let [pending, printed, messages, lastTime] = [["", "", ""], 0, 0, 0];
  /** @param {object} ending */
  const send = (ending = {}) => {
    postMessage({ output: pending[1], errors: pending[2], ...ending });
    [pending, messages, lastTime] = [["", "", ""], messages + 1, performance.now()];
  };
  /** @type {(stream: number, text: string) => void} */
  const print = (stream, text) => {
    pending[stream] += text;
    printed += text.length;
    if (printed > mostCharacters)
      throw new TooMuchOutput(
        `it has printed over ${mostCharacters.toLocaleString("en")} characters, so it is stopped`,
      );
    if (messages < PROMPT_MESSAGES || performance.now() - lastTime > MILLISECONDS_BETWEEN) send();
  };
  try {
    send({ status: await runCommand(compiler, command, print) });
  } catch (error) {
    pending[2] += `error: ${excuse(error)}\n`;
    send({ status: -1 });
  }
});
