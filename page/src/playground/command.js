// Running the `loupec` command as WebAssembly. `system/src/browser.rs` is the other side.

/**
 * @typedef {object} Command
 * @property {string[]} words What follows `loupec`.
 * @property {Record<string, string>} files
 * @property {string} [input]
 */

/**
 * The options for a level, and for the passes that are switched off.
 * @param {{level: string, off: string}} choices
 */
export function passOptions({ level, off }) {
  return [...(level === "2" ? [] : [`-O${level}`]), ...(off ? [`--disable=${off}`] : [])];
}

/**
 * The data in a page that `loupec report` has printed.
 * @param {string} page
 * @returns {import("../data.js").Report | undefined}
 */
export function dataIn(page) {
  const data = /<script id="data" type="application\/json">([^<]*)</.exec(page);
  return data ? JSON.parse(data[1]) : undefined;
}

/**
 * Each run gets fresh memory, so one that crashes leaves nothing behind.
 * @param {WebAssembly.Module} compiler
 * @param {Command} command
 * @param {(stream: number, text: string) => void} print Stream 1 is the output, and 2 has the errors.
 * @returns {Promise<number>} The exit status.
 */
export async function runCommand(compiler, { words, files, input = "" }, print) {
  const special = { "<arguments>": ["loupec", ...words].join("\0"), "<stdin>": input };
  const contents = new Map(Object.entries({ ...files, ...special }));
  const [encoder, decoders] = [new TextEncoder(), [0, 1, 2].map(() => new TextDecoder())];
  /** @type {(start: number, length: number) => Uint8Array} Addresses are unsigned. */
  const bytes = (start, length) =>
    new Uint8Array(/** @type {WebAssembly.Memory} */ (exports.memory).buffer, start >>> 0, length);
  const page = {
    milliseconds: () => performance.timeOrigin + performance.now(),
    /** @type {(name: number, nameLength: number, buffer: number, capacity: number) => number} */
    read(name, nameLength, buffer, capacity) {
      const text = contents.get(decoders[0].decode(bytes(name, nameLength)));
      if (text === undefined) return -1;
      const encoded = encoder.encode(text);
      bytes(buffer, capacity).set(encoded.subarray(0, capacity));
      return encoded.length;
    },
    /** @type {(stream: number, start: number, length: number) => void} */
    write(stream, start, length) {
      print(stream, decoders[stream].decode(bytes(start, length), { stream: true }));
    },
  };
  const { exports } = await WebAssembly.instantiate(compiler, { page });
  return /** @type {(count: number, words: number) => number} */ (exports.main)(0, 0);
}
