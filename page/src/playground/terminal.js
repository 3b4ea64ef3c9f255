// What a command prints, as elements. All of it stays text.

import Anser from "anser";
import { marked } from "marked";
import { html, table } from "../dom.js";

/** @import { Token } from "marked" */
/** @import { Child } from "../dom.js" */

/** @param {string} text */
export function withoutStyles(text) {
  return Anser.ansiToText(text);
}

/**
 * Text with a terminal's colours.
 * @param {string} label
 * @param {string} text
 */
export function terminalText(label, text) {
  const runs = Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map(
    ({ content, fg, decorations }) =>
      html(
        "span",
        { class: [fg?.replace("bright-", "") ?? "", ...decorations].join(" ") },
        content,
      ),
  );
  return (
    text !== "" &&
    html("pre", { class: "terminal scroll", role: "group", "aria-label": label, tabindex: 0 }, runs)
  );
}

/** @param {Token[]} tokens */
function inline(tokens = []) {
  return tokens.map((token) => {
    const text = "text" in token ? token.text : "";
    return token.type === "codespan" ? html("code", {}, text) : text;
  });
}

/**
 * The Markdown of `deps` or `analyze`.
 * @param {string} markdown
 * @returns {Child[]}
 */
export function documentParts(markdown) {
  return marked.lexer(markdown).map((block) => {
    if (block.type === "heading")
      return html(block.depth === 3 ? "h3" : "h4", {}, inline(block.tokens));
    if (block.type === "paragraph") return html("p", {}, inline(block.tokens));
    if (block.type === "code") return terminalText("Working", block.text);
    if (block.type !== "table") return null;
    const { header, rows } = /** @type {import("marked").Tokens.Table} */ (block);
    const [headings, ...cells] = [header, ...rows].map((row) =>
      row.map(({ tokens }) => inline(tokens)),
    );
    return table(header.map(({ text }) => text).join(", "), headings, cells);
  });
}
