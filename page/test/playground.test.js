// The playground, as `page/build` has written it.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { split } from "shlex";
import { dataIn, runCommand } from "../src/playground/command.js";
import {
  assertAccessible,
  back,
  clickOn,
  count,
  EXAMPLES,
  loupec,
  retype,
  root,
  SIZES,
  site,
  startBrowsing,
  text,
  texts,
  until,
  visit,
} from "./support.js";

const { withSite, close } = await startBrowsing();
after(close);

const EDITOR = ".cm-content";
const FILES = readdirSync(site, { recursive: true })
  .map((name) => join(site, name))
  .filter((path) => statSync(path).isFile());
const compiler = await WebAssembly.compile(readFileSync(join(site, "loupec.wasm")));

const link = (place) => `#${new URLSearchParams(place)}`;
const source = (page) => text(page, ".cm-line");

async function printedBy(command) {
  const streams = ["", "", ""];
  await runCommand(compiler, command, (stream, printed) => {
    streams[stream] += printed;
  });
  return streams;
}

test("the site is at most 3 MB compressed, and its links lead somewhere", () => {
  const bytes = FILES.reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0);
  assert.ok(bytes <= 3_000_000, `${bytes} bytes`);
  for (const path of FILES.filter((name) => name.endsWith(".html"))) {
    for (const [, target] of readFileSync(path, "utf8").matchAll(/ (?:href|src)="([^"#:]+)["#]/g))
      assert.ok(existsSync(join(dirname(path), target)), `${path}: ${target}`);
  }
});

test("for every example, the IR, the remarks and the dependences are the native tool's", async () => {
  for (const file of EXAMPLES) {
    const files = { [file]: readFileSync(join(root, file), "utf8") };
    const both = async (...words) => [(await printedBy({ words, files }))[1], loupec(...words)];
    for (const width of ["128", "256"]) {
      const reports = await both("report", "--cache=32K,1M", `--vector-bits=${width}`, file);
      // The machine code is for another processor.
      assert.deepEqual(...reports.map((page) => ({ ...dataIn(page), machine: [] })), file);
    }
    assert.equal(...(await both("deps", "--steps", file)), file);
  }
});

test("programs with pointers, structs and the library run, and their faults are caught", async () => {
  const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");
  const run = (path) =>
    printedBy({
      words: ["run", "program.c"],
      files: { "program.c": read(path) },
      input: read(path.replace(/c$/, "in")),
    });
  const programs = ["everyday", "styles"]
    .map((name) => join(root, "tests/programs", name))
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .filter((path) => path.endsWith(".c"));
  for (const path of programs) {
    const [, output, errors] = await run(path);
    if (errors.includes("cannot find the header")) assert.match(read(path), /#include "/);
    else assert.equal(output, read(path.replace(/c$/, "out")), `${path}: ${errors}`);
  }
  assert.match((await run(join(root, "tests/programs/errors/double-free.c")))[2], /dangling/);
});

test("each command of the course prints in the playground what its lesson shows", async () => {
  const unescaped = (html) => html.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
  let commands = 0;
  for (const path of FILES.filter((name) => name.includes("course"))) {
    const transcripts = /<b>(\$ .*)<\/b> <a class="try" href="[^#]*#([^"]*)">.*?<\/a>([^<]*)/g;
    for (const [, line, fragment, shown] of readFileSync(path, "utf8").matchAll(transcripts)) {
      const { file, code, command, options } = Object.fromEntries(
        new URLSearchParams(unescaped(fragment)),
      );
      const [files, words] = [{ [file]: code }, split(command)];
      const printed = (
        await printedBy({ words, files, input: words.includes("-") ? code : "" })
      ).join("");
      const expected = /\| (grep -c|awk)/.test(line) ? [] : unescaped(shown).split("\n");
      for (const part of expected.filter((it) => it !== "..."))
        assert.ok(printed.includes(part), `${line}: ${part}`);
      const snippet = words.filter((word) => word === "--snippet");
      const [, report, errors] = await printedBy({
        words: ["report", file, ...snippet, ...split(options)],
        files,
      });
      assert.ok(report !== "" || file.endsWith(".ir"), `${line}: ${errors}`);
      commands++;
    }
  }
  assert.ok(commands > 80, `${commands} commands`);
});

