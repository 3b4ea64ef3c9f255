// Drives the report in Chromium. `LOUPEC` and `CHROMIUM` name the two programs, if need be.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
const binary =
  process.env.LOUPEC ?? resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/loupec");
const folder = mkdtempSync(join(tmpdir(), "loupec-page-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: ["--disable-gpu", "--disable-quic"],
});

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function loupec(...words) {
  return execFileSync(binary, words, { cwd: root, encoding: "utf8", stdio: "pipe" });
}

function program(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Opens the report of `file` for `use`, and demands that it neither fails nor asks for anything. */
async function withReport(file, options, use) {
  const path = join(folder, `${basename(file)}.html`);
  loupec("report", file, "-o", path, ...options);
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, offline: true });
  page.setDefaultTimeout(60_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
  try {
    await page.goto(pathToFileURL(path).href);
    await use(page, path);
  } finally {
    await page.close();
    assert.deepEqual(problems, [], file);
  }
}

/** Goes to a place as a link would, and waits until it is drawn. */
function visit(page, place) {
  return page.evaluate(
    (fragment) => {
      history.replaceState(null, "", `#${fragment}`);
      dispatchEvent(new Event("hashchange"));
    },
    String(new URLSearchParams(place)),
  );
}

const SUM = program(
  "sum.c",
  `int sum(int n, int factor) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += i * factor;
    return total;
}
int main(void) { printf("%d", sum(100, getchar())); }
`,
);

const STENCIL = program(
  "stencil.c",
  `double a[100][100];
void sweep(void) {
    for (int i = 1; i < 100; i++)
        for (int j = 0; j < 99; j++)
            a[i][j] = a[i - 1][j + 1] + 1;
}
`,
);

test("arrow keys step over idle passes, and the fragment keeps the place", () =>
  withReport(SUM, ["--passes", "ssa,ssa,ssa,inline"], async (page) => {
    const current = () => page.locator("#timeline [aria-current]").textContent();
    assert.deepEqual(await page.locator("#timeline button").allTextContents(), [
      "front end",
      "ssa",
      "2 idle",
      "inline",
    ]);
    await page.keyboard.press("ArrowRight");
    assert.match(await page.locator(".removed").allTextContents().then(String), /slot %total/);
    assert.ok((await page.locator(".remarks li").count()) > 0);
    await page.click("#explain");
    assert.ok(await page.locator(".prose p").first().isVisible());
    await page.keyboard.press("ArrowRight");
    await page.reload();
    assert.equal(await current(), "inline");
    await page.click(".fold");
    await page.keyboard.press("ArrowLeft");
    assert.match(await page.locator("#view").textContent(), /unchanged/);
  }));

test("a line or a value is followed through the IR into the machine code", () =>
  withReport(SUM, ["-O0", "--function", "sum"], async (page) => {
    const lit = (selector) => page.locator(selector).allTextContents().then(String);
    await page.focus("#source-0");
    for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter", "ArrowRight"])
      await page.keyboard.press(key);
    assert.match(await lit("#view .row.followed"), /mul i32/);
    await page.keyboard.press("Escape");
    assert.equal(await page.locator(".followed").count(), 0);
    await page.locator(".row.added", { hasText: "= mul" }).locator(".value").first().click();
    assert.match(await lit("#source .followed"), /total \+= i \* factor/);
    await page.click("#view-machine");
    assert.match(await lit('[aria-label="Machine code"] .defines'), /imul/);
    assert.match(await lit('[aria-label="Cranelift\'s IR"] .defines'), /imul/);
  }));

test("the registers view has the intervals, the graph and the scan of `analyze`", () => {
  const options = ["-O1", "--function", "sum", "--backend", "own", "--registers", "4"];
  const [intervals, nodes, steps] = ["intervals", "interference", "allocation"].map(
    (name) =>
      JSON.parse(loupec("analyze", name, "--format", "json", ...options, SUM)).functions[0].rows,
  );
  return withReport(SUM, options, async (page) => {
    await page.click("#view-registers");
    const count = (selector) => page.locator(selector).count();
    const spilled = intervals.filter(({ register }) => register === "spilled");
    assert.ok(spilled.length > 0);
    assert.equal(await count(".intervals .spilled"), spilled.length);
    assert.equal(
      await count(".intervals .interval rect"),
      intervals.flatMap((it) => it.ranges).length,
    );
    assert.equal(
      2 * (await count(".conflict:not(.dashed)")),
      nodes.flatMap((it) => it.neighbours).length,
    );
    assert.equal(await count('[aria-label="The linear scan"] tbody tr'), steps.length);
    assert.match(await page.locator(".remarks").textContent(), /`?sum`? spills/);
    await page.locator(".intervals .value", { hasText: "%total" }).first().click();
    assert.equal(await count(".intervals .interval.chosen"), 1);
  });
});

