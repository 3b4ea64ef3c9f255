// The course and the manual as pages, whose examples open in the playground.

import { posix } from "node:path";
import { Marked } from "marked";
import { Shell } from "./commands.js";

/** @param {string} text */
function escaped(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param {string} path */
function pageName(path) {
  return path.replace(/README\.md$/, "index.md").replace(/\.md$/, ".html");
}

/**
 * @param {string} path Of a Markdown file, from the repository's root.
 * @param {(path: string) => string} read
 */
function page(path, read) {
  const [top, shell] = [posix.relative(posix.dirname(path), "."), new Shell(read)];
  const playground = (/** @type {Record<string, string>} */ place) =>
    escaped(`${top}/index.html#${new URLSearchParams(place)}`);
  /** @param {string} line */
  const transcriptLine = (line) => {
    if (!line.startsWith("$ ")) return escaped(line);
    const place = shell.placeOf(line.slice(2));
    return `<b>${escaped(line)}</b>${place ? ` <a class="try" href="${playground(place)}">Open in the editor</a>` : ""}`;
  };
  const markdown = new Marked({
    renderer: {
      code: ({ text, lang }) =>
        `<pre><code>${text
          .split("\n")
          .map(lang === "console" ? transcriptLine : escaped)
          .join("\n")}</code></pre>\n`,
      heading({ text, tokens, depth }) {
        const id = text
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-");
        return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
      image: () => "",
      link({ href, tokens }) {
        const [text, [name, section]] = [this.parser.parseInline(tokens), href.split("#")];
        const target = posix.join(posix.dirname(path), name || posix.basename(path));
        if (/^https?:/.test(href)) return `<a href="${escaped(href)}">${text}</a>`;
        if (/^examples\/.*\.c$/.test(target))
          return `<a href="${playground({ file: target, code: read(target) })}">${text}</a>`;
        // The site does not have the compiler's source, so a link to that becomes its path.
        if (!/^docs\/.*\.md$/.test(target))
          return `<span title="${escaped(target)} in the repository">${text}</span>`;
        return `<a href="${escaped(pageName(name) + (section ? `#${section}` : ""))}">${text}</a>`;
      },
    },
  });
  const body = markdown
    .parse(read(path), { async: false })
    .replaceAll("<table>", '<div class="scroll" tabindex="0"><table>')
    .replaceAll("</table>", "</table></div>");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(read(path).split("\n")[0].replace(/^# /, ""))} · loupec</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${top}/reading.css">
<script type="module" src="${top}/reading.js"></script>
</head>
<body>
<header>
<b>loupec</b>
<nav aria-label="Site"><a href="${top}/index.html">Playground</a> <a href="${top}/docs/course/index.html">Course</a> <a href="${top}/docs/language.html">Language</a> <a href="${top}/docs/passes.html">Passes</a> <a href="${top}/docs/commands.html">Commands</a></nav>
<button id="theme" type="button">Light / dark</button>
</header>
<main>
${body}</main>
</body>
</html>
`;
}

/**
 * @param {string[]} names The files in `docs`.
 * @param {(path: string) => string} read
 * @returns {Record<string, string>} The text of each page, by its path.
 */
export function manualPages(names, read) {
  const paths = names.filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`);
  return Object.fromEntries(paths.map((path) => [pageName(path), page(path, read)]));
}
