// Judging a transformation, and saying why: the verdict, the table, and the command that agrees.

import { report } from "../data.js";
import { button, html, table, withCode } from "../dom.js";
import { go } from "../state.js";
import { carriers, objectionTo, witnessAgainst } from "./legality.js";
import { identity, plus, times, transformedEntries } from "./matrix.js";
import { loopOfRow, newLoops, tuple } from "./names.js";

/** @import { Dependence, Nest } from "../data.js" */
/** @import { Child } from "../dom.js" */
/** @import { Transformation } from "./legality.js" */
/** @import { Matrix } from "./matrix.js" */
/** @import { NestModel } from "./model.js" */
/** @typedef {ReturnType<typeof judge>} Judgement */

/**
 * @param {NestModel} model
 * @param {Transformation} transformation
 */
export function judge(model, transformation) {
  const { dependences } = model.nest;
  const violated = dependences.filter((it) => objectionTo(model, it, transformation));
  const carriedIn = dependences.map((it) => carriers(model, it, transformation));
  return {
    ...transformation,
    violated,
    witness: violated.length > 0 ? witnessAgainst(model, violated, transformation) : undefined,
    carriedIn,
  };
}

/**
 * @param {string} word
 * @param {Child | Child[]} reason
 */
export function verdictLine(word, reason) {
  const kind = word.startsWith("✓") ? "legal" : "illegal";
  return html(
    "p",
    { id: "verdict", role: "status", class: kind },
    html("b", {}, word),
    " ",
    reason,
  );
}

/**
 * @param {Nest} nest
 * @param {Judgement} judgement
 */
export function verdictOn(nest, { matrix, witness }) {
  if (!witness) {
    const exception = nest.dependences.some((it) => it.isReorderable)
      ? ", but for those of a reduction, whose order is free"
      : "";
    const reason =
      nest.dependences.length > 0
        ? `Every dependence points forward${exception}.`
        : "There is no dependence to violate.";
    return verdictLine("✓ Legal.", reason);
  }
  const { kind, source, target, from, to, doubt } = witness.dependence;
  const distance = plus(witness.ends[1], witness.ends[0], -1);
  const image = times(matrix, distance);
  const row = image.findIndex((entry) => entry < 0);
  const loop = `the loop over \`${loopOfRow(matrix[row], nest.loops).name}\``;
  const isOnlyTiling = image.slice(0, row).some(Boolean);
  const advice = isOnlyTiling
    ? `, which goes backward in ${loop} within the reach of one tile. Skew that loop first.`
    : row < matrix.length - 1
      ? `, which goes backward in ${loop}. Skewing a loop inside that one cannot help, since row ${row + 1} of T stays as it is: change that loop itself.`
      : `, which goes backward in ${loop}.`;
  const mood = witness.isCertain && !doubt ? "would" : "might";
  const reason = `\`${target}\` in ${to} ${mood} run before \`${source}\` in ${from}: the ${kind} dependence at distance ${tuple(distance)} ${String(image) === String(distance) ? "stays" : "becomes"} ${tuple(image)}`;
  return verdictLine("✗ Illegal.", withCode(reason + advice));
}

/**
 * What `deps` advises.
 * @param {Nest} nest
 * @param {Matrix} [matrix] The one that is chosen.
 */
export function suggestionLine({ suggestion }, matrix) {
  if (!suggestion) return null;
  if (String(suggestion) === String(identity(suggestion.length)))
    return html(
      "p",
      { class: "advice" },
      withCode("`deps` suggests no T: none gives more parallel loops than there are."),
    );
  const isChosen = String(suggestion) === String(matrix);
  return html(
    "p",
    { class: "advice" },
    withCode(
      `\`deps\` suggests ${isChosen ? "this T" : `T = ${JSON.stringify(suggestion)}`}, which brings out parallel loops. `,
    ),
    !isChosen && button("suggestion", "Use it", () => go({ matrix: suggestion.join(";") })),
  );
}

/**
 * @param {Nest} nest
 * @param {Judgement} [judgement]
 */
export function dependenceTable(nest, judgement) {
  if (nest.dependences.length === 0)
    return html("p", {}, "The nest has no dependences, so its iterations may run in any order.");
  const code = (/** @type {string} */ text) => html("code", {}, text);
  const isViolated = (/** @type {Dependence} */ dependence) =>
    judgement?.violated.includes(dependence);
  const rows = nest.dependences.map((dependence, index) => {
    const { kind, from, to, source, target, vector, ranges, carrier, isReorderable } = dependence;
    const carriedBy = (/** @type {string[]} */ names) => [
      names.length > 0 ? code(names.join(", ")) : "no loop",
      isReorderable && html("small", {}, " in any order"),
    ];
    const own = carrier === null ? [] : [nest.loops[carrier].name];
    const before = [
      kind,
      code(`${from} ${source}`),
      code(`${to} ${target}`),
      code(tuple(vector)),
      carriedBy(own),
    ];
    if (!judgement) return before;
    const image = [...transformedEntries(judgement.matrix, ranges), ...vector.slice(ranges.length)];
    const moved = judgement.carriedIn[index].map(
      (loop) => newLoops(judgement, nest.loops)[loop].name,
    );
    return [
      ...before,
      code(tuple(image)),
      isViolated(dependence) ? "✗ violated" : carriedBy(moved.length > 0 ? moved : own),
    ];
  });
  const headings = [
    "Kind",
    "First",
    "Then",
    "d",
    "Carried by",
    ...(judgement ? ["T·d", "After T"] : []),
  ];
  return table("The dependences", headings, rows, {
    id: "dependences",
    rowClass: (row) => (isViolated(nest.dependences[row]) ? "illegal" : ""),
  });
}

/**
 * The command that applies the transformation or, where there is nothing to run, judges it.
 * @param {Nest} nest
 * @param {Judgement} judgement
 * @param {(command: string) => void} [tryHere]
 */
export function commandLine(nest, { matrix, tile, witness }, tryHere) {
  const quoted = (/** @type {string} */ word) =>
    /^[-\w./=,:]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const steps = [
    `matrix(${JSON.stringify(matrix)})`,
    ...(tile ? [`tile(${matrix.map(() => tile)})`] : []),
  ];
  const isPiped = report.file === "<stdin>";
  const words = [
    report.canRun ? "run" : "deps",
    isPiped ? "-" : report.file.replace(/^-/, "./-"),
    ...report.options,
    "--nest",
    `${nest.line}:${nest.column}`,
    ...steps.flatMap((step) => ["--transform", step]),
    ...(witness ? ["--force"] : []),
  ];
  const command = words.map(quoted).join(" ");
  const text = html("code", { id: "command" }, `loupec ${command}`);
  const copy = () => {
    // Selected, it can still be copied by hand where the clipboard is not to be had.
    getSelection()?.selectAllChildren(text);
    navigator.clipboard?.writeText(text.textContent ?? "").catch(() => {});
  };
  return html(
    "p",
    { class: "command" },
    html(
      "span",
      {},
      text,
      isPiped && html("small", {}, " with the program on standard input, as before"),
    ),
    button("copy", "Copy", copy),
    tryHere && button("try", "Try it", () => tryHere(command)),
  );
}