test("the graphs have the blocks and edges of the function", () =>
  withReport(SUM, ["-O0", "--function", "sum"], async (page) => {
    const graph = loupec("emit", "cfg", "-O0", "--function", "sum", SUM);
    const [blocks, edges] = [/^ {4}"[^"]*" \[label/gm, /" -> "/g].map(
      (pattern) => graph.match(pattern).length,
    );
    const counts = () =>
      Promise.all([".node", ".edge", ".dashed"].map((selector) => page.locator(selector).count()));
    await visit(page, { pass: 1, view: "flow" });
    assert.deepEqual(await counts(), [blocks, edges, 1]);
    await page.click("#view-dominators");
    assert.deepEqual(await counts(), [blocks, blocks - 1, 0]);
  }));

test("the chart has the figures of --stats, and marks a run that was stopped", async () => {
  const { files } = JSON.parse(loupec("check", "--format", "json", "-O0", SUM));
  await withReport(SUM, ["-O0", "--run"], async (page) => {
    await page.click("#view-cost");
    const amounts = await page.locator("tbody tr").last().locator(".amount").allTextContents();
    assert.deepEqual(
      amounts.map((text) => Number(text.replaceAll(",", ""))),
      ["operations", "cycles", "l1_misses", "l2_misses"].map((key) => files[0].after[key]),
    );
    assert.equal(await page.locator(".partial").count(), 0);
  });
  await withReport(SUM, ["-O0", "--run", "--steps", "50"], async (page) => {
    await page.click("#view-cost");
    assert.equal(await page.locator(".partial").count(), 8);
  });
});

test("the source and the file's name stay text", () => {
  const nasty =
    "</script><script>throw 1</script><!-- <img src=x onerror='throw 2'> \"DATA\" /* SCRIPT */";
  const file = program("<b>&amp;.c", `// ${nasty}\nint main(void) { puts("</script><i>"); }`);
  return withReport(file, [], async (page) => {
    assert.equal(await page.locator("h1").textContent(), file);
    assert.equal(await page.locator("#source-0 .text").textContent(), `// ${nasty}`);
    assert.equal(await page.locator("img, i, h1 b").count(), 0);
  });
});

test("a fragment that makes no sense does no harm", () =>
  withReport(STENCIL, [], async (page) => {
    for (const view of ["nests", "flow", "nothing"]) {
      await visit(page, {
        view,
        pass: 999,
        nest: 7,
        matrix: "1,x;;",
        axes: "5,-1",
        line: -3,
        tile: "y",
        value: "<",
      });
      assert.ok((await page.locator("#view > div > *").count()) > 0);
    }
  }));

test("every view of every example draws, and no two blocks overlap", async () => {
  for (const name of readdirSync(join(root, "examples")).filter((name) => name.endsWith(".c"))) {
    await withReport(join("examples", name), [], async (page, path) => {
      assert.ok(statSync(path).size < 2_000_000, name);
      for (const view of ["changes", "nests", "machine", "registers", "dominators", "flow"])
        await visit(page, { pass: 999, view });
      const overlaps = await page.evaluate(() =>
        [...document.querySelectorAll(".graph")].some((graph) => {
          const boxes = [...graph.querySelectorAll(".frame")].map((frame) => frame.getBBox());
          const meet = (a, b) =>
            a.x < b.x + b.width &&
            b.x < a.x + a.width &&
            a.y < b.y + b.height &&
            b.y < a.y + a.height;
          return boxes.some((box, index) =>
            boxes.slice(0, index).some((other) => meet(box, other)),
          );
        }),
      );
      assert.ok(!overlaps, name);
    });
  }
});

