// The report's views of the passes.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  assertAccessible,
  back,
  clickOn,
  count,
  EXAMPLES,
  loupec,
  program,
  SIZES,
  startBrowsing,
  text,
  texts,
  visit,
} from "./support.js";

const { withReport, close } = await startBrowsing();
after(close);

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

const openPass = (page) => text(page, "#timeline [aria-current]");

test("arrow keys step over idle passes, and the fragment keeps the place", () =>
  withReport(SUM, ["--passes", "ssa,ssa,ssa,inline"], async (page) => {
    assert.deepEqual(await texts(page, "#timeline button"), [
      "front end",
      "ssa",
      "2 idle",
      "inline",
    ]);
    await page.keyboard.press("ArrowRight");
    assert.match(await text(page, ".removed"), /slot %total/);
    assert.ok((await count(page, ".remarks li")) > 0);
    await page.click("#explain");
    await page.waitForSelector(".prose p", { visible: true });
    await page.keyboard.press("ArrowRight");
    await page.reload();
    assert.equal(await openPass(page), "inline");
    await page.click(".fold");
    await page.keyboard.press("ArrowLeft");
    assert.match(await text(page, "#view"), /unchanged/);
  }));

for (const [name, size] of Object.entries(SIZES)) {
  test(`Back retraces the reader's steps, and the menu does not keep the arrow keys (${name})`, () =>
    withReport(
      SUM,
      [],
      async (page) => {
        await page.focus("#function");
        await page.keyboard.press("ArrowDown");
        await page.keyboard.press("ArrowRight");
        assert.equal(await openPass(page), "ssa");
        assert.equal(await page.$eval("#function", (menu) => menu.value), "sum");
        await page.click("#view-flow");
        await back(page);
        assert.equal(await text(page, '#views [aria-current="true"]'), "IR");
        await back(page);
        assert.equal(await openPass(page), "front end");
      },
      size,
    ));

  test(`every view is accessible in both themes, and the theme outlasts a reload (${name})`, () =>
    withReport(
      "examples/transform.c",
      ["--run"],
      async (page) => {
        const paper = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
        for (const theme of ["light", "dark"]) {
          for (const view of ["changes", "flow", "nests", "machine", "registers", "cost"]) {
            await visit(page, { view, pass: "ssa", line: 10, matrix: "0,1;1,0" });
            await assertAccessible(page, `${view}, ${theme}`);
          }
          const before = await paper();
          await page.click("#theme");
          await page.reload();
          assert.notEqual(await paper(), before);
        }
      },
      size,
    ));
}

test("a line or a value is followed through the IR into the machine code", () =>
  withReport(SUM, ["-O0", "--function", "sum"], async (page) => {
    await page.focus("#source-0");
    for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter", "ArrowRight"])
      await page.keyboard.press(key);
    assert.match(await text(page, "#view .row.followed"), /mul i32/);
    await page.keyboard.press("Escape");
    assert.equal(await count(page, ".followed"), 0);
    await clickOn(page, ".row.added .margin:has(~ .text)", /^4$/);
    assert.match(await text(page, "#view .added.defines"), /= mul/);
    assert.match(await text(page, "#source .followed"), /total \+= i \* factor/);
    await page.click("#view-machine");
    assert.match(await text(page, '[aria-label="Machine code"] .defines'), /imul/);
    assert.match(await text(page, '[aria-label="Cranelift\'s IR"] .defines'), /imul/);
  }));

