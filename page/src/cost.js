// What the program costs after each pass: a table that is also a bar chart.

import { report } from "./data.js";
import { button, figure, html } from "./dom.js";
import { go, state } from "./state.js";

/** @type {[keyof import("./data.js").Score, string][]} */
const MEASURES = [
  ["operations", "Operations"],
  ["cycles", "Estimated cycles"],
  ["l1_misses", "L1 misses"],
  ["l2_misses", "L2 misses"],
];

export function costView() {
  const runs = report.stages.flatMap(({ pass, cost }, index) =>
    cost ? [{ pass, index, ...cost }] : [],
  );
  const rows = runs.map(({ pass, index, score, stopped }) => {
    const cells = MEASURES.map(([measure]) => {
      const most = Math.max(...runs.map((run) => run.score[measure]), 1);
      const bar = html("span", { class: stopped ? "bar partial" : "bar" });
      bar.style.width = `${(100 * score[measure]) / most}%`;
      return html(
        "td",
        {},
        html(
          "span",
          { class: "amount" },
          `${stopped ? "≥ " : ""}${score[measure].toLocaleString("en")}`,
        ),
        html("span", { class: "track" }, bar),
      );
    });
    const name = button(`cost-${index}`, pass, () => go({ pass: index }), { class: "link" });
    return html(
      "tr",
      { class: index === state.pass ? "followed" : "" },
      html("th", { scope: "row" }, name),
      cells,
    );
  });
  const headings = ["After", ...MEASURES.map(([, title]) => title)].map((title) =>
    html("th", { scope: "col" }, title),
  );
  const table = html(
    "table",
    { class: "cost" },
    html("thead", {}, html("tr", {}, headings)),
    html("tbody", {}, rows),
  );
  const reasons = [...new Set(runs.flatMap(({ stopped }) => stopped ?? []))];
  const caveat = `A hatched bar is a run that stopped early (${reasons.join("; ")}), and cannot be compared with others. A smaller input or a larger --steps lets it finish.`;
  return [
    html("h2", {}, "What each pass saves"),
    figure(table, [
      "One interpreted run after each pass that changed the program. Cycles come from the cost table and the simulated misses. ",
      reasons.length > 0 && caveat,
    ]),
  ];
}
