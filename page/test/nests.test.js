// The view of a loop nest: what a lecturer does with it, and that its pictures are true.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { dataIn } from "../src/playground/command.js";
import {
  components,
  dependentPairs,
  instancesOf,
  randomMatrix,
  randomNest,
  sourceOf,
} from "./random-nests.js";
import {
  back,
  binary,
  count,
  loupec,
  program,
  retype,
  SIZES,
  seeded,
  startBrowsing,
  text,
  texts,
  visit,
} from "./support.js";

const { withReport, close } = await startBrowsing();
after(close);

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

const verdict = (page) => text(page, "#verdict");
const AFTER = ".spaces figure:last-child";

function withSnippet(code, use) {
  return withReport(program("snippet.c", code), ["--snippet"], async (page) => {
    await page.click("#view-nests");
    await use(page);
  });
}

function shell(command, input = "") {
  return execFileSync("sh", ["-c", command.replace("loupec", `'${binary}'`)], {
    encoding: "utf8",
    input,
  });
}

for (const [name, size] of Object.entries(SIZES)) {
  test(`an illegal interchange is explained, repaired by a skew, and can be run (${name})`, () =>
    withReport(
      STENCIL,
      [],
      async (page) => {
        await page.click("#view-nests");
        assert.deepEqual(await texts(page, `${AFTER} .loops b`), [
          "carries a dependence",
          "parallel",
        ]);
        await page.click("#interchange");
        assert.match(
          await verdict(page),
          /Illegal.*a\[i - 1\]\[j \+ 1\].*a\[i\]\[j\].*\(1,\s-1\) becomes \(-1,\s1\).*inside that one cannot help/,
        );
        assert.equal(await count(page, `${AFTER} .violated`), 16);
        await page.click("#skew-outer1");
        assert.match(await verdict(page), /Legal/);
        assert.deepEqual(await texts(page, `${AFTER} .loops li`), [
          "for i + j parallel",
          "for i carries a dependence",
        ]);
        assert.match(shell(await text(page, "#command")), /T = \[\[1,1\],\[1,0\]\] is legal/);
        await page.select("#colour", "chains");
        assert.equal(new Set(await texts(page, ".spaces .point text")).size, 9);
        for (const _ of ["chains", "skew"]) await back(page);
        assert.match(await verdict(page), /Illegal/);
        await page.click("#suggestion");
        assert.match(await text(page, ".advice"), /suggests this T/);
      },
      size,
    ));

  test(`a cell takes its keys in order, and a bad one is named (${name})`, () =>
    withReport(
      STENCIL,
      [],
      async (page) => {
        await page.click("#view-nests");
        const answers = [
          ["12", /Legal/],
          ["-12", /Legal/],
          ["", /Row 2, column 1 is empty/],
          ["0.5", /is 0.5, but T must have whole numbers/],
          ["100000000000000000000", /only entries from −99 to 99/],
          ["<b>", /“<b>”, which is not a number/],
        ];
        for (const [keys, answer] of answers) {
          await retype(page, "#entry-1-0", keys);
          assert.equal(await page.$eval("#entry-1-0", (cell) => cell.value), keys);
          assert.match(await verdict(page), answer);
        }
        await retype(page, "#entry-1-0", "0");
        await retype(page, "#entry-1-1", "2");
        assert.match(await verdict(page), /determinant is 2/);
      },
      size,
    ));
}

test("every arrow is drawn, however far it reaches", async () => {
  await withSnippet(
    "for (i = 0; i < n; i++) for (j = 0; j < n; j++) A[i][j] = A[i-1][0] + j;",
    async (page) => {
      assert.equal(await count(page, `${AFTER} .edge`), 20);
    },
  );
  await withSnippet("for (i = 10; i < n; i++) X[i] = X[i-10] + 1;", async (page) => {
    assert.ok((await count(page, `${AFTER} .edge`)) > 0);
  });
  await withSnippet(
    "for (i = 0; i < n; i++) for (j = 0; j < n; j++) A[i][j] = A[i-1][0] + j;",
    async (page) => {
      await visit(page, { view: "nests", matrix: "40,-1;1,0" });
      assert.match(await text(page, "#view"), /Illegal.*Drawn for n = 4\d.*window has moved/s);
      assert.ok((await count(page, `${AFTER} .violated`)) > 0);
    },
  );
});

