// The view of one pass: what it is for, what it said, and what it did to the IR.

import { codeRow, listing } from "./code.js";
import { bodiesAfter, bodyOf, difference, report } from "./data.js";
import { button, html, toggleButton, upTo, withCode } from "./dom.js";
import { followedNames, whenFollowing } from "./follow.js";
import { remarkList, remarksOf } from "./remarks.js";
import { section } from "./section.js";
import { go, isShown, openStage, shownFunction, stageName, state } from "./state.js";

/** @import { Change } from "./data.js" */

export function stageHeading() {
  const { pass } = report.stages[openStage()];
  const summary =
    openStage() === 0 ? "The IR as the front end writes it" : report.passes[pass].summary;
  return html("h2", {}, html("code", { class: "name" }, pass), " ", withCode(summary));
}

/**
 * If the function that was chosen no longer exists, a paragraph on where it went.
 * @param {number} stage
 */
export function whereabouts(stage) {
  const name = shownFunction();
  /** @param {number} index */
  const lacksIt = (index) => !bodiesAfter(index).some(({ origin }) => origin === name);
  if (name === "" || !lacksIt(stage)) return null;
  const end = upTo(stage + 1).find(lacksIt) ?? stage;
  const own = bodiesAfter(0).filter(({ origin }) => origin === name);
  const places = new Set(
    own.flatMap(({ code }) => code.map(([, line, column]) => `${line}:${column}`)),
  );
  const heirs = bodiesAfter(end).filter(({ code }) =>
    code.some(([, line, column]) => line > 0 && places.has(`${line}:${column}`)),
  );
  const links = [...new Set(heirs.map(({ origin }) => origin))].flatMap((heir, index) => [
    index > 0 && " and ",
    button(`heir-${index}`, heir, () => go({ function: heir }), { class: "link" }),
  ]);
  const open = () => go({ view: "changes", pass: stageName(end) });
  return html(
    "p",
    { class: "notice" },
    withCode(`\`${name}\` is gone: `),
    button("remover", report.stages[end].pass, open, { class: "link" }),
    links.length > 0
      ? [" removed it, and its code is now in ", ...links, "."]
      : " removed it, since nothing calls it any more.",
  );
}

function explanation() {
  const text = openStage() > 0 && report.passes[report.stages[openStage()].pass].html;
  const summary = html("summary", { id: "explain" }, "How it works, and why it is sound");
  // The only markup in the data. It comes from the compiler's own pages, never from the program.
  const prose = () => Object.assign(html("div", { class: "prose" }), { innerHTML: text });
  return text && section("explanation", false, summary, prose).element;
}

/**
 * Two columns, in which each run of removed lines stands beside the lines that replace it.
 * @param {Change} change
 * @param {string} id
 */
function sideBySide(change, id) {
  const columns = [change.before, change.after].map((version, side) => {
    const body = report.bodies[version ?? 0];
    let next = 0;
    const rows = change.edits.flatMap(([kept, ...counts]) => [
      ...upTo(kept).map(() => codeRow(body.code[next++], body)),
      ...upTo(Math.max(...counts)).map((row) =>
        row < counts[side]
          ? codeRow(body.code[next++], body, { fate: side ? "added" : "removed" })
          : html("div", { class: "row gap" }),
      ),
    ]);
    const title = side ? "After" : "Before";
    return html(
      "div",
      {},
      html("h3", { class: "minor" }, title),
      listing(`${id}-${side}`, title, rows),
    );
  });
  return html("div", { class: "columns" }, columns);
}

/**
 * @param {Change} change
 * @param {number} index
 */
function functionSection(change, index) {
  const [body, isFirst] = [bodyOf(change), openStage() === 0];
  const isChanged = !isFirst && change.before !== change.after;
  const title = body.name ? `@${body.name}` : "globals";
  const code = () => {
    if (isChanged && state.diff === "split") return sideBySide(change, `ir-${index}`);
    const rows = difference(change).map(({ line, body, fate }) =>
      codeRow(line, body, { fate: isChanged ? fate : "kept" }),
    );
    return listing(`ir-${index}`, title, rows);
  };
  const [removed, added] = [1, 2].map((kind) =>
    change.edits.reduce((sum, edit) => sum + edit[kind], 0),
  );
  const tally = isFirst ? "" : isChanged ? `−${removed} +${added}` : "unchanged";
  const summary = html(
    "summary",
    { id: `body-${index}` },
    html("code", {}, title),
    " ",
    html("small", {}, tally),
  );
  const isAlone = report.stages[openStage()].step.every(({ before, after }) => before === after);
  const startsOpen =
    isChanged || (body.name !== "" && (isFirst || isAlone || shownFunction() !== ""));
  const key = `${state.pass} ${title}`;
  const { element, offer } = section(key, startsOpen, summary, code);
  whenFollowing(() => {
    const hasLine = body.code.some(([, line]) => line > 0 && line === state.line);
    if (hasLine || followedNames(body).size > 0) offer();
  });
  return element;
}

export function changesView() {
  const stage = openStage();
  const changes = report.stages[stage].step.filter((change) => isShown(bodyOf(change).origin));
  const isSplit = state.diff === "split";
  const split = () => go({ diff: isSplit ? "unified" : "split" });
  return [
    stageHeading(),
    explanation(),
    remarkList(remarksOf(stage).sort((first, second) => first.line - second.line)),
    whereabouts(stage),
    stage > 0 &&
      changes.length > 0 &&
      html("p", { class: "tools" }, toggleButton("split", "Side by side", isSplit, split)),
    ...changes.map(functionSection),
  ];
}
