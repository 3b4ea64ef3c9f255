// Turning the shell commands of the course into places in the playground.

import { join as joinWords, split } from "shlex";

/** The options that every view can take. A value follows those in the group. */
const COMPILING =
  /^(?:--(?:unchecked|fast-math|emulate-double)|(-D|--(?:passes|fp|cache|vector-bits|backend|registers)))$/;

/**
 * How a command compiles, as the playground's controls have it.
 * @param {string} line
 */
export function compilingChoices(line) {
  const words = split(line);
  const others = words.filter(
    (word, at) => COMPILING.test(word) || COMPILING.exec(words[at - 1])?.[1],
  );
  return {
    level: words.find((word) => /^-O\d$/.test(word))?.[2] ?? "2",
    off: words.find((_, at) => words[at - 1] === "--disable") ?? "",
    options: joinWords(others),
  };
}

/** Follows a page's commands in order, since one may write a file that a later one reads. */
export class Shell {
  /** @type {Map<string, string>} */
  #written = new Map();
  #read;

  /** @param {(path: string) => string} read */
  constructor(read) {
    this.#read = read;
  }

  /**
   * The place at which the playground gives a command's answer, if it can.
   * @param {string} line
   * @returns {Record<string, string> | undefined}
   */
  placeOf(line) {
    const stages = line.match(/(?:'[^']*'|"[^"]*"|[^|'"])+/g)?.map((stage) => stage.trim()) ?? [];
    const [program, ...words] = split(stages[0] ?? "");
    const end = words.includes(">") ? words.indexOf(">") : words.length;
    const piped = { echo: words.slice(0, end), printf: words.slice(1, end) }[program]
      ?.join("\n")
      .concat("\n");
    if (piped !== undefined && end < words.length) this.#written.set(words[end + 1], piped);

    const command = stages
      .find((stage) => stage.startsWith("loupec "))
      ?.replace(/^loupec | 2>\S+|\s+# .*/g, "");
    // A browser starts no processes and writes no files.
    if (!command || /^(check|mark)|--external-pass| -o /.test(command)) return undefined;
    const named = split(command).find(
      (word) => this.#written.has(word) || /^examples\/.*\.c$/.test(word),
    );
    const code = named ? (this.#written.get(named) ?? this.#read(named)) : piped;
    if (code === undefined) return undefined;
    return {
      view: "command",
      file: named ?? "program.c",
      code,
      command,
      ...compilingChoices(command),
    };
  }
}