test("downward loops, strides and inner loops are drawn and named", async () => {
  await withSnippet(
    "for (i = n - 1; i >= 0; i--) { for (j = i + 1; j < n; j++) x[i] -= a[i][j] * x[j]; x[i] /= a[i][i]; }",
    async (page) => {
      assert.ok((await count(page, `${AFTER} .edge`)) > 3);
      assert.match(await text(page, ".legend"), /each point holds all of j/);
      assert.ok(
        (await texts(page, ".instances title")).some((title) => /S1: i = \d+, j = \d+/.test(title)),
      );
    },
  );
  await withSnippet(
    "for (i = 20; i > 0; i -= 2) for (j = 0; j < 9; j++) for (k = 0; k < 9; k++) a[i][j][k] = 0;",
    async (page) => {
      await page.click("#interchange");
      assert.deepEqual(await texts(page, "#axes option"), ["j and i", "j and k", "i and k"]);
      await page.click("#skew-outer1");
      assert.deepEqual(await texts(page, `${AFTER} .loops li`), [
        "for −i/2 + j parallel",
        "for i downward in steps of 2 parallel",
        "for k parallel",
      ]);
    },
  );
});

test("a loop that starts at another counter, and the loops over tiles, are named for what they are", async () => {
  const loops = async (page, place) => {
    await visit(page, { view: "nests", ...place });
    return texts(page, `${AFTER} .loops li`);
  };
  await withSnippet(
    "for (i = 0; i < n; i++) for (j = i; j < n; j += 2) A[i][j] = A[i-1][j-1];",
    async (page) => {
      assert.deepEqual(await loops(page, { matrix: "0,1;1,0" }), [
        "for (j − i)/2 parallel",
        "for i carries a dependence",
      ]);
    },
  );
  await withSnippet(
    "for (i = 1; i < n; i++) for (j = 1; j < n; j++) A[i][j] = A[i-1][j-1] + 1;",
    async (page) => {
      const carrying = ["tiles of i", "tiles of j", "i"].map(
        (name) => `for ${name} carries a dependence`,
      );
      assert.deepEqual(await loops(page, { tile: 2 }), [...carrying, "for j parallel"]);
    },
  );
});

test("a partition has a point for each statement, and no arrow leaves a chain", () =>
  withSnippet(
    "for (i = 1; i <= 100; i++) for (j = 1; j <= 100; j++) { X[i][j] = X[i][j] + Y[i-1][j]; Y[i][j] = Y[i][j] + X[i][j-1]; }",
    async (page) => {
      const chains = await texts(page, ".instances .point text");
      const arrows = await page.$$eval(".instances .edge", (all) =>
        all.map((it) => it.dataset.ends.split(" ")),
      );
      assert.deepEqual([chains.length, new Set(chains).size, arrows.length], [50, 10, 40]);
      assert.ok(arrows.every(([from, to]) => chains[from] === chains[to]));
    },
  ));

test("the arrows of a sum that may be reordered are set apart", () =>
  withReport(
    program(
      "total.c",
      "int a[9][9], s; void f() { for (int i = 0; i < 9; i++) for (int j = 0; j < 9; j++) s += a[i][j]; }",
    ),
    [],
    async (page) => {
      await visit(page, { view: "nests", matrix: "0,1;1,0" });
      assert.match(await verdict(page), /Legal.*but for those of a reduction/);
      assert.equal(
        await text(page, `${AFTER} .loops b`),
        "parallel as a reduction\nparallel as a reduction",
      );
      assert.ok((await count(page, ".edge.loose")) > 0);
      assert.equal(await count(page, ".spaces .edge:not(.loose)"), 0);
    },
  ));

