// The source, with a mark beside each line that the current pass has something to say about.

import { listing } from "./code.js";
import { report } from "./data.js";
import { byId, html } from "./dom.js";
import { go, state } from "./state.js";

/** @type {Record<string, string>} */
export const VERDICT_SIGNS = { applied: "✓", missed: "○", warning: "!" };

/** @type {HTMLElement[]} */
const sourceRows = report.source.map((text, index) => {
  const line = index + 1;
  const click = () =>
    go({ line: state.line === line && !state.value ? 0 : line, value: "", within: "" });
  const comment = /^([^"']*?)(\/\/.*)$/.exec(text);
  const content = comment ? [comment[1], html("span", { class: "comment" }, comment[2])] : text;
  return html(
    "div",
    { class: "row", click },
    html("span", { class: "margin" }, String(line)),
    html("span", { class: "sign" }),
    html("span", { class: "text" }, content),
  );
});

export function drawSource() {
  const pane = byId("source");
  if (!pane.hasChildNodes()) pane.append(listing("source", "Source", sourceRows));
  document.body.classList.toggle("no-source", sourceRows.length === 0);
  const verdicts = new Map(
    report.stages[state.pass].remarks.map(({ line, verdict }) => [line, verdict]),
  );
  sourceRows.forEach((row, index) => {
    const verdict = verdicts.get(index + 1) ?? "";
    row.classList.toggle("followed", state.line === index + 1);
    row.children[1].className = `sign ${verdict}`;
    row.children[1].textContent = VERDICT_SIGNS[verdict] ?? "";
  });
  pane.querySelector(".followed")?.scrollIntoView({ block: "nearest", inline: "start" });
}