test("an illegal interchange is explained, repaired by skewing, and can be run", () =>
  withReport(STENCIL, [], async (page) => {
    const verdict = () => page.locator("#verdict").textContent();
    await page.click("#view-nests");
    await page.click("#interchange");
    assert.match(
      await verdict(),
      /Illegal.*a\[i - 1\]\[j \+ 1\].*a\[i\]\[j\].*\(1,\s-1\) becomes \(-1,\s1\)/,
    );
    assert.equal(await page.locator(".space").last().locator(".violated").count(), 16);
    for (const id of ["#reset", "#skew1", "#interchange"]) await page.click(id);
    assert.match(await verdict(), /Legal/);
    assert.equal(await page.locator(".violated").count(), 0);
    const command = await page.locator("#command").textContent();
    const asDeps = command.replace("loupec run", `'${binary}' deps`);
    assert.match(
      execFileSync("sh", ["-c", asDeps], { encoding: "utf8" }),
      /T = \[\[1, ?1\], ?\[1, ?0\]\] is legal/,
    );

    await page.selectOption("#colour", "chains");
    assert.equal(new Set(await page.locator(".point").allTextContents()).size, 9);
    await page.fill("#entry-1-0", "");
    await page.keyboard.type("-2");
    assert.match(await verdict(), /determinant is 2/);
  }));

const NESTS = program(
  "nests.c",
  `double a[100][100], b[100][100], c[40][40][40], v[300];
int counts[100][100];
void f(int n) {
    for (int i = 1; i < 99; i++) for (int j = 1; j < 99; j++) a[i][j] = a[i - 1][j] + a[i][j - 1] + a[i + 1][j + 1];
    for (int i = 2; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = a[i - 2][j + 3];
    for (int i = 0; i < 100; i++) for (int j = 0; j < 100; j++) a[i][j] = a[j][i] + 1;
    for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) v[i + j] += a[i][j];
    for (int i = 0; i < 100; i++) for (int j = 0; j < 100; j++) v[0] += a[i][j];
    for (int i = 0; i < 100; i++) for (int j = 0; j < 100; j++) counts[0][j] += i;
    for (int i = 98; i >= 0; i--) for (int j = 1; j < 100; j++) { a[i][j] = b[i + 1][j - 1]; b[i][j] = a[i][j] + 1; }
    for (int i = 1; i < 40; i++) for (int j = 0; j < 39; j++) for (int k = 1; k < 40; k++) c[i][j][k] = c[i - 1][j + 1][k] + c[i][j][k - 1];
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { b[i][j] = 0; for (int k = 0; k < n; k++) b[i][j] += a[i][k] * b[k][j]; }
    for (int i = 1; i < n; i++) v[i] = v[i - 1] * 2;
}
`,
);

test("the page's verdict is the compiler's", () =>
  withReport(NESTS, [], async (page) => {
    let seed = 1;
    const below = (bound) => {
      seed = (seed * 48271) % 2147483647;
      return seed % bound;
    };
    const tally = { true: 0, false: 0 };
    const nests = await page.evaluate(
      () => JSON.parse(document.getElementById("data").textContent).nests,
    );
    assert.equal(nests.length, 10);
    for (const [nest, { line, loops }] of nests.entries()) {
      for (let round = 0; round < 24; round++) {
        const rows = loops.map((_, row) => loops.map((_, column) => Number(row === column)));
        for (let step = below(4); step > 0; step--) {
          const [row, other, factor] = [below(rows.length), below(rows.length), below(5) - 1];
          if (row === other) rows[row] = rows[row].map((entry) => 0 - entry);
          else if (factor === 0) [rows[row], rows[other]] = [rows[other], rows[row]];
          else rows[row] = rows[row].map((entry, column) => entry + factor * rows[other][column]);
        }
        const tile = [0, 0, 2, 3][below(4)];
        const steps = [
          `matrix(${JSON.stringify(rows)})`,
          ...(tile ? [`tile(${loops.map(() => tile)})`] : []),
        ];
        const words = [
          "deps",
          NESTS,
          "--format",
          "json",
          "--nest",
          String(line),
          ...steps.flatMap((step) => ["--transform", step]),
        ];
        const { legal, violated } = JSON.parse(loupec(...words)).nests[0].transform;
        await visit(page, { view: "nests", nest, matrix: rows.join(";"), tile });
        const shown = await page.evaluate(() => ({
          legal: document.getElementById("verdict").className === "legal",
          violated: [...document.querySelectorAll("#dependences tbody tr")].flatMap((row, index) =>
            row.className === "illegal" ? [index] : [],
          ),
        }));
        assert.deepEqual(shown, { legal, violated }, `line ${line}: ${steps.join(" ")}`);
        tally[legal]++;
      }
    }
    assert.ok(tally.true > 40 && tally.false > 40, JSON.stringify(tally));
  }));