test("the command finds the second nest of a line, and reads standard input again", async () => {
  const code =
    'int a[9]; int main() { for (int i = 0; i < 9; i++) a[i] = i; for (int i = 1; i < 9; i++) a[i] += a[i-1]; printf("%d", a[8]); }';
  await withReport(program("line.c", code), [], async (page) => {
    await visit(page, { view: "nests", nest: 1, matrix: -1 });
    assert.equal(shell(`${await text(page, "#command")} 2>/dev/null`), "15");
  });
  await withReport(
    "-",
    [],
    async (page) => {
      await visit(page, { view: "nests", nest: 0, matrix: -1 });
      assert.equal(shell(await text(page, "#command"), code), "36");
    },
    SIZES.projector,
    code,
  );
});

/** What the page shows of a nest. */
function pictureOf(page) {
  return page.evaluate(() => {
    const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
    const drawing = (part) => ({
      titles: all(`${part} .point title`, (title) => title.textContent),
      labels: all(`${part} .point text`, (label) => label.textContent),
      arrows: all(`${part} .edge`, (edge) => [
        ...edge.dataset.ends.split(" ").map(Number),
        edge.matches(".violated"),
      ]),
    });
    return {
      isLegal: document.getElementById("verdict")?.className === "legal",
      violated: all("#dependences tbody tr", (row, index) =>
        row.className === "illegal" ? index : [],
      ).flat(),
      parallel: all(
        ".spaces figure:last-child .loops b",
        (word) => word.className !== "sequential",
      ),
      iterations: drawing(".spaces figure:last-child"),
      instances: drawing(".instances"),
      legends: all(".legend", (legend) => legend.textContent),
    };
  });
}

function compilersVerdict(file, { line }, matrix, tile) {
  const steps = [
    `matrix(${JSON.stringify(matrix)})`,
    ...(tile ? [`tile(${matrix.map(() => tile)})`] : []),
  ];
  const words = [
    "deps",
    file,
    "--format=json",
    `--nest=${line}`,
    ...steps.map((step) => `--transform=${step}`),
  ];
  return JSON.parse(loupec(...words)).nests[0].transform;
}

test("the page's verdict is the compiler's", () =>
  withReport(NESTS, [], async (page) => {
    const below = seeded(1);
    const tally = { true: 0, false: 0 };
    const { nests } = dataIn(loupec("report", NESTS));
    assert.equal(nests.length, 10);
    for (const [index, nest] of nests.entries()) {
      for (let round = 0; round < 24; round++) {
        const [matrix, tile] = [randomMatrix(below, nest.window.length), [0, 0, 2, 3][below(4)]];
        const { legal, violated } = compilersVerdict(NESTS, nest, matrix, tile);
        await visit(page, { view: "nests", nest: index, matrix: matrix.join(";"), tile });
        const shown = await pictureOf(page);
        assert.deepEqual([shown.isLegal, shown.violated], [legal, violated], page.url());
        assert.equal(
          shown.iterations.arrows.some(([, , isRed]) => isRed),
          !legal,
          page.url(),
        );
        tally[legal]++;
      }
    }
    assert.ok(tally.true > 40 && tally.false > 40, JSON.stringify(tally));
  }));

/** Each arrow is one of `pairs`, and each of `pairs` among the points is drawn or follows from a path. */
function assertTrueArrows({ titles, arrows }, pairs, context) {
  for (const [from, to] of arrows)
    assert.ok(
      pairs.has(`${titles[from]} → ${titles[to]}`),
      `false arrow ${titles[from]} → ${titles[to]}: ${context}`,
    );
  const reach = titles.map(() => new Set());
  for (const [from, to] of arrows.toSorted((a, b) => b[0] - a[0]))
    reach[from] = new Set([...reach[from], to, ...reach[to]]);
  for (const [from, source] of titles.entries()) {
    for (const [to, target] of titles.entries())
      assert.ok(
        !pairs.has(`${source} → ${target}`) || reach[from].has(to),
        `no path ${source} → ${target}: ${context}`,
      );
  }
}