test("a followed load stays that load, though its name goes to other instructions", () =>
  withReport("examples/matmul.c", ["--cache", "32K,1M"], async (page) => {
    await visit(page, { pass: "hoist-checks" });
    const rows = await texts(page, "#view .row");
    const load = rows.findLastIndex((row) => /^22.*= load f64 @b\[/.test(row));
    await page.$$eval("#view .row", (all, at) => all[at].querySelector(".value").click(), load);
    for (const pass of ["schedule", "tile", "parallelize", "vectorize"]) {
      await clickOn(page, "#timeline button", new RegExp(`^(● )?${pass}$`));
      const lit = await texts(page, "#view .defines");
      assert.ok(lit.length > 0, pass);
      for (const row of lit) assert.match(row, /^22.*= load \S+ @b\[/, pass);
    }
  }));

test("code can be selected, and a click leaves its section open", () =>
  withReport(SUM, ["--passes", "ssa,licm,inline"], async (page) => {
    await visit(page, { pass: "inline" });
    await clickOn(page, "summary", /@sum/);
    await page.waitForSelector("#ir-0-2", { visible: true });
    for (const _ of ["follow", "let go"]) await page.click("#ir-0-2 .margin");
    const [from, to] = await Promise.all(
      [2, 4].map(async (row) => (await page.$(`#ir-0-${row} .text`)).boundingBox()),
    );
    await page.mouse.move(from.x + 2, from.y + 5);
    await page.mouse.down();
    await page.mouse.move(to.x + 40, to.y + 5, { steps: 4 });
    await page.mouse.move(from.x + 60, from.y + 5, { steps: 4 });
    await page.mouse.up();
    assert.notEqual(await page.evaluate(() => String(getSelection())), "");
    assert.equal(await count(page, ".followed"), 0);
  }));

test("a function that is gone says where it went", () =>
  withReport(
    program(
      "static.c",
      "static int twice(int x) { return 2 * x; }\nint main(void) { return twice(getchar()); }",
    ),
    [],
    async (page) => {
      for (const view of ["changes", "flow", "machine", "registers"]) {
        await visit(page, { pass: "last", view, function: "twice" });
        assert.match(
          await text(page, ".notice"),
          /twice is gone: \S+ removed it, and its code is now in main/,
        );
      }
      await page.click("#heir-0");
      assert.equal(await text(page, "#view h3"), "@main");
    },
  ));

test("the margin has each verdict of a line, and a pass that only explains is not folded away", () => {
  const file = program(
    "both.c",
    "float f(float x) { return x / 8 + x / 10; }\nfloat g(float x) { return x / 10; }",
  );
  return withReport(file, ["--passes", "ssa,strength"], async (page) => {
    await visit(page, { pass: "strength" });
    assert.deepEqual(await texts(page, "#source .sign"), ["✓○", "○"]);
    await visit(page, { function: "g" });
    assert.deepEqual(await texts(page, "#timeline .idle"), ["strength"]);
  });
});

test("no line of the source is cut off, and a graph can be fitted and zoomed", () =>
  withReport("examples/matmul.c", [], async (page) => {
    const overflow = (selector) =>
      page.$eval(selector, (pane) => pane.scrollWidth - pane.clientWidth);
    const graph = async () => (await page.$(".graph")).boundingBox();
    await visit(page, { view: "flow", blocks: "code", line: 2 });
    assert.deepEqual([await overflow("#source .code"), await overflow("figure .scroll")], [0, 0]);
    const fitted = await graph();
    await page.click("#zoom-in");
    assert.ok((await graph()).width > 1.2 * fitted.width);
    await page.click("#zoom-fit");
    assert.ok((await graph()).height < SIZES.projector.height);
  }));

test("on a phone, a tap does not scroll the page", () =>
  withReport(
    "examples/matmul.c",
    [],
    async (page) => {
      await page.$eval("#ir-1-60", (row) => row.scrollIntoView({ block: "center" }));
      const before = await page.evaluate(() => scrollY);
      await page.click("#ir-1-60 .margin");
      assert.ok(before > 500 && (await count(page, "#source .followed")) === 1);
      assert.equal(await page.evaluate(() => scrollY), before);
    },
    SIZES.phone,
  ));

// Firefox compresses the part of a PDF in which the pages can be counted.
test("on paper, the whole view is printed", { skip: process.env.BROWSER === "firefox" }, () =>
  withReport("examples/matmul.c", [], async (page) => {
    const pages = Buffer.from(await page.pdf())
      .toString("latin1")
      .match(/\/Type ?\/Page\b/g);
    assert.ok(pages.length > 2);
  }),
);

test("the registers view has the intervals, the graph and the scan of `analyze`", () => {
  const options = ["-O1", "--function", "sum", "--backend", "own", "--registers", "4"];
  const [intervals, nodes, steps] = ["intervals", "interference", "allocation"].map(
    (name) =>
      JSON.parse(loupec("analyze", name, "--format", "json", ...options, SUM)).functions[0].rows,
  );
  return withReport(SUM, options, async (page) => {
    await page.click("#view-registers");
    const spilled = intervals.filter(({ register }) => register === "spilled");
    assert.ok(spilled.length > 0);
    assert.equal(await count(page, ".intervals .spilled"), spilled.length);
    assert.equal(
      await count(page, ".intervals .interval rect"),
      intervals.flatMap((it) => it.ranges).length,
    );
    assert.equal(
      2 * (await count(page, ".conflict:not(.dashed)")),
      nodes.flatMap((it) => it.neighbours).length,
    );
    assert.equal(await count(page, '[aria-label="The linear scan"] tbody tr'), steps.length);
    assert.match(await text(page, ".remarks"), /`?sum`? spills/);
    await clickOn(page, ".intervals .value", /%total/);
    assert.equal(await count(page, ".intervals .interval.chosen"), 1);
  });
});

test("the graphs have the blocks and edges of the function", () =>
  withReport(SUM, ["-O0", "--function", "sum"], async (page) => {
    const graph = loupec("emit", "cfg", "-O0", "--function", "sum", SUM);
    const [blocks, edges] = [/^ {4}"[^"]*" \[label/gm, /" -> "/g].map(
      (pattern) => graph.match(pattern).length,
    );
    const counts = () =>
      Promise.all([".node", ".edge", ".dashed"].map((selector) => count(page, selector)));
    await visit(page, { pass: 1, view: "flow" });
    assert.deepEqual(await counts(), [blocks, edges, 1]);
    await page.click("#view-dominators");
    assert.deepEqual(await counts(), [blocks, blocks - 1, 0]);
  }));

test("the chart has what each pass saves, and advises more steps only if they ran out", async () => {
  const [{ before, after }] = JSON.parse(
    loupec("check", "--format", "json", "--passes", "ssa", SUM),
  ).files;
  const costOf = (file, options, check) =>
    withReport(file, ["--passes", "ssa", "--run", ...options], async (page) => {
      await page.click("#view-cost");
      check(await text(page, ".notice"), await texts(page, "tbody tr:last-child .amount"));
    });
  await costOf(SUM, [], (notices, amounts) => {
    const figures = ["cycles", "operations", "l1_misses", "l2_misses"].map((key) =>
      after[key].toLocaleString("en"),
    );
    assert.deepEqual(amounts, figures);
    assert.match(
      notices,
      new RegExp(`^ssa saves most: ${(before.cycles - after.cycles).toLocaleString("en")} cycles`),
    );
  });
  await costOf(SUM, ["--steps", "50"], (notices) =>
    assert.match(notices, /^A run marked ≥.*--steps/),
  );
  await costOf(
    program("zero.c", "int main(void) { int zero = getchar() + 1; return 1 / zero; }"),
    [],
    (notices) => {
      assert.match(notices, /stops with an error.*division of 1 by zero/);
      assert.doesNotMatch(notices, /steps/);
    },
  );
});

test("`--only` leaves the other views out", async () => {
  for (const [parts, tabs] of [
    ["nests", ["Loop nests"]],
    ["machine,nests", ["Loop nests", "Machine code", "Registers"]],
  ]) {
    await withReport(SUM, ["--only", parts], async (page) => {
      assert.deepEqual(await texts(page, "#views button"), tabs);
      await page.click("#views button:last-child");
      assert.match(await text(page, "#view"), /sum/);
    });
  }
});

test("the source and the file's name stay text", () => {
  const nasty =
    "</script><script>throw 1</script><!-- <img src=x onerror='throw 2'> \"DATA\" /* SCRIPT */";
  const file = program("<b>&amp;.c", `// ${nasty}\nint main(void) { puts("</script><i>"); }`);
  return withReport(file, [], async (page) => {
    assert.equal(await text(page, "h1"), file);
    assert.equal(await text(page, "#source-0 .text"), `// ${nasty}`);
    assert.equal(await count(page, "img, i, h1 b"), 0);
  });
});

test("a fragment that makes no sense does no harm", () =>
  withReport("examples/transform.c", [], async (page) => {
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
        zoom: "}",
        function: "?",
      });
      assert.ok((await count(page, "#view > *")) > 1);
    }
  }));

test("every view of every example draws, and no two boxes of a graph overlap", async () => {
  for (const file of EXAMPLES) {
    await withReport(file, [], async (page) => {
      const nests = await page.$eval("#data", (data) => JSON.parse(data.textContent).nests);
      const places = ["changes", "machine", "registers", "dominators", "flow"].map((view) => ({
        view,
      }));
      for (const place of [
        ...places,
        ...nests.map((_, nest) => ({ view: "nests", nest, colour: "chains" })),
      ]) {
        await visit(page, { pass: "last", ...place });
        const overlaps = await page.$$eval(".graph", (graphs) =>
          graphs.some((graph) => {
            const boxes = [...graph.querySelectorAll(".box")].map((box) => box.getBBox());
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
        assert.ok(!overlaps, file);
        if (place.view === "nests")
          assert.doesNotMatch(await text(page, "#view"), /too hard|undefined|NaN/, file);
      }
    });
  }
});
