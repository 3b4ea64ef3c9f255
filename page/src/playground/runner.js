// Asking a worker to run commands, one at a time.

/** @import { Command } from "./command.js" */

/**
 * What a command has printed so far. The `status` comes at its end, and is -1 if it was cut short.
 * @typedef {{output: string, errors: string, status?: number}} Outcome
 */

/** Not as a stream, since that would need the host to know the file's media type. */
const download = fetch("loupec.wasm").then(async (response) => {
  if (!response.ok) throw new Error(`the host answers ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
});

export class Runner {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Outcome | undefined} That of the command under way. */
  #running;

  /**
   * Runs a command in place of any that is still under way.
   * @param {Command} command
   * @param {(outcome: Outcome) => void} listen It hears of each piece of output, and of the end.
   * @param {number} mostCharacters
   */
  async run(command, listen, mostCharacters = Infinity) {
    this.stop();
    /** @type {Outcome} */
    const outcome = { output: "", errors: "" };
    this.#running = outcome;
    /** @param {Partial<Outcome>} news */
    const hear = ({ output = "", errors = "", status }) => {
      if (this.#running !== outcome) return;
      Object.assign(outcome, {
        output: outcome.output + output,
        errors: outcome.errors + errors,
        status,
      });
      if (status !== undefined) this.#running = undefined;
      listen(outcome);
    };
    /** @param {string} cause */
    const fail = (cause) =>
      hear({ errors: `error: the compiler cannot be loaded: ${cause}\n`, status: -1 });
    const compiler = await download.catch((error) => fail(error.message));
    if (!compiler || this.#running !== outcome) return;
    this.#worker ??= new Worker("worker.js");
    this.#worker.onmessage = ({ data }) => hear(data);
    this.#worker.onerror = () => {
      fail("its worker does not start");
      this.#worker = undefined;
    };
    this.#worker.postMessage({ compiler, command, mostCharacters });
  }

  stop() {
    if (!this.#running) return;
    this.#worker?.terminate();
    [this.#worker, this.#running] = [undefined, undefined];
  }
}