for (const [name, size] of Object.entries(SIZES)) {
  test(`typing recompiles and keeps the pass; Back and a reload keep the text (${name})`, () =>
    withSite(
      "",
      async (page) => {
        await until(page, ".loops .parallel", /parallel/);
        await page.click("#view-changes");
        await until(page, "#timeline", /ssa/);
        await clickOn(page, "#timeline button", /^ssa$/);
        await retype(page, EDITOR, "int triple(int x) { return x * tree; }");
        await until(page, "#messages", /error.*tree/);
        assert.equal(await text(page, ".cm-lintRange-error"), "tree");
        for (const key of [...Array(3).fill("ArrowLeft"), ...Array(4).fill("Backspace"), "3"])
          await page.keyboard.press(key);
        await until(page, "#view .added", /mul i32 %x\S*, 3/);
        assert.equal(await text(page, "#timeline [aria-current]"), "ssa");
        assert.equal(await count(page, ".cm-lintRange-error"), 0);

        const typed = "int triple(int x) { return x * 3; }";
        await back(page);
        assert.deepEqual(
          [await source(page), await text(page, "#timeline [aria-current]")],
          [typed, "front end"],
        );
        await page.select("#example", "2");
        await until(page, EDITOR, /#include/);
        await back(page);
        assert.equal(await source(page), typed);
        await page.reload();
        await until(page, "#view", /@triple/);
        await page.select("#example", "2");
        await page.goto(page.url().split("#")[0]);
        await until(page, "#view", /@triple/);
      },
      size,
    ));

  test(`every view and the course are accessible in both themes (${name})`, () =>
    withSite(
      "",
      async (page) => {
        const views = {
          nests: /Legal/,
          changes: /@main/,
          flow: /graph of/,
          dominators: /tree of/,
          machine: /mov/,
          registers: /Cranelift/,
          deps: /carried by i/,
          analyze: /function main/,
          compare: /Instructions/,
          run: /exit status is 0/,
          cost: /saves most/,
          command: /in main/,
        };
        await page.click("#passes");
        await until(page, "#switches", /licm/);
        for (const theme of ["light", "dark"]) {
          for (const [view, sign] of Object.entries(views)) {
            // On a phone, the timeline may cover the tabs while they are at the screen's foot.
            await page.$eval("#views", (tabs) => tabs.scrollIntoView());
            await page.click(`#view-${view}`);
            if (["run", "cost"].includes(view)) await page.click(`#${view}-start`);
            await until(page, "#view", sign);
            await assertAccessible(page, `${view}, ${theme}`);
          }
          await page.click("#theme");
        }
        await page.goto(new URL("docs/course/08-unimodular.html", page.url()).href);
        for (const theme of ["light", "dark"]) {
          await assertAccessible(page, `a lesson, ${theme}`);
          await page.click("#theme");
        }
      },
      size,
    ));
}

test("a bare nest is a snippet, and has the answers of `deps` and `analyze`", () =>
  withSite(link({ file: "a.c", view: "deps" }), async (page) => {
    await retype(page, EDITOR, "for (i = 0; i < 10; i++) a[2 * i] = a[4 * i + 1];");
    await until(page, ".document", /a\[2 \* i\] = a\[4 \* i \+ 1\].*none/s);
    assert.match(await text(page, "#messages"), /taken as a snippet/);
    await page.click("#flag-steps");
    await until(page, ".document pre", /GCD/);
    await page.click("#view-analyze");
    await page.select("#analysis", "liveness");
    await until(page, ".document", /round 2/);
    await page.click("#view-compare");
    await until(page, ".figures", /Instructions/);
  }));

test("passes are switched off, two pipelines are compared, and a link holds it all", async () => {
  let address = "";
  const code = readFileSync(join(root, "examples/licm.c"), "utf8");
  await withSite(link({ code, pass: "licm", off: "inline,specialize" }), async (page) => {
    await until(page, "#view h2", /^licm/);
    await page.click("#passes");
    await page.click("#switch-licm");
    await until(page, "#view h2", /^(?!licm)/);
    assert.doesNotMatch(await text(page, "#timeline"), /licm/);
    await page.click("#view-compare");
    await retype(page, "#field-against", "--disable inline,specialize");
    await until(page, "#view section", /only on the right.*licm/s);
    await page.click("#compare-start");
    await until(page, ".notice", /Both behave the same/);
    assert.match(await text(page, ".figures"), /Estimated cycles/);
    address = new URL(page.url()).hash;
  });
  await withSite(address, async (page) => {
    await until(page, "#view section", /only on the right.*licm/s);
    assert.equal(await text(page, "#passes"), "Passes (3 off)");
  });
});

test("another program inherits no matrix and no views, and a bad option is not blamed on it", () =>
  withSite("", async (page) => {
    await until(page, "#verdict", /Legal/);
    await retype(
      page,
      EDITOR,
      "for (i = 0; i < n; i++) for (j = 0; j < n; j++) A[i][j] = A[i-1][j+2];",
    );
    await until(page, "#dependences", /j \+ 2/);
    assert.match(await text(page, "#verdict"), /Legal/);
    await page.click("#view-command");
    await until(page, "#printed", /in snippet/);
    await page.click("#view-nests");
    await retype(page, "#field-options", "--bogus");
    await until(page, "#messages", /^error: unexpected argument '--bogus' found\n$/);
    assert.match(await text(page, ".notice"), /options are refused/);
    await visit(page, { code: "int main() { return x; }", view: "nests" });
    await until(
      page,
      "#view",
      /^The program does not compile: see the messages under the editor.$/,
    );
  }));

test("all that was printed before an endless loop is shown", () =>
  withSite(
    link({
      view: "run",
      code: 'int main() { for (int i = 0; i < 1000; i++) printf("%d\\n", i); for (;;); }',
    }),
    async (page) => {
      await (await page.waitForSelector("#run-start")).click();
      await until(page, "#output", /\n999\n$/);
      await page.select("#example", "1");
      await page.click("#view-run");
      await until(page, "#view", /RunStop$/);
    },
  ));

test("a program reads its input, and one that does not end can be stopped", () =>
  withSite(
    link({
      view: "run",
      code: 'int main() { int n; scanf("%d", &n); printf("%d\\n", 84 / n); while (n == 1); }',
    }),
    async (page) => {
      const runWith = async (input) => {
        await retype(page, "#field-input", input);
        await page.click("#run-start");
      };
      await until(page, "#view", /only in the installed tool/);
      await runWith("1");
      await until(page, "#output", /^84/);
      await page.click("#run-stop");
      await until(page, "#ending", /Stopped/);
      await runWith("0");
      await until(page, "#view", /division of 84 by zero.*exit status is 70/s);
      await runWith("2");
      await until(page, "#view", /42.*exit status is 0.*Score: \d+ estimated/s);
    },
  ));

test("an exhausted stack, endless output and deep nesting lose nothing", async () => {
  const programs = [
    ["int f(int n) { return n - f(n + 1) / 2; } int main() { return f(0); }", /stack/],
    ['int main() { for (;;) puts("again"); }', /printed over/],
    [
      "double a[20000][20000]; int main() { a[getchar() + 1][1] = 1; return a[0][1]; }",
      /memory limit/,
    ],
    [`int main() { return ${"-(".repeat(20000)}1${")".repeat(20000)}; }`, /error/],
  ];
  for (const [code, ending] of programs) {
    await withSite(link({ view: "run", code }), async (page) => {
      await (await page.waitForSelector("#run-start")).click();
      await until(page, "#ending", ending);
      assert.equal(new URLSearchParams(new URL(page.url()).hash.slice(1)).get("code"), code);
    });
  }
});

test("a linked program stays text, and does not run by itself", () => {
  const nasty = "<img src=x onerror=alert(1)></script>";
  const code = `// ${nasty}\nint a[9]; int main() { for (int i = 0; i < 9; i++) a[i] = 1; puts("${nasty}"); }`;
  return withSite(
    link({
      file: `${nasty.replaceAll("/", "")}.c`,
      code,
      view: "command",
      command: "run -",
      analysis: nasty,
    }),
    async (page) => {
      await until(page, "#view", /Press Go/);
      await page.click("#command-start");
      await until(page, "#printed", /^<img/);
      for (const [view, sign] of [
        ["deps", /<img.* in main/],
        ["changes", /<img/],
        ["nests", /<img/],
      ]) {
        await page.click(`#view-${view}`);
        await until(page, "#view", sign);
        assert.equal(await count(page, "img"), 0);
      }
    },
  );
});

test("a lesson's example opens in the editor, with the lesson's answer", () =>
  withSite("docs/course/index.html", async (page) => {
    await Promise.all([page.waitForNavigation(), clickOn(page, "main a", /Unimodular/)]);
    await Promise.all([page.waitForNavigation(), page.click(".try")]);
    await (await page.waitForSelector("#command-start")).click();
    await until(page, "#printed", /T = \[\[0,1\],\[1,0\]\] of the nest on line 8 is illegal/);
    await page.click("#view-nests");
    await page.click("#interchange");
    await page.click("#try");
    await until(page, "#printed", /^1 1\n.*forced/s);
    assert.ok((await texts(page, "#example option")).length > EXAMPLES.length);
  }));
