// The view of one pass: what it is for, what it said, and what it did to the IR.

import { codeRow, listing } from "./code.js";
import { bodyOf, difference, linesOf, report } from "./data.js";
import { button, html, upTo, withCode } from "./dom.js";
import { VERDICT_SIGNS } from "./source.js";
import { go, isShown, state } from "./state.js";

/** @import { Change, Remark } from "./data.js" */

let isExplanationOpen = false;

export function stageHeading() {
  const { pass } = report.stages[state.pass];
  const summary =
    state.pass === 0 ? "The IR as the front end writes it" : report.passes[pass].summary;
  return html("h2", {}, html("code", {}, pass), " ", summary);
}

function explanation() {
  const text = state.pass > 0 && report.passes[report.stages[state.pass].pass].html;
  if (!text) return null;
  const prose = html("div", { class: "prose" });
  // The only markup in the data. It comes from the compiler's own pages, never from the program.
  prose.innerHTML = text;
  /** @param {Event} event */
  const toggle = (event) => {
    isExplanationOpen = /** @type {HTMLDetailsElement} */ (event.target).open;
  };
  return html(
    "details",
    { open: isExplanationOpen, toggle },
    html("summary", { id: "explain" }, "How it works, and why it is sound"),
    prose,
  );
}

/**
 * @param {Remark} remark
 * @param {number} index
 */
export function remarkItem({ verdict, line, message }, index) {
  const [first, ...working] = message.split("\n");
  return html(
    "li",
    { class: line === state.line ? "followed" : "" },
    html("span", { class: verdict }, `${VERDICT_SIGNS[verdict]} ${verdict}`),
    button(`remark-${index}`, `line ${line}`, () => go({ line, value: "", within: "" }), {
      class: "link",
    }),
    html("span", {}, withCode(first), working.length > 0 && html("pre", {}, working.join("\n"))),
  );
}

/**
 * Two columns, in which each run of removed lines stands beside the lines that replace it.
 * @param {Change} change
 * @param {string} id
 */
function sideBySide(change, id) {
  const { name } = bodyOf(change);
  const columns = [change.before, change.after].map((version, side) => {
    const body = linesOf(version);
    let next = 0;
    const rows = change.edits.flatMap(([kept, ...counts]) => [
      ...upTo(kept).map(() => codeRow(body[next++], name, { body })),
      ...upTo(Math.max(...counts)).map((row) =>
        row < counts[side]
          ? codeRow(body[next++], name, { body, fate: side ? "added" : "removed" })
          : html("div", { class: "row gap" }),
      ),
    ]);
    const title = side ? "After" : "Before";
    return html("div", {}, html("h4", {}, title), listing(`${id}-${side}`, title, rows));
  });
  return html("div", { class: "columns" }, columns);
}

/**
 * @param {Change} change
 * @param {number} index
 */
function functionSection(change, index) {
  const { name } = bodyOf(change);
  const isChanged = state.pass > 0 && change.before !== change.after;
  const title = name ? `@${name}` : "globals";
  const code = () => {
    if (isChanged && state.diff === "split") return sideBySide(change, `ir-${index}`);
    const body = [...linesOf(change.after), ...linesOf(change.before)];
    const rows = difference(change).map(({ line, fate }) =>
      codeRow(line, name, { body, fate: isChanged ? fate : "kept" }),
    );
    return listing(`ir-${index}`, title, rows);
  };
  const [removed, added] = [1, 2].map((kind) =>
    change.edits.reduce((sum, edit) => sum + edit[kind], 0),
  );
  const tally = state.pass === 0 ? "" : isChanged ? `−${removed} +${added}` : "unchanged";
  const summary = html(
    "summary",
    { id: `body-${index}` },
    html("code", {}, title),
    " ",
    html("small", {}, tally),
  );
  const hasFollowed =
    name === state.within ||
    linesOf(change.after).some(([, line]) => line > 0 && line === state.line);
  const isOpen =
    isChanged || (name !== "" && (state.pass === 0 || state.function !== "" || hasFollowed));
  // A closed section is filled when it is first opened.
  const toggle = () => section.childElementCount === 1 && section.append(code());
  const section = html(
    "details",
    { class: "body", open: isOpen, toggle },
    summary,
    isOpen && code(),
  );
  return section;
}

export function changesView() {
  const stage = report.stages[state.pass];
  const remarks = stage.remarks
    .filter((remark) => isShown(remark.function))
    .sort((first, second) => first.line - second.line);
  const changes = stage.step.filter((change) => isShown(bodyOf(change).origin));
  const isSplit = state.diff === "split";
  return [
    stageHeading(),
    explanation(),
    remarks.length > 0 && html("ul", { class: "remarks" }, remarks.map(remarkItem)),
    state.pass > 0 &&
      html(
        "p",
        { class: "tools" },
        button("split", "Side by side", () => go({ diff: isSplit ? "unified" : "split" }), {
          "aria-pressed": String(isSplit),
        }),
      ),
    ...changes.map(functionSection),
  ];
}