/** Holds the pictures of one matrix to an enumeration of the nest. Returns how many arrows they have. */
function assertTruePictures(nest, shown, matrix, context) {
  const enumeration = (legend) => instancesOf(nest, Number(/n = (\d+)/.exec(legend)?.[1] ?? 9));
  const instances = enumeration(shown.legends[0]);
  const pairs = dependentPairs(instances, "iterationName");
  const { titles, labels, arrows } = shown.iterations;
  assertTrueArrows(shown.iterations, pairs, context);
  if (shown.instances.titles.length > 0)
    assertTrueArrows(
      shown.instances,
      dependentPairs(enumeration(shown.legends[1]), "name"),
      context,
    );

  const image = ([from, to]) =>
    matrix.map((row) =>
      row.reduce((sum, entry, at) => sum + entry * (to.iteration[at] - from.iteration[at]), 0),
    );
  const isReversed = (pair) => image(pair).find(Boolean) < 0;
  for (const [from, to, isRed] of arrows)
    assert.equal(isRed, isReversed(pairs.get(`${titles[from]} → ${titles[to]}`)), context);
  assert.equal(
    arrows.some(([, , isRed]) => isRed),
    !shown.isLegal,
    context,
  );
  for (const pair of shown.isLegal ? pairs.values() : [])
    assert.ok(!isReversed(pair) && !shown.parallel[image(pair).findIndex(Boolean)], context);

  const [componentOf, letters] = [components(pairs), new Map()];
  for (const [index, title] of titles.entries()) {
    assert.equal(
      letters.get(componentOf(title)) ?? labels[index],
      labels[index],
      `a path joins two chains: ${context}`,
    );
    letters.set(componentOf(title), labels[index]);
  }
  return arrows.length;
}

// SEED and NESTS choose other and more nests.
test("on random nests and matrices, the pictures equal an enumeration", async () => {
  const below = seeded(Number(process.env.SEED ?? 7));
  const tally = { arrows: 0, legal: 0, illegal: 0, skipped: 0 };
  const wanted = Number(process.env.NESTS ?? 60);
  for (let done = 0; done < wanted; done += 20) {
    const nests = Array.from({ length: 20 }, () => randomNest(below));
    const file = program("random.c", sourceOf(nests));
    const described = dataIn(loupec("report", "-O0", file)).nests;
    await withReport(file, ["-O0"], async (page) => {
      for (const [number, nest] of nests.entries()) {
        const index = described.findIndex((it) => it.function === `f${number}`);
        // Forwarding a store to a load changes the statements, and a loop may be found never to run.
        const { statements = [], loops = [], window } = described[index] ?? {};
        const isAsWritten =
          loops.length === nest.depth &&
          new Set(statements.map(({ name }) => name)).size === nest.statements.length;
        tally.skipped += Number(!isAsWritten);
        for (let round = 0; isAsWritten && round < 5; round++) {
          const matrix = randomMatrix(below, window.length);
          await visit(page, {
            view: "nests",
            nest: index,
            matrix: matrix.join(";"),
            colour: "chains",
          });
          const shown = await pictureOf(page);
          tally.arrows += assertTruePictures(
            nest,
            shown,
            matrix,
            `T = ${matrix.join(";")} on\n${sourceOf([nest])}`,
          );
          tally[shown.isLegal ? "legal" : "illegal"]++;
        }
      }
    });
  }
  console.log(tally);
  assert.ok(
    tally.skipped < wanted / 5 &&
      Math.min(tally.legal, tally.illegal) > wanted &&
      tally.arrows > 20 * wanted,
  );
});
