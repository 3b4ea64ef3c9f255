// A benchmark: the milliseconds from a key in the playground's editor until the view has followed.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root, startBrowsing, until } from "./support.js";

const PROGRAMS = process.argv.slice(2);
const EDITS = 5;

const { withSite, close } = await startBrowsing();
console.log("| program | lines | view | median | slowest |\n|---|--:|---|--:|--:|");
for (const file of PROGRAMS) {
  const code = readFileSync(join(root, file), "utf8");
  for (const view of ["changes", "flow", "nests", "machine", "registers", "deps", "compare"]) {
    await withSite(`#${new URLSearchParams({ code, view, pass: "last" })}`, async (page) => {
      await until(page, "#view h2", /./);
      await page.focus(".cm-content");
      const times = [];
      for (let edit = 0; edit < EDITS; edit++) {
        await new Promise((done) => setTimeout(done, 1200));
        await page.evaluate(startTiming);
        // A new first line moves every other, so no answer stays the same.
        await page.keyboard.press("Enter");
        times.push(await page.evaluate(() => window.timing));
      }
      times.sort((first, second) => first - second);
      const figures = [times[(EDITS - 1) / 2], times.at(-1)].map(Math.round);
      console.log(
        `| ${file} | ${code.split("\n").length - 1} | ${view} | ${figures.join(" | ")} |`,
      );
    });
  }
}
await close();

/** In the page: times the next key, up to the frame that shows its answer. */
function startTiming() {
  const next = (name) => new Promise((done) => addEventListener(name, done, { once: true }));
  window.timing = (async () => {
    const key = await next("keydown");
    await next("compiled");
    do await new Promise(requestAnimationFrame);
    while (document.querySelector('[aria-busy="true"]'));
    await new Promise((done) => setTimeout(done));
    return performance.now() - key.timeStamp;
  })();
}
