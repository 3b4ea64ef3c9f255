// The report's source, with signs beside the lines that the open pass has something to say about.

import { hangingIndent, listing } from "./code.js";
import { report } from "./data.js";
import { byId, html } from "./dom.js";
import { followLine, reveal, unlessSelecting } from "./follow.js";
import { signsOn } from "./remarks.js";
import { state } from "./state.js";

/** The line that the pane last scrolled to. */
let revealedLine = 0;

/**
 * @param {string} text
 * @param {number} index
 */
function sourceRow(text, index) {
  const comment = /^([^"']*?)(\/\/.*)$/.exec(text);
  const content = comment ? [comment[1], html("span", { class: "comment" }, comment[2])] : text;
  return html(
    "div",
    { class: "row", click: unlessSelecting(() => followLine(index + 1)) },
    html("span", { class: "margin" }, String(index + 1)),
    html("span", { class: "sign" }),
    html("span", { class: "text", style: hangingIndent(text) }, content),
  );
}

/** @param {import("./data.js").Remark[]} remarks */
export function drawSource(remarks) {
  const pane = byId("source");
  pane.hidden = report.source.length === 0;
  if (!pane.hasChildNodes()) pane.append(listing("source", "Lines", report.source.map(sourceRow)));
  for (const [index, row] of pane.querySelectorAll(".row").entries()) {
    row.classList.toggle("followed", state.line === index + 1);
    row.children[1].replaceChildren(...signsOn(remarks, index + 1));
  }
  if (state.line !== revealedLine) reveal(pane.children[0]);
  revealedLine = state.line;
}
