// What each pass saves: a table that is also a bar chart.

import { button, html, table, withCode } from "./dom.js";
import { go, openStage, stageName } from "./state.js";

/** @import { Cost, Score, Stage } from "./data.js" */
/** @typedef {Cost & {pass: string, index: number}} Run */

/** @type {[keyof Score, string][]} */
const MEASURES = [
  ["cycles", "Estimated cycles"],
  ["operations", "Operations"],
  ["l1_misses", "L1 misses"],
  ["l2_misses", "L2 misses"],
];

/** @param {number} count */
function grouped(count) {
  return count.toLocaleString("en").replace("-", "−");
}

/**
 * What the pass of each run has saved. A run that a limit has cut short says nothing about that.
 * @param {Run[]} runs
 * @param {keyof Score} measure
 */
function savings(runs, measure) {
  return runs.map((run, at) => {
    const before = runs[at - 1];
    const isComparable = before && before.stopped === run.stopped && !run.isOutOfSteps;
    return isComparable ? before.score[measure] - run.score[measure] : null;
  });
}

/**
 * @param {Run[]} runs
 * @param {keyof Score} measure
 */
function costCells(runs, measure) {
  const saved = savings(runs, measure);
  const most = Math.max(...saved.map((amount) => Math.abs(amount ?? 0)), 1);
  return runs.map(({ score, isOutOfSteps }, at) => {
    const amount = saved[at];
    const bar = html("span", { class: `bar ${(amount ?? 0) < 0 ? "loss" : ""}` });
    bar.style.width = `${(100 * Math.abs(amount ?? 0)) / most}%`;
    const change = amount ? `${amount > 0 ? "saves" : "adds"} ${grouped(Math.abs(amount))}` : "";
    const total = `${isOutOfSteps ? "≥ " : ""}${grouped(score[measure])}`;
    return [
      html(
        "span",
        { class: "amounts" },
        html("span", { class: "saving" }, change),
        html("small", { class: "amount" }, total),
      ),
      bar,
    ];
  });
}

/** @param {Run[]} runs */
function conclusions(runs) {
  const saved = savings(runs, "cycles").map((amount) => amount ?? 0);
  const best = saved.indexOf(Math.max(...saved));
  const failures = new Set(runs.flatMap((run) => (run.isOutOfSteps ? [] : (run.stopped ?? []))));
  const share = () => Math.round((100 * saved[best]) / runs[best - 1].score.cycles);
  const sentences = [
    saved[best] > 0 &&
      `\`${runs[best].pass}\` saves most: ${grouped(saved[best])} cycles, ${share()}% of those before it.`,
    ...[...failures].map(
      (failure) => `The program stops with an error, and is measured up to there: ${failure}.`,
    ),
    runs.some((run) => run.isOutOfSteps) &&
      "A run marked ≥ reached the limit on steps, so it is not compared. A smaller problem or more steps (`--steps`) lets it finish.",
  ];
  return sentences.map((text) => text && html("p", { class: "notice" }, withCode(text)));
}

/** @param {Stage[]} stages */
export function costView(stages) {
  const runs = stages.flatMap(({ pass, cost }, index) => (cost ? [{ pass, index, ...cost }] : []));
  const columns = MEASURES.map(([measure]) => costCells(runs, measure));
  const rows = runs.map(({ pass, index }, at) => [
    button(`cost-${index}`, pass, () => go({ view: "changes", pass: stageName(index) }), {
      class: "link",
    }),
    ...columns.map((cells) => cells[at]),
  ]);
  const chart = table(
    "What each pass saves",
    ["Pass", ...MEASURES.map(([, title]) => title)],
    rows,
    {
      class: "cost",
      rowClass: (at) => (runs[at].index === openStage() ? "followed" : ""),
    },
  );
  const legend =
    "One interpreted run after each pass that changed the program, with the total in grey. A hatched bar is a loss. Cycles come from the cost table and the simulated misses.";
  return [
    html("h2", {}, "What each pass saves"),
    ...conclusions(runs),
    chart,
    html("p", { class: "legend" }, legend),
  ];
}
