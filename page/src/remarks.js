// What the passes say: in a list, and as signs beside the source.

import { report } from "./data.js";
import { button, html, withCode } from "./dom.js";
import { followLine, whenFollowing } from "./follow.js";
import { isShown, state } from "./state.js";

/** @import { Remark } from "./data.js" */

/** @type {Record<string, string>} */
const VERDICT_SIGNS = { warning: "!", applied: "✓", missed: "○" };

/** @param {Remark} remark */
export function isRemarkShown(remark) {
  return [remark, ...remark.calls].some((place) => isShown(place.function));
}

/** @param {number} stage */
export function remarksOf(stage) {
  return report.stages[stage].remarks.filter(isRemarkShown);
}

/**
 * A sign for each verdict that some of the remarks pass on a line.
 * @param {Remark[]} remarks
 * @param {number} line
 */
export function signsOn(remarks, line) {
  return Object.entries(VERDICT_SIGNS).flatMap(([verdict, sign]) => {
    const own = remarks.filter((remark) => remark.line === line && remark.verdict === verdict);
    const title = own.map(({ message }) => `${verdict}: ${message}`).join("\n");
    return title ? [html("span", { class: verdict, title }, sign)] : [];
  });
}

/**
 * @param {Pick<Remark, "verdict" | "line" | "message">[]} remarks
 * @param {string} id
 */
export function remarkList(remarks, id = "remark") {
  const items = remarks.map(({ verdict, line, message }, index) => {
    const [first, ...working] = message.split("\n");
    const item = html(
      "li",
      {},
      html("span", { class: verdict }, `${VERDICT_SIGNS[verdict]} ${verdict}`),
      button(`${id}-${index}`, `line ${line}`, () => followLine(line), { class: "link" }),
      html("span", {}, withCode(first), working.length > 0 && html("pre", {}, working.join("\n"))),
    );
    whenFollowing(() => item.classList.toggle("followed", line === state.line));
    return item;
  });
  return items.length > 0 && html("ul", { class: "remarks" }, items);
}
