// Runs commands away from the page, which therefore never freezes.

import { runCommand } from "./command.js";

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
  let printed = 0;
  /** @type {(stream: number, text: string) => void} Stop ends the worker, so it holds nothing back. */
  const print = (stream, text) => {
    postMessage(stream === 1 ? { output: text } : { errors: text });
    printed += text.length;
    if (printed > mostCharacters)
      throw new TooMuchOutput(
        `it has printed over ${mostCharacters.toLocaleString("en")} characters, so it is stopped`,
      );
  };
  try {
    postMessage({ status: await runCommand(compiler, command, print) });
  } catch (error) {
    postMessage({ errors: `error: ${excuse(error)}\n`, status: -1 });
  }
});
